/* Sets the elements of A with row - column >= first_diagonal to zero, but for ones where row - column is `ones`. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DSPAN=1
#include "kernels/lapack/each_element.h"

kernel void KERNEL(global void *a, matrix_layout layout, int by_rows, long members, long first_diagonal, long ones) {
  FOR_EACH_POSITION(p, layout, by_rows, members) {
    if (p.row - p.column >= first_diagonal)
      *at(block_of(a, layout, p.member), p.row, p.column) = make_number(p.row - p.column == ones, 0);
  }
}
