/* y = alpha x + y. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DVECTOR_WIDTH=4 -DDEPTH=2 -DGROUP_SIZE=256
#include "kernels/level1/map.h"

INLINE operation make_operation(number alpha, number beta, cursor parameters) {
  return (operation){.reads = X | Y, .writes = Y, .idle = is_zero(alpha), .alpha = alpha};
}

INLINE values apply(operation k, values v) { return (values){.y = scale_add_vector(k.alpha, v.x, v.y)}; }
