/* y = alpha x + y, an element per work-item. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5
#include "common/views.h"

kernel void KERNEL(SCALAR(alpha), global const element *x, vector_layout x_layout, global output_element *y,
                   vector_layout y_layout, long batches) {
  long member = (long)get_global_id(0) / y_layout.length, i = (long)get_global_id(0) % y_layout.length;
  if (member >= batches)
    return;
  number alpha = SCALAR_VALUE(alpha, member);
  if (is_zero(alpha))
    return;
  x += vector_start(x_layout, member) + i * x_layout.stride;
  y += vector_start(y_layout, member) + i * y_layout.stride;
  store_output(y, scale_add(alpha, conjugate_if(x_layout.flags & LAYOUT_CONJUGATE, load(x)), load_output(y)));
}
