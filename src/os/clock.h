#pragma once
#include <time.h>

static inline double milliseconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static inline double seconds_now(void) { return milliseconds_now() / 1000; }
