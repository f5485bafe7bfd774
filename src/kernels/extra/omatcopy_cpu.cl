/* B = alpha A on a CPU. Each core takes a run of tiles, and moves each tile as squares of vectors. */
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=1 -DLANES=8
// lint-options: -DTYPE=6 -DOUTPUT_TYPE=5 -DLANES=8
#include "common/views.h"
#include "level3/cpu_square.h"

SHARED void copy_tile(number alpha, global const element *from, const matrix_layout *a, global target_element *to,
                      const matrix_layout *b, int rows, int columns) {
  bool reads = !is_zero(alpha), conjugates = reads && a->flags & LAYOUT_CONJUGATE;
  for (int j = 0; j < columns; j += LANE_ELEMENTS)
    for (int i = 0; i < rows; i += LANE_ELEMENTS) {
      int height = min(rows - i, LANE_ELEMENTS), width = min(columns - j, LANE_ELEMENTS);
      lanes square[LANE_ELEMENTS] = {0};
      if (reads)
        load_square(square, from + i * a->row_stride + j * a->column_stride, a->row_stride, a->column_stride, height,
                    width);
      UNROLL
      for (int x = 0; x < LANE_ELEMENTS; x++)
        square[x] = scale_lanes(alpha, conjugate_lanes_if(conjugates, square[x]));
      store_square(square, to + i * b->row_stride + j * b->column_stride, b->row_stride, b->column_stride, height,
                   width);
    }
}

kernel GROUP_OF(1) void KERNEL(SCALAR(alpha), global const element *a_buffer, matrix_layout a,
                               global target_element *b_buffer, matrix_layout b, long members, int row_bits,
                               int column_bits) {
  long tile_rows = 1L << row_bits, tile_columns = 1L << column_bits;
  long down = (b.rows + tile_rows - 1) >> row_bits, across = (b.columns + tile_columns - 1) >> column_bits;
  long tiles = members * down * across, core = get_group_id(0), cores = get_num_groups(0);
  for (long tile = tiles * core / cores; tile < tiles * (core + 1) / cores; tile++) {
    long member = tile / down / across, row = tile % down * tile_rows, column = tile / down % across * tile_columns;
    copy_tile(SCALAR_VALUE(alpha, member),
              a_buffer + matrix_start(a, member) + row * a.row_stride + column * a.column_stride, &a,
              b_buffer + matrix_start(b, member) + row * b.row_stride + column * b.column_stride, &b,
              min(b.rows - row, tile_rows), min(b.columns - column, tile_columns));
  }
}
