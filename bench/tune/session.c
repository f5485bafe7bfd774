#include "session.h"
#include "../quit.h"
#include "os/tools.h"

static char folder[OS_PATH_SIZE], program[OS_PATH_SIZE];
static double deadline;
static volatile sig_atomic_t interrupted;

static void remove_workspace(void) { os_remove_tree(folder); }

void begin_session(double seconds) {
  deadline = seconds_now() + seconds;
  quit_on_error(os_own_program(program), "cannot find", "its own folder");
  quit_on_error(os_make_temporary_folder("kiln-tune-", folder), "cannot make", folder);
  atexit(remove_workspace);
  os_catch_interrupts(&interrupted);
}

double seconds_left(void) { return interrupted ? 0 : deadline - seconds_now(); }
const char *workspace(void) { return folder; }
const char *own_program(void) { return program; }

cl_command_queue open_queue(cl_command_queue_properties properties) {
  static cl_context context;
  cl_device_id id;
  if (kiln_default_device(&id) != KILN_SUCCESS)
    quit(EXIT_FAILURE, "%s", kiln_last_error());
  cl_int error = CL_SUCCESS;
  if (!context)
    context = clCreateContext(NULL, 1, &id, NULL, NULL, &error);
  cl_command_queue queue = context ? clCreateCommandQueue(context, id, properties, &error) : NULL;
  if (!queue)
    quit(EXIT_FAILURE, "opening the device gave OpenCL error %d", error);
  return queue;
}

void *resized(void *old, size_t count, size_t size) {
  void *memory = realloc(old, (count + 1) * size);
  if (!memory)
    quit(EXIT_FAILURE, "the host has no room for %.0f bytes", (double)count * (double)size);
  return memory;
}
