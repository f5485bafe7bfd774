/* What task_ranges.h keeps in the scratch's header, from word TASK_RANGES_OFFSET. Both compilers read this file. */
#pragma once
#include "kernels/common/layouts.h"

enum { TASK_RANGES_OFFSET = 4096, MAX_TASK_RANGES = 127 };

typedef struct {
  uint32_t threads[MAX_TASK_RANGES];        /* these outlast a launch */
  uint32_t taken[MAX_TASK_RANGES], arrived; /* and these are zero again after it */
} task_range_state;
