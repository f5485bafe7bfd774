/* Gives each thread of a CPU the same tasks in every launch, so that its caches still hold its part of the data. Left
 * alone, a driver hands out groups as its threads come free, which tends to swap their parts from call to call.
 *
 * The tasks are cut into equal ranges, and each range remembers the thread that last began it. A group takes the next
 * task of its thread's range, or of a later range if that one is used up. A thread is known by the address of its
 * stack. That is only a hint: each task is taken once in any case, and no result depends on who takes it. */
#pragma once
#include "kernels/common/fence.h"
#include "kernels/common/task_ranges_layout.h"

/* The task of a group that is one work-item. `ranges` comes from task_ranges_for() on the host. If it is 0, the task is
 * the group's number. Otherwise the program needs use_fence(). */
INLINE long take_task(global uint *scratch, uint ranges) {
#if IS_CPU && CAN_FENCE
  if (ranges > 0) {
    volatile global task_range_state *s = (volatile global task_range_state *)(scratch + TASK_RANGES_OFFSET);
    uint tasks = get_num_groups(0), length = (tasks + ranges - 1) / ranges, thread = (size_t)&tasks >> 18;
    uint range = 0, ticket;
    while (range < ranges - 1 && s->threads[range] != thread)
      range++;
    while ((ticket = counter_increment(&s->taken[range])) >= length || range * length + ticket >= tasks)
      range = (range + 1) % ranges;
    if (ticket == 0)
      s->threads[range] = thread;
    device_fence();
    if (counts_last(&s->arrived, tasks))
      for (uint other = 0; other < ranges; other++)
        s->taken[other] = 0;
    return range * length + ticket;
  }
#endif
  return get_group_id(0);
}
