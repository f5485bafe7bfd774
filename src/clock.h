#pragma once
#include <time.h>

static inline double milliseconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static inline double seconds_now(void) { return milliseconds_now() / 1000; }

/* A deadline for pthread_cond_timedwait(). */
static inline struct timespec time_after(int milliseconds) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  long nanoseconds = now.tv_nsec + milliseconds % 1000 * 1000000L;
  return (struct timespec){now.tv_sec + milliseconds / 1000 + nanoseconds / 1000000000, nanoseconds % 1000000000};
}
