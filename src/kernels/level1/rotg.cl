/* Finds a Givens rotation, a batch member per work-item. Numbers are scaled by powers of two, so the cosine and the
 * sine are right even where the length of (a, b) is out of range. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5
// lint-options: -DTYPE=1 -DOUTPUT_TYPE=1
#include "kernels/common/views.h"

INLINE real largest_part(number n) { return fmax(fabs(real_part(n)), fabs(imaginary_part(n))); }
INLINE int exponent_of(real size) { return size > 0 && isfinite(size) ? ilogb(size) : 0; }
INLINE real squared(number n) { return fma(real_part(n), real_part(n), imaginary_part(n) * imaginary_part(n)); }

/* Oclgrind gets ldexp() of a vector and one exponent wrong. */
INLINE number times_power_of_two(number n, int exponent) {
  return make_number(ldexp(real_part(n), exponent), ldexp(imaginary_part(n), exponent));
}

/* n / |n|, or 1 for 0. */
INLINE number direction(number n) {
  n = times_power_of_two(n, -exponent_of(largest_part(n)));
  return is_zero(n) ? make_number(1, 0) : n / sqrt(squared(n));
}

kernel void KERNEL(global void *a_buffer, vector_layout a_layout, global void *b_buffer, vector_layout b_layout,
                   global void *cosines, vector_layout cosine_layout, global void *sines, vector_layout sine_layout,
                   long members) {
  long member = get_global_id(0);
  if (member >= members)
    return;
  global element *at_a = (global element *)a_buffer + vector_start(a_layout, member);
  global element *at_b = (global element *)b_buffer + vector_start(b_layout, member);
  number a = load(at_a), b = load(at_b), sine = 0, r = a;
  real cosine = 1;
  if (!is_zero(b)) {
    int exponent = exponent_of(fmax(largest_part(a), largest_part(b)));
    number scaled_a = times_power_of_two(a, -exponent), scaled_b = times_power_of_two(b, -exponent);
    real length = sqrt(squared(scaled_a) + squared(scaled_b));
    /* A real r has the sign of the larger number, and a complex one the phase of a. */
    number phase = direction(IS_COMPLEX || largest_part(a) > largest_part(b) ? a : b);
    cosine = real_part(multiply(conjugate_if(true, phase), scaled_a)) / length;
    sine = multiply(phase, conjugate_if(true, scaled_b)) / length;
    r = times_power_of_two(phase * length, exponent);
  }
  store(at_a, r);
  store((global element *)sines + vector_start(sine_layout, member), sine);
#if IS_COMPLEX
  ((global real *)cosines)[vector_start(cosine_layout, member)] = cosine;
#else
  store((global element *)cosines + vector_start(cosine_layout, member), cosine);
  /* One number from which the rotation can be had again. */
  store(at_b, fabs(a) > fabs(b) || b == 0 ? sine : cosine != 0 ? 1 / cosine : 1);
#endif
}
