/* The counts behind kiln_get_statistics(). */
#pragma once
#include <stdatomic.h>

typedef struct {
  atomic_uint_least64_t builds, memory_hits, disk_hits, launches, scratch_bytes;
  atomic_uint_least64_t fallbacks; /* plans that failed and were made again with less */
} live_statistics;

extern live_statistics statistics;

/* If set, is told the kernel's name and its program's options as each launch is enqueued. For tests. */
extern void (*launch_observer)(const char *kernel, const char *options);
