/* What the library tells about itself: the KILN_LOG lines, and the counts behind kiln_get_statistics(). */
#pragma once
#include "settings.h"
#include <stdatomic.h>

/* Writes one line to standard error if KILN_LOG asks for this level. */
void log_line(log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

typedef struct {
  atomic_uint_least64_t builds, memory_hits, disk_hits, launches, scratch_bytes;
} live_statistics;

extern live_statistics statistics;
