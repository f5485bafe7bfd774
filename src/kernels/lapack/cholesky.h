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

/* An element that is not positive stays as it is, as in LAPACK, and its column becomes zero.
 *
 * Each root waits for the one before it. Refining rsqrt() takes half as long as sqrt() and a division, and is exact for
 * perfect squares too. */
INLINE diagonal_root take_root(real square) {
  real guess = rsqrt(square), root = square * guess;
  root = fma(fma(-root, root, square), guess / 2, root);
  real reciprocal = fma(fma(-root, guess, 1), guess, guess);
  return square > 0 && square < INFINITY ? (diagonal_root){root, reciprocal} : (diagonal_root){square, 0};
}
