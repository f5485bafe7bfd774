/* What the LU kernels share. */
#pragma once
#include "kernels/common/division.h"
#include "kernels/common/pivot_index.h"
#include "kernels/lapack/block.h"

/* A is a panel that starts on the diagonal, at row and column `first` of the whole matrix. */
#define LU_PARAMETERS                                                                                                  \
  global void *a_buffer, matrix_layout layout, global pivot_index *pivots, vector_layout pivot_layout,                 \
      global int *info, vector_layout info_layout, long first

/* x / pivot is factor (scaling x). The scaling keeps the factor normal for a pivot at either end of the range. A zero
 * pivot's column is zero too, and stays so. */
typedef struct {
  real scaling;
  number factor;
} pivot_inverse;

INLINE pivot_inverse invert_pivot(number pivot) {
  real size = magnitude(pivot), scaling = size < LEAST_MODERATE ? GREATEST_MODERATE : 1;
  scaling = size > GREATEST_MODERATE ? LEAST_MODERATE : scaling;
  number moderate = size == 0 ? make_number(1, 0) : scaling * pivot;
#if NVIDIA_SM && TYPE == F32
  /* This is the driver's own division, less its test of the range. */
  real guess = native_recip(moderate);
  return (pivot_inverse){scaling, isinf(size) ? 0 : fma(fma(-moderate, guess, 1), guess, guess)};
#else
  return (pivot_inverse){scaling, divide(make_number(1, 0), moderate)};
#endif
}
