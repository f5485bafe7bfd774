/* What seats.h keeps in the scratch's header, from word SEATING_OFFSET. Both compilers read this file. */
#pragma once
#include "kernels/common/layouts.h"

enum { SEATING_OFFSET = 4096, MAX_SEATS = 127 };

typedef struct {
  int32_t threads[MAX_SEATS];        /* these outlast a launch */
  int32_t taken[MAX_SEATS], arrived; /* and these are zero again after it */
} seating;
