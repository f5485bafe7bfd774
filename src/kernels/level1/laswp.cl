/* Row exchanges. Columns are independent, so a work-item takes `span` of them through all the pivots, `width` at a
 * time.
 */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DPIVOT_TYPE=7
#include "kernels/common/views.h"

#if PIVOT_TYPE == I32
typedef int pivot_index;
#else
typedef long pivot_index;
#endif

INLINE void exchange_rows(global element *one, global element *other, long columns, long stride) {
  for (long j = 0; j < columns; j++) {
    element kept = one[j * stride];
    one[j * stride] = other[j * stride];
    other[j * stride] = kept;
  }
}

kernel void KERNEL(global element *a, matrix_layout layout, global const pivot_index *pivots,
                   vector_layout pivot_layout, long first_row, int backward, long span, long width, long members) {
  long spans = (layout.columns + span - 1) / span, member = (long)get_global_id(0) / spans;
  long first = ((long)get_global_id(0) - member * spans) * span, end = min(first + span, layout.columns);
  if (member >= members)
    return;
  a += matrix_start(layout, member);
  pivots += vector_start(pivot_layout, member);
  for (long column = first; column < end; column += width) {
    global element *top = a + column * layout.column_stride;
    long columns = IS_CPU ? min(width, end - column) : 1;
    for (long step = 0; step < pivot_layout.length; step++) {
      long i = backward ? pivot_layout.length - 1 - step : step;
      long row = first_row + i, pivot = pivots[i * pivot_layout.stride];
      /* Unsigned, so that a negative pivot is outside too. Mesa miscompiles the two signed comparisons. */
      if (pivot == row || (ulong)pivot >= (ulong)layout.rows)
        continue;
      /* A constant stride lets the compiler use vectors. */
      if (IS_CPU && layout.column_stride == 1)
        exchange_rows(top + row * layout.row_stride, top + pivot * layout.row_stride, columns, 1);
      else
        exchange_rows(top + row * layout.row_stride, top + pivot * layout.row_stride, columns, layout.column_stride);
    }
  }
}
