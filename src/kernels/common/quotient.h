/* Division of sizes, which are not negative. GPUs divide integers in software, and much faster in 32 bits. */
#pragma once
#include "kernels/common/types.h"

INLINE long quotient(long dividend, long divisor) {
  if (dividend < divisor)
    return 0;
  return RARELY(dividend >> 32 != 0) ? (ulong)dividend / (ulong)divisor : (uint)dividend / (uint)divisor;
}

/* Returns the remainder, and leaves the quotient in the index. */
INLINE long take_digit(long *index, long base) {
  long whole = *index;
  *index = quotient(whole, base);
  return whole - *index * base;
}
