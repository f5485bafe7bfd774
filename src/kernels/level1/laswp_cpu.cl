/* Row exchanges on a CPU. A work-item takes `width` columns through all the pivots. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DPIVOT_TYPE=7
#include "kernels/level1/laswp.h"

INLINE void exchange_rows(global element *one, global element *other, long columns, long stride) {
  for (long j = 0; j < columns; j++) {
    element kept = one[j * stride];
    one[j * stride] = other[j * stride];
    other[j * stride] = kept;
  }
}

kernel GROUP_OF(1) void KERNEL(LASWP_PARAMETERS, long width) {
  long member = get_group_id(0), first = take_digit(&member, (layout.columns + width - 1) / width) * width;
  long columns = min(width, layout.columns - first);
  global element *a = (global element *)a_buffer + matrix_start(layout, member) + first * layout.column_stride;
  pivots += vector_start(pivot_layout, member);
  for (long turn = first / step * step; turn < pivot_layout.length; turn++) {
    exchange e = exchange_at(turn, pivots, pivot_layout, first_row, backward, layout.rows);
    global element *one = a + e.row * layout.row_stride, *other = a + e.pivot * layout.row_stride;
    /* A constant stride lets the compiler use vectors. */
    if (one != other && layout.column_stride == 1)
      exchange_rows(one, other, columns, 1);
    else if (one != other)
      exchange_rows(one, other, columns, layout.column_stride);
  }
}
