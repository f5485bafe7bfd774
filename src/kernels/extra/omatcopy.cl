/* B = alpha A on a GPU. A group passes one tile through local memory, so that it reads A and writes B each in the order
 * in which it lies. B lies by columns, and A is read BY_ROWS or not.
 *
 * A work-item moves ACCESS_LENGTH elements at a time: one, or an aligned pair of a 16-bit type. */
// lint-options: -DTYPE=4 -DOUTPUT_TYPE=2 -DGROUP_SIZE=256 -DTILE_SIZE=1024 -DACCESS_LENGTH=1 -DBY_ROWS=0
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=6 -DGROUP_SIZE=64 -DTILE_SIZE=1024 -DACCESS_LENGTH=1 -DBY_ROWS=1
// lint-options: -DTYPE=1 -DOUTPUT_TYPE=2 -DGROUP_SIZE=256 -DTILE_SIZE=8192 -DACCESS_LENGTH=2 -DBY_ROWS=1
#include "kernels/common/views.h"
#include "kernels/gemm/tile_walk.h"
#include "kernels/gemm/transfer.h"

#define SHARE (TILE_SIZE / GROUP_SIZE / ACCESS_LENGTH)

/* The gaps spread a row of the tile over the banks. */
#define GAP_EVERY (ACCESS_LENGTH == 2 ? 256 : TILE_SIZE > 1024 ? 64 : 32)
INLINE int padded(uint index) { return index + index / GAP_EVERY * ACCESS_LENGTH; }

#if ACCESS_LENGTH == 2
typedef bytes_4 access;
INLINE element element_of(access r, int e) { return r >> 16 * e; }
INLINE void store_access(global target_element *address, const number *n) {
  *(global bytes_4 *)address = to_output_pair(n[0], n[1]);
}
#else
typedef element access;
INLINE element element_of(access r, int e) { return r; }
INLINE void store_access(global target_element *address, const number *n) { store_target(address, n[0]); }
#endif

kernel GROUP_OF(GROUP_SIZE) void KERNEL(SCALAR(alpha), global const void *a_buffer, matrix_layout a,
                                        global void *b_buffer, matrix_layout b, long members, int row_bits,
                                        int column_bits) {
  local element tile[TILE_SIZE + TILE_SIZE / GAP_EVERY * ACCESS_LENGTH] __attribute__((aligned(sizeof(access))));
  int tile_rows = 1 << row_bits, tile_columns = 1 << column_bits;
  uint down = (b.rows + tile_rows - 1) >> row_bits, across = (b.columns + tile_columns - 1) >> column_bits;
  uint group = get_group_id(0), member = group / down / across;
  long row = (long)(group % down) << row_bits, column = (long)(group / down % across) << column_bits;
  int rows = min(b.rows - row, (long)tile_rows), columns = min(b.columns - column, (long)tile_columns);
  global const element *from = a_buffer;
  global target_element *to = b_buffer;
  from += matrix_start(a, member) + row * a.row_stride + column * a.column_stride;
  to += matrix_start(b, member) + row * b.row_stride + column * b.column_stride;
  number factor = SCALAR_VALUE(alpha, member);

  tile_walk in_a =
      walk_along_lines(BY_ROWS, BY_ROWS ? tile_columns : tile_rows, ACCESS_LENGTH, a.row_stride, a.column_stride);
  int rows_read = is_zero(factor) ? 0 : rows, along_access = BY_ROWS ? tile_rows : 1;
  access held[SHARE]; /* so that no load waits for the one before */
  tile_walk at = in_a;
  ALONG(at, SHARE) {
    held[s] = at.row < rows_read && at.column < columns ? *(global const access *)(from + at.offset) : 0;
  }
  at = in_a;
  ALONG(at, SHARE) {
    UNROLL
    for (int e = 0; e < ACCESS_LENGTH; e++)
      tile[padded(at.row + (at.column << row_bits) + e * along_access)] = element_of(held[s], e);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  at = walk_along_lines(false, tile_rows, ACCESS_LENGTH, b.row_stride, b.column_stride);
  ALONG(at, SHARE) {
    access r = *(local const access *)&tile[padded((get_local_id(0) + s * GROUP_SIZE) * ACCESS_LENGTH)];
    number n[ACCESS_LENGTH];
    UNROLL
    for (int e = 0; e < ACCESS_LENGTH; e++)
      n[e] = scale(factor, conjugate_if(a.flags & LAYOUT_CONJUGATE, from_element(element_of(r, e))));
    if (at.row < rows && at.column < columns)
      store_access(to + at.offset, n);
  }
}
