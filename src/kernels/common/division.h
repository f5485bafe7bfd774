/* The division of every solve. It is right over the whole range, subnormals included, wherever the quotient is in
 * range.
 *
 * divide() takes any numbers. A real quotient is the device's own. A complex one is n conj(d) / |d|^2, computed as if
 * exponents had no bounds.
 *
 * Substitution waits for each quotient, but knows its divisors in advance. It can call prepare_divisor() early and then
 * divide_quickly(), which takes three dependent operations: with a correctly rounded reciprocal, one step of refinement
 * gives the correctly rounded quotient (Markstein). That fails near the ends of the range, so the caller must then
 * repeat the work with divide(). */
#pragma once
#include "kernels/common/types.h"

/* A number is moderate if its magnitude lies between these. Products and quotients of two such numbers, and their
 * rounding errors, neither overflow nor underflow. */
#if IS_DOUBLE
#define LEAST_MODERATE 0x1p-450
#define GREATEST_MODERATE 0x1p450
#else
#define LEAST_MODERATE 0x1p-50F
#define GREATEST_MODERATE 0x1p50F
#endif

INLINE real magnitude(number n) {
  return IS_COMPLEX ? fabs(real_part(n)) + fabs(imaginary_part(n)) : fabs(real_part(n));
}
INLINE bool is_moderate(number n) { return magnitude(n) > LEAST_MODERATE && magnitude(n) < GREATEST_MODERATE; }

/* n / d is n * cofactor / denominator. The reciprocal is the denominator's, or NaN if d is not moderate. */
typedef struct {
  number cofactor;
  real denominator, reciprocal;
} divisor;

INLINE divisor prepare_divisor(number d) {
  bool is_real = imaginary_part(d) == 0;
  number cofactor = is_real ? make_number(1, 0) : conjugate_if(true, d);
  real denominator = real_part(is_real ? d : multiply(d, cofactor));
  return (divisor){cofactor, denominator, is_moderate(d) ? 1 / denominator : NAN};
}

#if IS_COMPLEX
/* Returns a . b / 2^exponent, and an exponent that keeps it near 1. */
INLINE real scaled_dot(number a, number b, int *exponent) {
  int2 of_a, of_b;
  a = frexp(a, &of_a);
  b = frexp(b, &of_b);
  int first = a.x * b.x == 0 ? SHRT_MIN : of_a.x + of_b.x, second = a.y * b.y == 0 ? SHRT_MIN : of_a.y + of_b.y;
  *exponent = max(first, second);
  return fma(ldexp(a.x, first - *exponent), b.x, ldexp(a.y * b.y, second - *exponent));
}

OUT_OF_LINE_ON_CPU number divide_by_scaling(number n, number d) {
  if (d.y == 0)
    return n / d.x;
  if (isinf(d.x) || isinf(d.y))
    return n / (d.x + d.y);
  int below, above_re, above_im;
  real square = scaled_dot(d, d, &below);
  real re = scaled_dot(n, d, &above_re), im = scaled_dot(n, (number)(-d.y, d.x), &above_im);
  return (number)(ldexp(re / square, above_re - below), ldexp(im / square, above_im - below));
}

INLINE number divide(number n, number d) {
  if (RARELY(!is_moderate(d) || !(is_moderate(n) || is_zero(n))))
    return divide_by_scaling(n, d);
  divisor prepared = prepare_divisor(d);
  return multiply(n, prepared.cofactor) / prepared.denominator;
}
#else
INLINE number divide(number n, number d) { return n / d; }
#endif

/* The quotient is divide()'s if it is finite and *underflows is not set. The flag is never cleared, and Inf and NaN
 * spread to later unknowns, so one check serves several steps of a substitution. */
INLINE number divide_quickly(number n, divisor d, bool *underflows) {
  *underflows |= (magnitude(n) < LEAST_MODERATE) & (magnitude(n) != 0);
  number numerator = IS_COMPLEX ? multiply(n, d.cofactor) : n, estimate = numerator * d.reciprocal;
  if (!HAS_FMA) /* refinement would gain nothing */
    return isnan(d.reciprocal) ? estimate : numerator / d.denominator;
  return fma(-fma((number)d.denominator, estimate, -numerator), (number)d.reciprocal, estimate);
}

INLINE bool is_finite(number n) { return isfinite(magnitude(n)); }
