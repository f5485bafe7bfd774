/* Finds the modified Givens rotation H that zeroes y in (sqrt(d1) x, sqrt(d2) y), a batch member per work-item. */
// lint-options: -DTYPE=4 -DOUTPUT_TYPE=4
#include "kernels/common/views.h"
#include "kernels/level1/modified_givens.h"

#define GAMMA ((real)4096)

typedef struct {
  int flag;
  real h11, h21, h12, h22, d1, d2, x;
} rotation;

/* BLAS answers an input that has no rotation with zeros. */
INLINE rotation find_rotation(real d1, real d2, real x, real y) {
  const rotation none = {FLAG_FULL, 0, 0, 0, 0, 0, 0, 0};
  real p1 = d1 * x, p2 = d2 * y, q1 = p1 * x, q2 = p2 * y;
  if (d1 < 0)
    return none;
  if (p2 == 0)
    return (rotation){FLAG_IDENTITY, 1, 0, 0, 1, d1, d2, x};
  if (fabs(q1) > fabs(q2)) {
    real h21 = -y / x, h12 = p2 / p1, growth = 1 - h12 * h21;
    if (growth > 0)
      return (rotation){FLAG_OFF_DIAGONAL, 1, h21, h12, 1, d1 / growth, d2 / growth, x * growth};
    return none;
  }
  if (q2 < 0)
    return none;
  real h11 = p1 / p2, h22 = x / y, growth = 1 + h11 * h22;
  return (rotation){FLAG_DIAGONAL, h11, -1, 1, h22, d2 / growth, d1 / growth, y * growth};
}

/* Brings a weight between GAMMA^-2 and GAMMA^2, and returns the factor for its row of H. */
INLINE real rescale(real *weight) {
  real factor = 1;
  while (*weight != 0 && isfinite(*weight) &&
         (fabs(*weight) <= 1 / (GAMMA * GAMMA) || fabs(*weight) >= GAMMA * GAMMA)) {
    real step = fabs(*weight) < 1 ? 1 / GAMMA : GAMMA;
    *weight /= step * step;
    factor *= step;
  }
  return factor;
}

kernel void KERNEL(global element *d1, vector_layout d1_layout, global element *d2, vector_layout d2_layout,
                   global element *x, vector_layout x_layout, global const element *y, vector_layout y_layout,
                   global element *parameters, vector_layout parameters_layout, long members) {
  long member = get_global_id(0), stride = parameters_layout.stride;
  if (member >= members)
    return;
  d1 += vector_start(d1_layout, member);
  d2 += vector_start(d2_layout, member);
  x += vector_start(x_layout, member);
  parameters += vector_start(parameters_layout, member);
  rotation h = find_rotation(load(d1), load(d2), load(x), load(y + vector_start(y_layout, member)));
  if (h.flag != FLAG_IDENTITY) {
    real first_row = rescale(&h.d1), second_row = rescale(&h.d2);
    if (first_row != 1 || second_row != 1)
      h.flag = FLAG_FULL;
    store(d1, h.d1);
    store(d2, h.d2);
    store(x, h.x * first_row);
    if (h.flag != FLAG_OFF_DIAGONAL) {
      store(parameters + H11 * stride, h.h11 * first_row);
      store(parameters + H22 * stride, h.h22 * second_row);
    }
    if (h.flag != FLAG_DIAGONAL) {
      store(parameters + H12 * stride, h.h12 * first_row);
      store(parameters + H21 * stride, h.h21 * second_row);
    }
  }
  store(parameters + FLAG * stride, h.flag);
}
