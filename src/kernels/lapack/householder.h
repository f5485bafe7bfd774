/* Householder reflectors, as LAPACK's LARFG defines them. H = I - tau v v^H, with v = (1, factor x), and H^H takes the
 * column (alpha, x) to (beta, 0) for a real beta.
 *
 * The column's sum of squares could overflow or underflow, so it is taken of the column times a power of two. A kernel
 * tries the scaling that served its last column, and repeats the sum only if better_scaling() gives another. */
#pragma once
#include "kernels/common/division.h"
#include "kernels/lapack/block.h"

/* A is a panel that starts on the diagonal, at row and column `first` of the whole matrix. */
#define QR_PARAMETERS                                                                                                  \
  global void *a_buffer, matrix_layout layout, global void *tau, vector_layout tau_layout, long first

/* BLIND_STEP moves a sum that was 0 or Inf towards the range without passing over it. */
#if IS_DOUBLE
#define BLIND_STEP 500
#define GREATEST_EXPONENT 1022
#else
#define BLIND_STEP 60
#define GREATEST_EXPONENT 126
#endif

/* Enough for the scaling to cross the whole range of exponents in blind steps. */
#define MOST_TRIES 8

INLINE real squared(number n) { return real_part(multiply(n, conjugate_if(true, n))); }

/* `total` is the sum of the squares of the scaled column, alpha included. It is kept near 1, since the scaled column
 * may also multiply other columns that are near either end of the range. */
INLINE real better_scaling(real scaling, real total) {
  if (!RARELY(total < 0x1p-24F || total > 0x1p24F))
    return scaling;
  int change = total == 0 ? BLIND_STEP : isinf(total) ? -BLIND_STEP : -ilogb(total) / 2;
  return ldexp((real)1, clamp(ilogb(scaling) + change, -GREATEST_EXPONENT, GREATEST_EXPONENT));
}

typedef struct {
  number tau, beta;
  number factor; /* of the scaled x */
} reflector;

/* `below` is the sum of the squares of the scaled x. */
INLINE reflector make_reflector(number alpha, real below, real scaling) {
  number scaled = scaling * alpha;
  if (below == 0 && imaginary_part(alpha) == 0)
    return (reflector){0, alpha, 0};
  real beta = -copysign(sqrt(below + squared(scaled)), real_part(scaled));
  number gap = scaled - make_number(beta, 0);
  return (reflector){-gap / beta, make_number(beta / scaling, 0), divide(make_number(1, 0), gap)};
}

/* H^H takes this times v from another column. `top` is that column's element beside alpha, and `product` the sum of its
 * products with the conjugate of the scaled x. */
INLINE number weight_of_column(reflector h, number top, number product) {
  return is_zero(h.tau) ? 0
                        : multiply(conjugate_if(true, h.tau), multiply_add(conjugate_if(true, h.factor), product, top));
}
