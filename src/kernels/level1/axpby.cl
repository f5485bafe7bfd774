/* y = alpha x + beta y. */
// lint-options: -DTYPE=1 -DOUTPUT_TYPE=3 -DVECTOR_WIDTH=4 -DDEPTH=2 -DGROUP_SIZE=256
#include "kernels/level1/map.h"

INLINE operation make_operation(number alpha, number beta, cursor parameters) {
  int reads = (is_zero(alpha) ? 0 : X) | (is_zero(beta) ? 0 : Y);
  return (operation){reads, .writes = Y, .idle = is_zero(alpha) && is_one(beta), .alpha = alpha, .beta = beta};
}

INLINE values apply(operation k, values v) {
  return (values){.y = scale_add_vector(k.alpha, v.x, scale_vector(k.beta, v.y))};
}
