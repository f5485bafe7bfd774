#include "task_ranges.h"
#include "kernels/common/task_ranges_layout.h"
#include <assert.h>

static_assert(SEATING_OFFSET == (int)SCRATCH_COUNTERS && sizeof(seating) <= SCRATCH_SEATING_WORDS * sizeof(cl_uint),
              "the seating follows the counters");

int64_t task_ranges_for(const routine *r, int64_t groups) {
  enum { MOST_GROUPS_PER_SEAT = 256 }; /* more are so small that the counting would show */
  int64_t seats = min64(min64(r->device->compute_units, groups), MAX_SEATS);
  bool can_count = r->device->is_cpu && r->device->fence != FENCE_NONE && routine_scratch_room(r) > 0;
  return can_count && seats > 1 && groups <= seats * MOST_GROUPS_PER_SEAT ? seats : 0;
}
