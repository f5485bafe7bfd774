#include "saver.h"
#include "build.h"
#include "disk_cache.h"
#include "log.h"
#include "os/os.h"
#include "statistics.h"
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  PAUSE_MS = 200,             /* without a launch, which counts as a pause in the calls */
  LONGEST_DELAY_MS = 10000,   /* after which a program is saved without a pause, or without a launch */
  EXIT_WAIT_QUEUED_MS = 1000, /* for a launch that has not started, and may be waiting for a user event */
  EXIT_WAIT_STARTED_MS = 10000,
};

typedef struct waiting_program {
  struct waiting_program *next;
  cl_context context;
  cl_device_id id;
  cl_program handle;
  char *key;
  cl_event first_launch;
  double adopted_at;
} waiting_program;

/* Held while a program is saved, so that a flush also waits for the one that the thread has. Taken before `lock`. */
static pthread_mutex_t saving = PTHREAD_MUTEX_INITIALIZER;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stop_requested = PTHREAD_COND_INITIALIZER;
static waiting_program *waiting;
static pthread_t thread;
static bool thread_runs, thread_needs_joining, stopped;

/* A forked child has neither the thread nor a working driver. */
static _Atomic pid_t owner;

static cl_int launch_status(const waiting_program *w) {
  cl_int status = CL_COMPLETE;
  if (w->first_launch)
    clGetEventInfo(w->first_launch, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  return status;
}

static void save(const waiting_program *w) {
  const char *folder = current_settings()->cache_folder;
  unsigned char *binary = NULL;
  size_t size = 0;
  if (read_binary(w->handle, w->id, &binary, &size) != CL_SUCCESS)
    return;
  int error = size > 0 ? disk_cache_store(folder, w->key, (byte_span){binary, size}) : 0;
  free(binary);
  if (error)
    log_line(LOG_BUILDS, "could not save a program in %s: %s", folder, strerror(error));
  disk_cache_shrink(folder, DISK_CACHE_LIMIT);
}

/* Which programs to let go of: those of a context, or of any for null, that were adopted by these times. */
typedef struct {
  cl_context context;
  double launched_by, unlaunched_by;
} selection;

static waiting_program *take_next(selection s) {
  pthread_mutex_lock(&lock);
  waiting_program **link = &waiting, *w;
  for (; (w = *link); link = &w->next)
    if ((!s.context || w->context == s.context) &&
        w->adopted_at <= (w->first_launch ? s.launched_by : s.unlaunched_by) && launch_status(w) <= CL_COMPLETE) {
      *link = w->next;
      break;
    }
  pthread_mutex_unlock(&lock);
  return w;
}

static bool save_next(selection s) {
  pthread_mutex_lock(&saving);
  waiting_program *w = take_next(s);
  bool found = w != NULL;
  if (found) {
    if (w->key)
      save(w);
    if (w->first_launch)
      clReleaseEvent(w->first_launch);
    clReleaseProgram(w->handle);
    free(w->key);
    free(w);
  }
  pthread_mutex_unlock(&saving);
  return found;
}

void saver_flush(cl_context context) {
  double now = milliseconds_now();
  while (save_next((selection){context, now, now}))
    continue;
}

static struct timespec time_after(int milliseconds) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  long nanoseconds = now.tv_nsec + milliseconds * 1000000L;
  return (struct timespec){now.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

/* Returns false when the thread is to end. */
static bool rest(int milliseconds) {
  struct timespec end = time_after(milliseconds);
  pthread_mutex_lock(&lock);
  if (waiting && !stopped)
    pthread_cond_timedwait(&stop_requested, &lock, &end);
  bool goes_on = thread_runs = waiting && !stopped;
  pthread_mutex_unlock(&lock);
  return goes_on;
}

static void *save_in_pauses(void *unused) {
  uint64_t launches = statistics.launches;
  for (bool saved = false; rest(saved ? 0 : PAUSE_MS);) {
    double now = milliseconds_now(), overdue = now - LONGEST_DELAY_MS;
    bool paused = statistics.launches == launches;
    launches = statistics.launches;
    saved = save_next((selection){NULL, paused ? now : overdue, overdue});
  }
  return unused;
}

/* Called with the lock held. The thread takes none of the application's signals. */
static void start_thread(void) {
  if (thread_needs_joining)
    pthread_join(thread, NULL);
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  thread_runs = thread_needs_joining = pthread_create(&thread, NULL, save_in_pauses, NULL) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool launches_need_time(double waited) {
  bool need_time = false;
  pthread_mutex_lock(&lock);
  for (const waiting_program *w = waiting; w && !need_time; w = w->next) {
    cl_int status = launch_status(w);
    need_time = status > CL_COMPLETE && waited < (status == CL_QUEUED ? EXIT_WAIT_QUEUED_MS : EXIT_WAIT_STARTED_MS);
  }
  pthread_mutex_unlock(&lock);
  return need_time;
}

static void stop(void) {
  if (owner != getpid())
    return;
  pthread_mutex_lock(&lock);
  bool was_stopped = stopped, joins = thread_needs_joining;
  stopped = true;
  thread_needs_joining = false;
  pthread_cond_signal(&stop_requested);
  pthread_mutex_unlock(&lock);
  if (joins)
    pthread_join(thread, NULL);
  for (double start = milliseconds_now(); !was_stopped && launches_need_time(milliseconds_now() - start);)
    usleep(1000);
}

static void stop_and_save(void *unused) {
  (void)unused;
  stop();
  if (owner == getpid())
    saver_flush(NULL);
}

/* By the time an atexit() handler runs, a driver's compiler may be half destroyed. The destructors of the exiting
 * thread run before all such handlers. */
extern int at_thread_exit(void (*destructor)(void *), void *argument,
                          void *library) __asm__("__cxa_thread_atexit_impl");

__attribute__((constructor)) static void watch_main_thread(void) {
  if (gettid() == getpid())
    at_thread_exit(stop_and_save, NULL, &waiting);
}

void saver_adopt(cl_context context, cl_device_id id, cl_program handle, char *key) {
  waiting_program *w = malloc(sizeof *w);
  pthread_mutex_lock(&lock);
  if (w && !stopped && clRetainProgram(handle) == CL_SUCCESS) {
    *w = (waiting_program){waiting, context, id, handle, key, NULL, milliseconds_now()};
    waiting = w;
    /* For an exit from another thread, and for unloading a plugin that has the static library in it. */
    if (!atomic_exchange(&owner, getpid()))
      atexit(stop);
    if (!thread_runs)
      start_thread();
  } else {
    free(key);
    free(w);
  }
  pthread_mutex_unlock(&lock);
}

void saver_note_first_launch(cl_program handle, cl_event launch) {
  pthread_mutex_lock(&lock);
  for (waiting_program *w = waiting; w; w = w->next)
    if (w->handle == handle && !w->first_launch && clRetainEvent(launch) == CL_SUCCESS)
      w->first_launch = launch;
  pthread_mutex_unlock(&lock);
}

void saver_discard(void) {
  pthread_mutex_lock(&saving);
  pthread_mutex_lock(&lock);
  for (waiting_program *w = waiting; w; w = w->next) {
    free(w->key);
    w->key = NULL;
  }
  pthread_mutex_unlock(&lock);
  pthread_mutex_unlock(&saving);
}
