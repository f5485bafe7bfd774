/* y = alpha y. */
// lint-options: -DTYPE=4 -DOUTPUT_TYPE=4 -DVECTOR_WIDTH=4 -DDEPTH=2 -DGROUP_SIZE=256
#include "kernels/level1/map.h"

INLINE operation make_operation(number alpha, number beta, cursor parameters) {
  return (operation){.reads = Y, .writes = Y, .idle = is_one(alpha), .alpha = alpha};
}

INLINE values apply(operation k, values v) { return (values){.y = scale_vector(k.alpha, v.y)}; }
