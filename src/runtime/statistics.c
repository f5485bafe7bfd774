#include "statistics.h"
#include "kiln.h"

live_statistics statistics;
void (*launch_observer)(const char *kernel, const char *options);

kiln_statistics kiln_get_statistics(void) {
  return (kiln_statistics){.builds = statistics.builds,
                           .memory_hits = statistics.memory_hits,
                           .disk_hits = statistics.disk_hits,
                           .launches = statistics.launches,
                           .scratch_bytes = statistics.scratch_bytes,
                           .fallbacks = statistics.fallbacks};
}
