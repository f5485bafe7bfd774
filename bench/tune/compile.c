#include "compile.h"
#include "../quit.h"
#include "os/integer.h"
#include "os/tools.h"
#include "progress.h"
#include "session.h"
#include <string.h>

/* Each worker has a context, which may take hundreds of megabytes of the device's memory. */
enum { MOST_WORKERS = 16, MOST_REPORT_BYTES = 1 << 20 };

static const char **worker_words;
static int word_count;
static const char *own_folder;

void prepare_workers(int argc, char **argv, const char *folder) {
  own_folder = folder;
  word_count = argc;
  worker_words = resized(NULL, (size_t)argc + 3, sizeof *worker_words);
  memcpy(worker_words, argv, (size_t)argc * sizeof *argv);
}

/* A job belongs to the worker that creates its file. A worker reports each in a line, which is empty for a success. */
static _Noreturn void work(const compile_jobs *jobs) {
  cl_command_queue queue = open_queue(0);
  for (int job = 0; job < jobs->count; job++) {
    char path[OS_PATH_SIZE + 32];
    snprintf(path, sizeof path, "%s/job-%d", own_folder, job);
    FILE *claim = os_open_file(path, OS_CREATE_PRIVATE);
    if (!claim)
      continue;
    fclose(claim);
    const char *failure = jobs->run(job, queue, jobs->data) == KILN_SUCCESS ? "" : kiln_last_error();
    printf("%.*s\n", (int)strcspn(failure, "\r\n"), failure);
    fflush(stdout);
  }
  exit(EXIT_SUCCESS);
}

typedef struct {
  os_process process;
  os_outcome outcome;
  char report[OS_PATH_SIZE + 32];
} worker;

static void start_worker(worker *w, int index) {
  worker_words[0] = own_program();
  memcpy(worker_words + word_count, (const char *[]){"--worker", workspace(), NULL}, 3 * sizeof *worker_words);
  snprintf(w->report, sizeof w->report, "%s/worker-%d", workspace(), index);
  quit_on_error(os_start_process(worker_words, w->report, &w->process), "cannot run", own_program());
  w->outcome = OS_RUNNING;
}

static int successes_of(const worker *w, bool prints_failures) {
  size_t size;
  char *text = os_read_file(w->report, OS_READ, MOST_REPORT_BYTES, &size);
  int successes = 0;
  for (const char *line = text, *end; line && (end = strchr(line, '\n')); line = end + 1) {
    int length = (int)strcspn(line, "\r\n");
    successes += length == 0;
    if (length > 0 && prints_failures)
      printf("%.*s\n", length, line);
  }
  free(text);
  return successes;
}

int compile_side_by_side(const compile_jobs *jobs) {
  if (own_folder)
    work(jobs);
  static worker workers[MOST_WORKERS];
  worker *end = workers + min64(min64(os_core_count(), MOST_WORKERS), jobs->count);
  for (worker *w = workers; w < end; w++)
    start_worker(w, (int)(w - workers));
  for (bool any_runs = true; any_runs && seconds_left() > 0; os_sleep(0.05)) {
    int done = 0;
    any_runs = false;
    for (worker *w = workers; w < end; w++) {
      w->outcome = w->outcome == OS_RUNNING ? os_poll_process(w->process) : w->outcome;
      any_runs |= w->outcome == OS_RUNNING;
      done += successes_of(w, false);
    }
    show_bar("Compiling", done, jobs->count);
  }
  erase_bar();
  int successes = 0;
  for (worker *w = workers; w < end; w++) {
    if (w->outcome == OS_RUNNING)
      os_kill_process(w->process);
    if (w->outcome == OS_FAILED)
      puts("A compiling process crashed, or could not open the device.");
    successes += successes_of(w, true);
  }
  return successes;
}
