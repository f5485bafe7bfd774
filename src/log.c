#include "log.h"
#include "kiln.h"
#include <stdarg.h>
#include <stdio.h>

live_statistics statistics;

void log_line(log_level level, const char *format, ...) {
  if (current_settings()->log < level)
    return;
  va_list arguments;
  va_start(arguments, format);
  flockfile(stderr);
  fputs("kiln: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  funlockfile(stderr);
  va_end(arguments);
}

kiln_statistics kiln_get_statistics(void) {
  return (kiln_statistics){.builds = statistics.builds,
                           .memory_hits = statistics.memory_hits,
                           .disk_hits = statistics.disk_hits,
                           .launches = statistics.launches,
                           .scratch_bytes = statistics.scratch_bytes};
}

const char *kiln_version(void) { return KILN_VERSION; }
