/* What the two kernels for the diagonal blocks of TRMM and TRSM share.
 *
 * The triangle is cut into blocks of one order. For each, the target's rows become the block times the source's rows,
 * or with SOLVES the block's inverse times them. The source and the target may be one matrix. */
#pragma once
#include "kernels/common/views.h"
#include "kernels/gemm/transfer.h"

/* Alpha multiplies only if `scales` is set, but a zero alpha always gives zeros, with nothing read. */
#define DIAGONAL_PARAMETERS                                                                                            \
  SCALAR(alpha), int scales, global const void *a_buffer, matrix_layout a, global const void *source_buffer,           \
      matrix_layout source, global void *target_buffer, matrix_layout target

/* A block on the diagonal, as a lower triangle: an upper one is counted from its last row and column. */
typedef struct {
  global const element *start;
  long row_stride, column_stride;
  int order, flags;
} triangle;

INLINE triangle triangle_at(global const element *buffer, matrix_layout a, long member, long first, int most_rows) {
  int order = min(a.rows - first, (long)most_rows), sign = a.flags & LAYOUT_UPPER ? -1 : 1;
  long corner = sign < 0 ? first + order - 1 : first;
  return (triangle){buffer + matrix_start(a, member) + corner * (a.row_stride + a.column_stride), sign * a.row_stride,
                    sign * a.column_stride, order, (int)a.flags};
}

/* Converts between the triangle's rows and those of the source and the target. */
INLINE int row_as_stored(triangle t, int row) { return t.flags & LAYOUT_UPPER ? t.order - 1 - row : row; }

INLINE number stored_at(triangle t, int row, int column) {
  return conjugate_if(t.flags & LAYOUT_CONJUGATE, load(t.start + row * t.row_stride + column * t.column_stride));
}

/* Past its order, the triangle goes on as the identity. */
INLINE number triangle_element(triangle t, int row, int column) {
  bool is_stored = row < t.order && column + (t.flags & LAYOUT_UNIT_DIAGONAL ? 1 : 0) <= row;
  return is_stored ? stored_at(t, row, column) : make_number(row == column, 0);
}
