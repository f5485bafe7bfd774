#include "timing.h"
#include "status.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  kiln_kernel_time time;
  cl_event event;
} timed_launch;

typedef struct {
  bool is_on;
  cl_int error; /* the first */
  timed_launch *launches;
  size_t count, capacity;
} stopwatch;

static _Thread_local stopwatch watch;

bool is_timing(void) { return watch.is_on; }

static cl_int make_room(void) {
  if (watch.count < watch.capacity)
    return CL_SUCCESS;
  timed_launch *larger = realloc(watch.launches, (2 * watch.capacity + 64) * sizeof *larger);
  if (!larger)
    return CL_OUT_OF_HOST_MEMORY;
  watch.launches = larger;
  watch.capacity = 2 * watch.capacity + 64;
  return CL_SUCCESS;
}

void time_launch(const char *kernel, cl_event event) {
  if (!watch.error)
    watch.error = make_room();
  if (!watch.error)
    watch.error = clRetainEvent(event);
  if (watch.error)
    return;
  timed_launch *l = &watch.launches[watch.count++];
  *l = (timed_launch){{.launches = 1}, event};
  snprintf(l->time.name, sizeof l->time.name, "%s", kernel);
}

static void reset(void) {
  for (size_t i = 0; i < watch.count; i++)
    clReleaseEvent(watch.launches[i].event);
  free(watch.launches);
  watch = (stopwatch){0};
}

void kiln_start_timing(void) {
  reset();
  watch.is_on = true;
}

/* Fills in each launch's seconds, and gives those from the first start to the last end. */
static cl_int read_clocks(double *seconds) {
  cl_ulong first = CL_ULONG_MAX, last = 0;
  for (size_t i = 0; i < watch.count; i++) {
    timed_launch *l = &watch.launches[i];
    cl_ulong start = 0, end = 0;
    cl_int error = clWaitForEvents(1, &l->event);
    if (!error)
      error = clGetEventProfilingInfo(l->event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    if (!error)
      error = clGetEventProfilingInfo(l->event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    if (error)
      return error;
    l->time.seconds = (double)(end - start) * 1e-9;
    first = start < first ? start : first;
    last = end > last ? end : last;
  }
  *seconds = watch.count ? (double)(last - first) * 1e-9 : 0;
  return CL_SUCCESS;
}

static int by_name(const void *a, const void *b) {
  return strcmp(((const timed_launch *)a)->time.name, ((const timed_launch *)b)->time.name);
}

static int longest_first(const void *a, const void *b) {
  double first = ((const timed_launch *)a)->time.seconds, second = ((const timed_launch *)b)->time.seconds;
  return (first < second) - (first > second);
}

/* Leaves one total for each name at the front of the list, and returns their number. The events stay in the list. */
static size_t add_up_by_name(void) {
  if (watch.count == 0)
    return 0;
  qsort(watch.launches, watch.count, sizeof *watch.launches, by_name);
  size_t names = 1;
  for (size_t i = 1; i < watch.count; i++) {
    kiln_kernel_time *total = &watch.launches[names - 1].time, next = watch.launches[i].time;
    if (strcmp(total->name, next.name) == 0) {
      total->launches++;
      total->seconds += next.seconds;
    } else {
      watch.launches[names++].time = next;
    }
  }
  qsort(watch.launches, names, sizeof *watch.launches, longest_first);
  return names;
}

kiln_status kiln_stop_timing(double *seconds, size_t capacity, kiln_kernel_time *kernels, size_t *count) {
  if (!watch.is_on)
    return fail("stop_timing", KILN_INVALID_VALUE, "this thread has not called kiln_start_timing()");
  if (capacity > 0 && !kernels)
    return fail("stop_timing", KILN_INVALID_VALUE, "kernels is null, but capacity is %zu", capacity);
  double whole = 0;
  cl_int error = watch.error ? watch.error : read_clocks(&whole);
  size_t names = error ? 0 : add_up_by_name();
  names = names < capacity ? names : capacity;
  for (size_t i = 0; i < names; i++)
    kernels[i] = watch.launches[i].time;
  if (seconds)
    *seconds = whole;
  if (count)
    *count = names;
  reset();
  if (error == CL_PROFILING_INFO_NOT_AVAILABLE)
    return fail("stop_timing", KILN_INVALID_HANDLE, "a call's queue was made without CL_QUEUE_PROFILING_ENABLE");
  return error ? fail("stop_timing", reason_for(error), "timing a kernel gave OpenCL error %d", error) : KILN_SUCCESS;
}
