/* The type of a pivot, from PIVOT_TYPE. */
#pragma once
#include "kernels/common/types.h"

#if PIVOT_TYPE == I32
typedef int pivot_index;
#else
typedef long pivot_index;
#endif
