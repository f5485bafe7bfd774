/* Cholesky of a block that stays in global memory, with a group for each batch member. Step j brings column j up to
 * date and scales it. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DGROUP_SIZE=64
// lint-options: -DTYPE=4 -DOUTPUT_TYPE=4 -DGROUP_SIZE=1 -DIS_CPU=1 -DVECTOR_WIDTH=8
#include "kernels/lapack/cholesky.h"
#include "kernels/lapack/columns.h"

kernel GROUP_OF(GROUP_SIZE) void KERNEL(CHOLESKY_PARAMETERS) {
  local reduction shared;
  long member = get_group_id(0), failure = 0;
  block a = block_of(a_buffer, layout, member);
  for (long j = 0; j < layout.columns; j++) {
    block row = transposed(from(a, j, 0));
    subtract_earlier_columns(from(a, j + 1, 0), layout.rows - j - 1, j, row, true);
    /* The diagonal is often far larger than what it loses, so that is summed first. */
    real square = real_part(*at(a, j, j)) - real_part(dot_columns(row, true, row, j, 1, &shared));
    failure = failure || square > 0 ? failure : j + 1;
    diagonal_root diagonal = take_root(square);
    scale_column(from(a, j + 1, j), layout.rows - j - 1, 1, make_number(diagonal.reciprocal, 0));
    sync();
    if (OWN_ID == 0)
      *at(a, j, j) = make_number(diagonal.root, 0);
  }
  if (OWN_ID == 0)
    report(info + vector_start(info_layout, member), first, failure);
}
