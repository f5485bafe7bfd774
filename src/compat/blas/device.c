#include "device.h"
#include "objects.h"
#include "os/integer.h"
#include "os/os.h"
#include "os/size.h"
#include "report.h"
#include "shield.h"
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/resource.h>

enum { SMALLEST_TILE = 4 << 10 };

const char BUSY[] = "another thread is using the device";

static os_mutex device_lock = OS_MUTEX_INIT;
static host_device device;
static cl_device_id chosen;
static bool is_cpu;
static int64_t largest_idle_arena;
static char why_absent[FAILURE_SIZE];
static atomic_bool has_called_opencl, is_forked, is_ruled_out, is_open;
static _Thread_local char last_failure[FAILURE_SIZE];

bool device_fails(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(last_failure, sizeof last_failure, format, arguments);
  va_end(arguments);
  return false;
}

const char *device_failure(void) { return last_failure; }
bool is_device_ruled_out(void) { return is_ruled_out; }
bool is_device_open(void) { return is_open; }

uint64_t programs_loaded(void) {
  kiln_statistics statistics = kiln_get_statistics();
  return statistics.builds + statistics.disk_hits;
}

/* ---- Forks ----
 * A driver's threads do not survive a fork. So a child may use the device only if no driver has been started. */

static const char FORKED[] = "a forked child cannot use a driver that its parent has started";

static void note_fork(void) {
  is_forked = true;
  device_lock = (os_mutex)OS_MUTEX_INIT;
  if (has_called_opencl && !*why_absent)
    memcpy(why_absent, FORKED, sizeof FORKED);
}

AT_LOAD static void watch_for_forks(void) { pthread_atfork(NULL, NULL, note_fork); }

/* The program may have started a driver by itself. Every driver defines the function below, so a definition other than
 * the ICD loader's shows that one is loaded. */
static bool is_driver_loaded(void) {
  static const char function[] = "clGetExtensionFunctionAddress";
  const void *loaders = find_in_library(object_at(&device), function);
  for (loaded_object object = object_with_index(1); exists(object); object = object_with_index(object.index + 1)) {
    const void *found = find_in_library(object, function);
    if (found && found != loaders)
      return true;
  }
  return false;
}

/* ---- Opening ---- */

static bool choose_device(void) {
  if (is_forked && is_driver_loaded())
    return device_fails("%s", FORKED);
  has_called_opencl = true;
  if (kiln_default_device(&chosen) != KILN_SUCCESS)
    return device_fails("%s", kiln_last_error());
  cl_device_type type = 0;
  clGetDeviceInfo(chosen, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  is_cpu = type & CL_DEVICE_TYPE_CPU;
  return true;
}

static void set_limits(cl_device_id id) {
  cl_ulong allocation = 0, memory = 0;
  char text[256];
  clGetDeviceInfo(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof allocation, &allocation, NULL);
  clGetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
  device.largest_buffer = min64((int64_t)allocation, (int64_t)memory / 2);
  int64_t limit = parse_size(trimmed_variable("KILN_SCRATCH_LIMIT", text, sizeof text));
  device.tile_size = limit < 0 ? device.largest_buffer : min64(max64(limit, SMALLEST_TILE), device.largest_buffer);
  largest_idle_arena = (int64_t)memory / 16;
  device.copiers = (int)min64(os_core_count(), MOST_COPIERS);
  if (!clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof text, text, NULL))
    name_device_in_report(text);
}

static bool open_device(void) {
  cl_device_id id = device_for_rank(chosen);
  set_limits(id);
  cl_int error;
  cl_mem pinned = NULL;
  size_t size = (size_t)device.copiers * CHUNK_SIZE;
  device.context = clCreateContext(NULL, 1, &id, NULL, NULL, &error);
  cl_command_queue *queues[] = {&device.queue, &device.send_queue, &device.fetch_queue};
  for (size_t i = 0; i < COUNT_OF(queues) && !error; i++)
    *queues[i] = clCreateCommandQueue(device.context, id, 0, &error);
  if (!error)
    pinned = clCreateBuffer(device.context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &error);
  if (!error)
    device.staging =
        clEnqueueMapBuffer(device.queue, pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &error);
  is_open = !error;
  return is_open || device_fails("opening the device gave OpenCL error %d", error);
}

static bool is_device_named(void) {
  char name[256];
  return *trimmed_variable("KILN_DEVICE", name, sizeof name);
}

static bool is_address_space_limited(void) {
  struct rlimit all, data;
  return !getrlimit(RLIMIT_AS, &all) && !getrlimit(RLIMIT_DATA, &data) &&
         (all.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY);
}

static bool ignores_children(void) {
  struct sigaction action;
  sigaction(SIGCHLD, NULL, &action);
  return action.sa_handler == SIG_IGN || action.sa_flags & SA_NOCLDWAIT;
}

static bool rule_out(const char *reason) {
  is_ruled_out = true;
  return device_fails("%s", reason);
}

static bool give_up(void) {
  memcpy(why_absent, last_failure, sizeof why_absent);
  return rule_out(why_absent);
}

static bool prepare_device(device_need need) {
  if (*why_absent)
    return rule_out(why_absent);
  /* A driver takes gigabytes of address space that the program may need, and some abort if they cannot have them. */
  if (need == IF_FREE && !is_open && is_address_space_limited())
    return rule_out("the process's address space is limited");
  if (!chosen && !choose_device())
    return give_up();
  if (need == IF_FREE && is_cpu && !is_device_named())
    return rule_out("the only device is a CPU, and KILN_DEVICE does not name it");
  if (need != ONLY_WAY && is_cpu && ignores_children()) /* PoCL aborts if it cannot wait for its linker */
    return device_fails("the program ignores SIGCHLD, which a CPU's driver needs");
  return is_open || open_device() || give_up();
}

/* ---- Use ---- */

static void release_arena(void) {
  if (device.arena)
    clReleaseMemObject(device.arena);
  device.arena = NULL;
  device.arena_size = 0;
}

/* PoCL aborts if memory runs out when a buffer is first used, unless the buffer was asked for in host memory. */
bool reserve_arena(host_device *d, int64_t size) {
  if (size <= d->arena_size)
    return true;
  cl_int error;
  release_arena();
  d->arena = clCreateBuffer(d->context, is_cpu ? CL_MEM_ALLOC_HOST_PTR : 0, (size_t)size, NULL, &error);
  d->arena_size = error ? 0 : size;
  return !error || device_fails("allocating %lld bytes gave OpenCL error %d", (long long)size, error);
}

typedef struct {
  device_need need;
  bool (*job)(host_device *, void *);
  void *argument;
  bool has_run;
} request;

static void serve(void *argument) {
  request *r = argument;
  r->has_run = prepare_device(r->need) && r->job(&device, r->argument);
  if (device.arena_size > largest_idle_arena)
    release_arena();
}

bool with_device(device_need need, bool (*job)(host_device *, void *), void *argument) {
  request r = {need, job, argument, false};
  interruptions before = hold_interruptions();
  if (need != IF_FREE)
    os_lock(&device_lock);
  if (need != IF_FREE || os_try_lock(&device_lock)) {
    if (!run_shielded(serve, &r))
      device_fails("the host has no room for the driver's stack");
    os_unlock(&device_lock);
  } else {
    device_fails("%s", BUSY);
  }
  allow_interruptions(&before);
  return r.has_run;
}
