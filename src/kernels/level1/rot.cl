/* (x, y) = (cosine x + sine y, cosine y - conj(sine) x), with the cosine in alpha and the sine in beta. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DVECTOR_WIDTH=4 -DDEPTH=2 -DGROUP_SIZE=256
#include "kernels/level1/map.h"

INLINE operation make_operation(number alpha, number beta, cursor parameters) {
  return (operation){.reads = X | Y, .writes = X | Y, .alpha = alpha, .beta = beta};
}

INLINE values apply(operation k, values v) {
  real cosine = real_part(k.alpha);
  return (values){.x = scale_add_vector(k.beta, v.y, cosine * v.x),
                  .y = scale_add_vector(-conjugate_if(true, k.beta), v.x, cosine * v.y)};
}
