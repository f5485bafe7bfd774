/* The host's side of kernels/common/seats.h, which keeps each thread of a CPU on the same tasks from call to call. */
#pragma once
#include "routine.h"

/* The seats for a launch of this many groups, or 0 if they would not help. With seats the kernel needs SCRATCH. */
int64_t task_ranges_for(const routine *r, int64_t groups);
