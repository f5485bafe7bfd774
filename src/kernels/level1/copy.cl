/* y = x. */
// lint-options: -DTYPE=1 -DOUTPUT_TYPE=1 -DVECTOR_WIDTH=4 -DDEPTH=2 -DGROUP_SIZE=256
#define KEEPS_BITS 1
#include "kernels/level1/map.h"

INLINE operation make_operation(number alpha, number beta, cursor parameters) {
  return (operation){.reads = X, .writes = Y};
}
INLINE values apply(operation k, values v) { return (values){.y = v.x}; }
