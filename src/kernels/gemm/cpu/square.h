/* A square of numbers in a CPU's vector registers, a vector for each column. */
#pragma once
#include "kernels/common/cpu.h"
#include "kernels/common/lanes.h"

INLINE lanes load_numbers(global const number *address) { return READ_LANES(lanes, real, address); }
INLINE void store_numbers(global number *address, lanes v) { WRITE_LANES(lanes, real, address, v); }

/* The numbers at the even or the odd places of `low`, and then those of `high`. */
INLINE lanes every_other(lanes low, lanes high, bool odd) {
#if LANE_ELEMENTS == 1
  return odd ? high : low;
#elif IS_COMPLEX
  lanes v;
  v.lo.even = odd ? low.even.odd : low.even.even;
  v.lo.odd = odd ? low.odd.odd : low.odd.even;
  v.hi.even = odd ? high.even.odd : high.even.even;
  v.hi.odd = odd ? high.odd.odd : high.odd.even;
  return v;
#else
  return odd ? (lanes)(low.odd, high.odd) : (lanes)(low.even, high.even);
#endif
}

INLINE void transpose_square(lanes square[LANE_ELEMENTS]) {
  UNROLL
  for (int round = 1; round < LANE_ELEMENTS; round *= 2) {
    lanes before[LANE_ELEMENTS];
    UNROLL
    for (int i = 0; i < LANE_ELEMENTS; i++)
      before[i] = square[i];
    UNROLL
    for (int i = 0; i < LANE_ELEMENTS; i++)
      square[i] = every_other(before[2 * i % LANE_ELEMENTS], before[2 * i % LANE_ELEMENTS + 1], 2 * i >= LANE_ELEMENTS);
  }
}
