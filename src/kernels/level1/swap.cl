/* Exchanges x and y. */
// lint-options: -DTYPE=2 -DOUTPUT_TYPE=2 -DVECTOR_WIDTH=4 -DDEPTH=2 -DGROUP_SIZE=256
#define KEEPS_BITS 1
#include "kernels/level1/map.h"

INLINE operation make_operation(number alpha, number beta, cursor parameters) {
  return (operation){.reads = X | Y, .writes = X | Y};
}

INLINE values apply(operation k, values v) { return (values){.x = v.y, .y = v.x}; }
