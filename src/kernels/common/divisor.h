/* Division by a number that is known long before the dividend, in three dependent operations.
 *
 * With the correctly rounded reciprocal, one step of refinement gives the correctly rounded quotient (Markstein), as
 * long as nothing overflows or underflows. A complex divisor is first turned real, as in Smith's method. */
#pragma once
#include "kernels/common/types.h"

typedef struct {
  number turn; /* times the divisor is `size` */
  real size, reciprocal;
} divisor;

/* Whether a number is so far from both ends of the range that the steps above cannot reach them. */
INLINE bool is_moderate(number n) {
  real size = fabs(real_part(n)) + fabs(imaginary_part(n));
  return size < (IS_DOUBLE ? 0x1p120F : 0x1p50F) && size > (IS_DOUBLE ? 0x1p-120F : 0x1p-50F);
}

INLINE divisor prepare_divisor(number d) {
  number turn = conjugate_if(true, d) / fmax(fabs(real_part(d)), fabs(imaginary_part(d)));
  real size = real_part(IS_COMPLEX ? multiply(d, turn) : d);
  return (divisor){turn, size, is_moderate(d) ? 1 / size : NAN};
}

/* The quotient is right if the dividend is zero or moderate and the result is not NaN. */
INLINE number divide_quickly(number n, divisor d) {
  number turned = IS_COMPLEX ? multiply(n, d.turn) : n, estimate = turned * d.reciprocal;
  return fma(-fma((number)d.size, estimate, -turned), (number)d.reciprocal, estimate);
}
