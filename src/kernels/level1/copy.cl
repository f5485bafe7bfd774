/* y = x. */
// lint-options: -DTYPE=1 -DOUTPUT_TYPE=1 -DVECTOR_WIDTH=4 -DDEPTH=2 -DGROUP_SIZE=256
#define KEEPS_BITS 1
#include "kernels/level1/map.h"

INLINE recipe make_recipe(number alpha, number beta, cursor parameters) { return (recipe){.reads = X, .writes = Y}; }
INLINE values apply(recipe k, values v) { return (values){.y = v.x}; }
