/* A square of numbers in a CPU's vector registers, a vector for each column. */
#pragma once
#include "kernels/common/cpu.h"
#include "kernels/common/vectors.h"

INLINE vec load_numbers(global const number *address) { return READ_VECTOR(vec, real, address); }
INLINE void store_numbers(global number *address, vec v) { WRITE_VECTOR(vec, real, address, v); }

/* The numbers at the even or the odd places of `low`, and then those of `high`. */
INLINE vec every_other(vec low, vec high, bool odd) {
#if VECTOR_ELEMENTS == 1
  return odd ? high : low;
#elif IS_COMPLEX
  vec v;
  v.lo.even = odd ? low.even.odd : low.even.even;
  v.lo.odd = odd ? low.odd.odd : low.odd.even;
  v.hi.even = odd ? high.even.odd : high.even.even;
  v.hi.odd = odd ? high.odd.odd : high.odd.even;
  return v;
#else
  return odd ? (vec)(low.odd, high.odd) : (vec)(low.even, high.even);
#endif
}

INLINE void transpose_square(vec square[VECTOR_ELEMENTS]) {
  UNROLL
  for (int round = 1; round < VECTOR_ELEMENTS; round *= 2) {
    vec before[VECTOR_ELEMENTS];
    UNROLL
    for (int i = 0; i < VECTOR_ELEMENTS; i++)
      before[i] = square[i];
    UNROLL
    for (int i = 0; i < VECTOR_ELEMENTS; i++)
      square[i] =
          every_other(before[2 * i % VECTOR_ELEMENTS], before[2 * i % VECTOR_ELEMENTS + 1], 2 * i >= VECTOR_ELEMENTS);
  }
}
