/* The host's side of kernels/common/task_ranges.h, which keeps each thread of a CPU on the same tasks from call to
 * call. */
#pragma once
#include "routine.h"

/* How many task ranges a launch should have, or 0 if they would not help. With any, the kernel needs SCRATCH. */
int64_t task_ranges_for(const routine *r, int64_t groups);
