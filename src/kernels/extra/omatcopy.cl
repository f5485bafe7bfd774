/* B = alpha A on a GPU. A group passes one tile through local memory, so that it reads A and writes B each in the order
 * in which it lies. B lies by columns. */
// lint-options: -DTYPE=4 -DOUTPUT_TYPE=2 -DGROUP_SIZE=256 -DTILE_SIZE=1024
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=6 -DGROUP_SIZE=64 -DTILE_SIZE=1024
#include "common/views.h"
#include "level3/tile_walk.h"
#include "level3/transfer.h"

#define SHARE (TILE_SIZE / GROUP_SIZE)

/* The gaps spread a row of the tile over the banks. */
#define GAP_EVERY (TILE_SIZE > 1024 ? 64 : 32)
INLINE int padded(uint index) { return index + index / GAP_EVERY; }

kernel GROUP_OF(GROUP_SIZE) void KERNEL(SCALAR(alpha), global const element *a_buffer, matrix_layout a,
                                        global target_element *b_buffer, matrix_layout b, long members, int row_bits,
                                        int column_bits) {
  local element tile[TILE_SIZE + TILE_SIZE / GAP_EVERY];
  int tile_rows = 1 << row_bits, tile_columns = 1 << column_bits;
  uint down = (b.rows + tile_rows - 1) >> row_bits, across = (b.columns + tile_columns - 1) >> column_bits;
  uint group = get_group_id(0), member = group / down / across;
  long row = (long)(group % down) << row_bits, column = (long)(group / down % across) << column_bits;
  int rows = min(b.rows - row, (long)tile_rows), columns = min(b.columns - column, (long)tile_columns);
  a_buffer += matrix_start(a, member) + row * a.row_stride + column * a.column_stride;
  b_buffer += matrix_start(b, member) + row * b.row_stride + column * b.column_stride;
  number factor = SCALAR_VALUE(alpha, member);

  bool by_rows = abs(a.column_stride) < abs(a.row_stride) && tile_columns <= GROUP_SIZE;
  tile_walk in_a = walk_along(by_rows, by_rows ? tile_columns : tile_rows, a.row_stride, a.column_stride), at = in_a;
  int rows_read = is_zero(factor) ? 0 : rows;
  element held[SHARE]; /* so that no load waits for the one before */
  ALONG(at, SHARE) { held[s] = at.row < rows_read && at.column < columns ? a_buffer[at.offset] : 0; }
  at = in_a;
  ALONG(at, SHARE) { tile[padded(at.row + (at.column << row_bits))] = held[s]; }
  barrier(CLK_LOCAL_MEM_FENCE);
  at = walk_along(false, tile_rows, b.row_stride, b.column_stride);
  ALONG(at, SHARE) {
    number n = scale(
        factor, conjugate_if(a.flags & LAYOUT_CONJUGATE, from_element(tile[padded(get_local_id(0) + s * GROUP_SIZE)])));
    if (at.row < rows && at.column < columns)
      store_target(b_buffer + at.offset, n);
  }
}
