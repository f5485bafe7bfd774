/* Gives a CPU's thread the same tasks in each launch, so that its caches still hold its part of the data. A driver
 * hands out groups as its threads come free, which tends to exchange their parts from one call to the next.
 *
 * The tasks form a run for each seat. A group takes a task from the run of its thread's seat, or if that is used up
 * from the next. A thread is known by the address of its stack. That is only a hint: whatever the seats hold, each task
 * is taken once, and no result depends on who takes it. */
#pragma once
#include "kernels/common/fence.h"
#include "kernels/common/task_ranges_layout.h"

/* The task of a group that is one work-item. Without seats it is the group's number. With them, which src/seats.h
 * decides, the program needs use_fence(). */
INLINE long take_task(global uint *scratch, uint seats) {
#if IS_CPU && __OPENCL_C_VERSION__ >= 200
  if (seats > 0) {
    volatile global seating *s = (volatile global seating *)(scratch + SEATING_OFFSET);
    uint tasks = get_num_groups(0), run = (tasks + seats - 1) / seats, thread = (size_t)&tasks >> 18, seat = 0, ticket;
    while (seat < seats - 1 && s->threads[seat] != thread)
      seat++;
    while ((ticket = atomic_inc(&s->taken[seat])) >= run || seat * run + ticket >= tasks)
      seat = (seat + 1) % seats;
    if (ticket == 0)
      s->threads[seat] = thread;
    device_fence();
    if (counts_last((volatile global uint *)&s->arrived, tasks))
      for (uint other = 0; other < seats; other++)
        s->taken[other] = 0;
    return seat * run + ticket;
  }
#endif
  return get_group_id(0);
}
