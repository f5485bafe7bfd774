/* LU of a panel that stays in global memory, with a group for each batch member.
 *
 * It follows Crout's order, in which each element is written once but for exchanges: step j brings column j up to date,
 * picks its pivot, and then brings row j up to date. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DGROUP_SIZE=256 -DPIVOT_TYPE=7
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=3 -DGROUP_SIZE=1 -DPIVOT_TYPE=8 -DIS_CPU=1 -DVECTOR_WIDTH=16
#include "kernels/lapack/columns.h"
#include "kernels/lapack/pivoting.h"

kernel GROUP_OF(GROUP_SIZE) void KERNEL(LU_PARAMETERS) {
  local reduction shared;
  long member = get_group_id(0), rows = layout.rows, columns = layout.columns, failure = 0;
  block a = block_of(a_buffer, layout, member);
  for (long j = 0; j < min(rows, columns); j++) {
    subtract_earlier_columns(from(a, j, 0), rows - j, j, from(a, 0, j), false);
    sync();
    long pivot_row = j + largest_in_column(from(a, j, j), rows - j, &shared);
    FOR_OWN(k, 0, columns) {
      number kept = *at(a, j, k);
      *at(a, j, k) = *at(a, pivot_row, k);
      *at(a, pivot_row, k) = kept;
    }
    if (OWN_ID == 0)
      pivots[vector_start(pivot_layout, member) + j * pivot_layout.stride] = first + pivot_row;
    sync();
    number pivot = *at(a, j, j);
    failure = !failure && is_zero(pivot) ? j + 1 : failure;
    pivot_inverse inverse = invert_pivot(pivot);
    scale_column(from(a, j + 1, j), rows - j - 1, inverse.scaling, inverse.factor);
    subtract_earlier_columns(transposed(from(a, 0, j + 1)), columns - j - 1, j, transposed(from(a, j, 0)), false);
    sync();
  }
  if (OWN_ID == 0)
    report(info + vector_start(info_layout, member), first, failure);
}
