/* y = alpha x + y. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DVECTOR_WIDTH=4 -DDEPTH=2 -DGROUP_SIZE=256
#include "kernels/level1/map.h"

INLINE recipe make_recipe(number alpha, number beta, cursor parameters) {
  return (recipe){.reads = X | Y, .writes = Y, .idle = is_zero(alpha), .alpha = alpha};
}

INLINE values apply(recipe k, values v) { return (values){.y = scale_add_vector(k.alpha, v.x, v.y)}; }
