/* One batch member's matrix or vector in global memory, as the factorisations' kernels address it. */
#pragma once
#include "kernels/common/views.h"

typedef struct {
  global element *start;
  long row_stride, column_stride;
} block;

INLINE block block_of(global void *buffer, matrix_layout a, long member) {
  return (block){(global element *)buffer + matrix_start(a, member), a.row_stride, a.column_stride};
}

INLINE global element *at(block a, long row, long column) {
  return a.start + row * a.row_stride + column * a.column_stride;
}

/* The part of a block from this element on. */
INLINE block from(block a, long row, long column) { return (block){at(a, row, column), a.row_stride, a.column_stride}; }

INLINE block transposed(block a) { return (block){a.start, a.column_stride, a.row_stride}; }

INLINE global element *vector_element(global void *buffer, vector_layout x, long member, long i) {
  return (global element *)buffer + vector_start(x, member) + i * x.stride;
}

/* Element i of a vector that may be conjugated. */
INLINE number vector_value(global void *buffer, vector_layout x, long member, long i) {
  return conjugate_if(x.flags & LAYOUT_CONJUGATE, *vector_element(buffer, x, member, i));
}

/* Records the first failure of a factorisation. `failure` counts from 1 within the panel that starts at column `first`,
 * and is 0 if there was none. The first panel overwrites what info held before the call. */
INLINE void report(global int *info, long first, long failure) {
  if (first == 0 || (failure && *info == 0))
    *info = failure ? first + failure : 0;
}
