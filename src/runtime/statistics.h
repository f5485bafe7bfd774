/* The counts behind kiln_get_statistics(). */
#pragma once
#include <stdatomic.h>

typedef struct {
  atomic_uint_least64_t builds, memory_hits, disk_hits, launches, scratch_bytes;
} live_statistics;

extern live_statistics statistics;
