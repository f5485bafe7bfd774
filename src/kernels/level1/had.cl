/* y = alpha x w + beta y, element by element. */
// lint-options: -DTYPE=6 -DOUTPUT_TYPE=6 -DVECTOR_WIDTH=4 -DDEPTH=2 -DGROUP_SIZE=256
#include "kernels/level1/map.h"

INLINE operation make_operation(number alpha, number beta, cursor parameters) {
  int reads = (is_zero(alpha) ? 0 : X | W) | (is_zero(beta) ? 0 : Y);
  return (operation){reads, .writes = Y, .idle = is_zero(alpha) && is_one(beta), .alpha = alpha, .beta = beta};
}

INLINE vec multiply_vector(vec a, vec b) {
  if (!IS_COMPLEX)
    return a * b;
  vec reals = a, imaginaries = a;
  reals.odd = a.even;
  imaginaries.even = -a.odd;
  return fma(reals, b, imaginaries * swap_parts(b));
}

INLINE values apply(operation k, values v) {
  return (values){.y = scale_add_vector(k.alpha, multiply_vector(v.x, v.w), scale_vector(k.beta, v.y))};
}
