/* B = alpha A on a CPU. Each core takes consecutive tiles. */
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=1 -DVECTOR_WIDTH=8
// lint-options: -DTYPE=6 -DOUTPUT_TYPE=5 -DVECTOR_WIDTH=8
#include "kernels/common/views.h"
#include "kernels/gemm/cpu/move.h"

SHARED void copy_tile(number alpha, global const element *from, const matrix_layout *a, global target_element *to,
                      const matrix_layout *b, int rows, int columns) {
  if (!is_zero(alpha)) {
    move_block((move){{from, a->row_stride, a->column_stride},
                      {to, b->row_stride, b->column_stride},
                      rows,
                      columns,
                      alpha,
                      a->flags & LAYOUT_CONJUGATE});
    return;
  }
  for (int j = 0; j < columns; j++) {
    PLAIN_LOOP
    for (int i = 0; i < rows; i++)
      store_target(to + i * b->row_stride + j * b->column_stride, 0);
  }
}

kernel GROUP_OF(1) void KERNEL(SCALAR(alpha), global const void *a_buffer, matrix_layout a, global void *b_buffer,
                               matrix_layout b, long members, int row_bits, int column_bits) {
  long tile_rows = 1L << row_bits, tile_columns = 1L << column_bits;
  long down = (b.rows + tile_rows - 1) >> row_bits, across = (b.columns + tile_columns - 1) >> column_bits;
  long tiles = members * down * across, core = get_group_id(0), cores = get_num_groups(0);
  global const element *from = a_buffer;
  global target_element *to = b_buffer;
  for (long tile = tiles * core / cores; tile < tiles * (core + 1) / cores; tile++) {
    long member = tile / down / across, row = tile % down * tile_rows, column = tile / down % across * tile_columns;
    copy_tile(SCALAR_VALUE(alpha, member),
              from + matrix_start(a, member) + row * a.row_stride + column * a.column_stride, &a,
              to + matrix_start(b, member) + row * b.row_stride + column * b.column_stride, &b,
              min(b.rows - row, tile_rows), min(b.columns - column, tile_columns));
  }
}
