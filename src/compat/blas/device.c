/* The one device of a process, opened at its first use. It takes one call at a time. */
#include "face.h"
#include "os/integer.h"
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { SMALLEST_TILE = 4 << 10, LARGEST_IDLE_ARENA = 1 << 30 };

static pthread_mutex_t device_lock = PTHREAD_MUTEX_INITIALIZER;
static host_device device;
static bool is_forked, has_tried;
static char why_absent[512];
static _Thread_local char last_failure[sizeof why_absent];

bool device_fails(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(last_failure, sizeof last_failure, format, arguments);
  va_end(arguments);
  return false;
}

const char *device_failure(void) { return last_failure; }

/* An OpenCL driver's threads do not survive a fork, and the parent may have started one without this library. */
static void note_fork(void) { is_forked = true; }
__attribute__((constructor)) static void watch_for_forks(void) { pthread_atfork(NULL, NULL, note_fork); }

static void set_limits(cl_device_id id) {
  cl_ulong allocation = 0, memory = 0;
  clGetDeviceInfo(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof allocation, &allocation, NULL);
  clGetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
  device.tile_size = min64((int64_t)allocation, (int64_t)memory / 2);
  if (current_settings()->scratch_limit >= 0)
    device.tile_size = min64(max64(current_settings()->scratch_limit, SMALLEST_TILE), device.tile_size);
  cpu_set_t cores;
  device.copiers = sched_getaffinity(0, sizeof cores, &cores) ? 1 : (int)min64(CPU_COUNT(&cores), MOST_COPIERS);
}

static bool open_device(void) {
  cl_device_id id;
  if (kiln_default_device(&id) != KILN_SUCCESS)
    return device_fails("%s", kiln_last_error());
  id = device_for_rank(id);
  set_limits(id);
  cl_int error;
  cl_mem pinned = NULL;
  size_t size = (size_t)device.copiers * STAGE_SIZE;
  device.context = clCreateContext(NULL, 1, &id, NULL, NULL, &error);
  if (!error)
    device.queue = clCreateCommandQueue(device.context, id, 0, &error);
  if (!error)
    pinned = clCreateBuffer(device.context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &error);
  if (!error)
    device.stages =
        clEnqueueMapBuffer(device.queue, pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &error);
  return !error || device_fails("opening the device gave OpenCL error %d", error);
}

host_device *lock_device(bool wait) {
  if (is_forked || (wait ? pthread_mutex_lock(&device_lock) : pthread_mutex_trylock(&device_lock))) {
    device_fails(is_forked ? "a forked child cannot use the device" : "another thread is using the device");
    return NULL;
  }
  if (!has_tried && !open_device())
    memcpy(why_absent, last_failure, sizeof why_absent);
  has_tried = true;
  if (!*why_absent)
    return &device;
  pthread_mutex_unlock(&device_lock);
  device_fails("%s", why_absent);
  return NULL;
}

static void release_arena(void) {
  if (device.arena)
    clReleaseMemObject(device.arena);
  device.arena = NULL;
  device.arena_size = 0;
}

void unlock_device(void) {
  if (device.arena_size > LARGEST_IDLE_ARENA)
    release_arena();
  pthread_mutex_unlock(&device_lock);
}

bool reserve_arena(host_device *d, int64_t size) {
  if (size <= d->arena_size)
    return true;
  cl_int error;
  release_arena();
  d->arena = clCreateBuffer(d->context, CL_MEM_READ_WRITE, (size_t)size, NULL, &error);
  d->arena_size = error ? 0 : size;
  return !error || device_fails("allocating %lld bytes gave OpenCL error %d", (long long)size, error);
}
