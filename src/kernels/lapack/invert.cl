/* GETRI of a matrix of order at most LARGEST_ORDER, with a group for each batch member. It overwrites U with its
 * inverse Y. With `solves`, it goes on to overwrite both triangles with the solution of X L = Y.
 *
 * Each step overwrites a column that it also multiplies by, so it first moves the column to local memory. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DGROUP_SIZE=64 -DLARGEST_ORDER=512
#include "kernels/lapack/columns.h"

INLINE void move_column(block a, long j, long first, long end, local number *column) {
  sync();
  FOR_OWN(i, first, end) { column[i] = *at(a, i, j); }
  sync();
}

/* The product of row i of A and the column, from index `first` to before `end`. */
INLINE number row_times_column(block a, long i, long first, long end, local const number *column) {
  number sum = 0;
  for (long k = first; k < end; k++)
    sum = multiply_add(*at(a, i, k), column[k], sum);
  return sum;
}

kernel GROUP_OF(GROUP_SIZE) void KERNEL(global void *a_buffer, matrix_layout layout, int solves) {
  local number column[LARGEST_ORDER];
  long order = layout.rows;
  block a = block_of(a_buffer, layout, get_group_id(0));
  for (long j = 0; j < order; j++) {
    move_column(a, j, 0, j + 1, column);
    /* As in LAPACK, the column shares the diagonal's one rounding error, which then cancels in U Y. */
    number reciprocal = divide(make_number(1, 0), column[j]);
    FOR_OWN(i, 0, j + 1) {
      *at(a, i, j) = i == j ? reciprocal : multiply(-row_times_column(a, i, i, j, column), reciprocal);
    }
  }
  for (long j = solves ? order - 2 : -1; j >= 0; j--) {
    move_column(a, j, j + 1, order, column);
    FOR_OWN(i, 0, order) { *at(a, i, j) = (i <= j ? *at(a, i, j) : 0) - row_times_column(a, i, j + 1, order, column); }
  }
}
