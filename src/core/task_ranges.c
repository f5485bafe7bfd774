#include "task_ranges.h"
#include "kernels/common/task_ranges_layout.h"
#include <assert.h>

static_assert(TASK_RANGES_OFFSET == (int)SCRATCH_COUNTERS &&
                  sizeof(task_range_state) <= SCRATCH_TASK_RANGE_WORDS * sizeof(cl_uint),
              "the task ranges follow the counters");

int64_t task_ranges_for(const routine *r, int64_t groups) {
  enum { MOST_GROUPS_PER_RANGE = 256 }; /* more are so small that the counting would show */
  int64_t ranges = min64(min64(r->device->compute_units, groups), MAX_TASK_RANGES);
  bool can_count = r->device->is_cpu && r->device->fence != FENCE_NONE && routine_scratch_room(r) > 0;
  return can_count && ranges > 1 && groups <= ranges * MOST_GROUPS_PER_RANGE ? ranges : 0;
}
