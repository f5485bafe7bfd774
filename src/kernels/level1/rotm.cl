/* (x, y) = (alpha x + beta y, gamma x + delta y), for the matrix of a modified Givens rotation. */
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=3 -DVECTOR_WIDTH=4 -DDEPTH=2 -DGROUP_SIZE=256
#include "kernels/level1/map.h"
#include "kernels/level1/modified_givens.h"

INLINE real parameter(cursor parameters, int index) { return read_input(parameters, index, false).s0; }

INLINE operation make_operation(number alpha, number beta, cursor parameters) {
  real flag = parameter(parameters, FLAG);
  operation k = {.reads = X | Y, .writes = X | Y, .idle = flag == FLAG_IDENTITY, 1, 1, -1, 1};
  if (flag != FLAG_OFF_DIAGONAL) {
    k.alpha = parameter(parameters, H11);
    k.delta = parameter(parameters, H22);
  }
  if (flag < 0 || flag == FLAG_OFF_DIAGONAL) {
    k.beta = parameter(parameters, H12);
    k.gamma = parameter(parameters, H21);
  }
  return k;
}

INLINE values apply(operation k, values v) {
  return (values){.x = scale_add_vector(k.alpha, v.x, k.beta * v.y),
                  .y = scale_add_vector(k.gamma, v.x, k.delta * v.y)};
}
