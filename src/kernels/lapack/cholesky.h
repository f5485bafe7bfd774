/* What the Cholesky kernels share. */
#pragma once
#include "kernels/lapack/block.h"

/* A is a lower triangle on the diagonal, from row and column `first` of the whole matrix, and any rows below it. */
#define CHOLESKY_PARAMETERS                                                                                            \
  global void *a_buffer, matrix_layout layout, global int *info, vector_layout info_layout, long first

/* A diagonal element of the factor, and what the rest of its column is multiplied by. */
typedef struct {
  real root, reciprocal;
} diagonal_root;

/* An element that is not positive stays as it is, as in LAPACK, and its column becomes zero. */
INLINE diagonal_root take_root(real square) {
  real root = sqrt(square);
  return square > 0 ? (diagonal_root){root, 1 / root} : (diagonal_root){square, 0};
}
