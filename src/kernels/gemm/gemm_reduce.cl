/* The epilogue on its own. It adds up the parts of a split-K product in a fixed order. With no parts, it is all that a
 * product with a zero alpha or no depth needs.
 *
 * On a GPU a group takes GROUP_SIZE / WAYS adjacent elements of C, and WAYS work-items share the parts of each. On a
 * CPU a lone work-item takes SPAN elements. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DGROUP_SIZE=64 -DWAYS=4 -DSPAN=1 -DTRIANGULAR=1
// lint-options: -DTYPE=1 -DOUTPUT_TYPE=1 -DGROUP_SIZE=1 -DWAYS=1 -DSPAN=64 -DBIASED=1 -DACTIVATION=2
#include "kernels/common/quotient.h"
#include "kernels/gemm/problem.h"

#define WIDTH (GROUP_SIZE / WAYS)

kernel GROUP_OF(GROUP_SIZE) void KERNEL(GEMM_PARAMETERS, global const number *partials, long first, long split_k) {
#if WAYS > 1
  local number shares[GROUP_SIZE];
#endif
  if (!IS_DUE)
    return;
  int place = get_local_id(0) % WIDTH, way = get_local_id(0) / WIDTH;
  long size = layout.c.rows * layout.c.columns, groups = (size + WIDTH * SPAN - 1) / (WIDTH * SPAN);
  long member = get_group_id(0), index = take_digit(&member, groups) * WIDTH * SPAN + place;
  long row = index, column = take_digit(&row, layout.c.columns);
  destination d = DESTINATION(member, 0);
  if (split_k == 0)
    d.alpha = 0;
  for (int step = 0; step < SPAN; step++, index++) {
    number sum = 0;
    if (block_is_wanted(d, row, 1, column, 1)) {
#pragma unroll 4
      for (long k_part = way; k_part < split_k; k_part += WAYS)
        sum += partials[first + (k_part * layout.members + member) * size + index];
    }
#if WAYS > 1
    shares[get_local_id(0)] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int other = 1; way == 0 && other < WAYS; other++)
      sum += shares[other * WIDTH + place];
#endif
    if (way == 0)
      store_element(d, row, column, sum);
    if (++column == d.columns) {
      column = 0;
      row++;
    }
  }
}
