/* What the LU kernels share. */
#pragma once
#include "kernels/common/division.h"
#include "kernels/common/pivot_index.h"
#include "kernels/lapack/block.h"

/* A is a panel that starts on the diagonal, at row and column `first` of the whole matrix. */
#define LU_PARAMETERS                                                                                                  \
  global void *a_buffer, matrix_layout layout, global pivot_index *pivots, vector_layout pivot_layout,              \
      global int *info, vector_layout info_layout, long first

/* x / pivot is factor (scaling x). The scaling keeps the factor normal for a pivot at either end of the range. A zero
 * pivot, whose column is zero too, changes nothing. */
typedef struct {
  real scaling;
  number factor;
} pivot_inverse;

INLINE pivot_inverse invert_pivot(number pivot) {
  real size = magnitude(pivot);
  real scaling = size < LEAST_MODERATE ? GREATEST_MODERATE : size > GREATEST_MODERATE ? LEAST_MODERATE : 1;
  number one = make_number(1, 0);
  return size == 0 ? (pivot_inverse){1, one} : (pivot_inverse){scaling, divide(one, scaling * pivot)};
}
