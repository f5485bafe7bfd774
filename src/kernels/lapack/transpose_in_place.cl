/* Transposes a square matrix in place. A group exchanges a tile below the diagonal with its mirror image, or transposes
 * one on the diagonal. */
// lint-options: -DTYPE=4 -DOUTPUT_TYPE=4 -DSIDE=32 -DGROUP_SIZE=256
#include "kernels/lapack/block.h"

#define COLUMNS_AT_ONCE (GROUP_SIZE / SIDE)

kernel GROUP_OF(GROUP_SIZE) void KERNEL(global void *a_buffer, matrix_layout layout) {
  local number tiles[2][SIDE][SIDE + 1];
  long count = (layout.rows + SIDE - 1) / SIDE, member = get_group_id(0);
  long top = take_digit(&member, count) * SIDE, left = take_digit(&member, count) * SIDE;
  long order = top >= left ? layout.rows : 0, corners[2] = {top, left};
  int i = get_local_id(0) % SIDE, first = get_local_id(0) / SIDE;
  block a = block_of(a_buffer, layout, member);
  UNROLL
  for (int turn = 0; turn < 2 * SIDE / COLUMNS_AT_ONCE; turn++) {
    int t = turn % 2, j = first + turn / 2 * COLUMNS_AT_ONCE;
    bool is_inside = corners[t] + i < order && corners[1 - t] + j < order;
    tiles[t][j][i] = is_inside ? *at(a, corners[t] + i, corners[1 - t] + j) : 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  UNROLL
  for (int turn = 0; turn < 2 * SIDE / COLUMNS_AT_ONCE; turn++) {
    int t = turn % 2, j = first + turn / 2 * COLUMNS_AT_ONCE;
    if (corners[t] + i < order && corners[1 - t] + j < order)
      *at(a, corners[t] + i, corners[1 - t] + j) = tiles[1 - t][i][j];
  }
}
