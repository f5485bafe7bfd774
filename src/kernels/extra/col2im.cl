/* Adds patches to an image. Each pixel gathers its own terms, so the sum has a fixed order and is rounded once. */
// lint-options: -DTYPE=1 -DOUTPUT_TYPE=3
#include "kernels/extra/window.h"

/* The place at which a cell of the window covers a pixel, or a negative number if there is none. */
INLINE long place_over(axis_layout axis, long pixel, long cell) {
  long place = pixel - pixel_under(axis, 0, cell);
  if (place < 0 || (axis.stride > 1 && take_digit(&place, axis.stride) != 0))
    return -1;
  return place < axis.places ? place : -1;
}

kernel void KERNEL(window_layout w, long members, global const void *restrict patches_buffer, matrix_layout patches,
                   SCALAR(beta), global void *restrict image_buffer, matrix_layout image) {
  volume v = {members, image.rows, w.y.pixels, w.x.pixels};
  FOR_EACH_SEGMENT(index, v) {
    segment s = segment_at(v, index);
    number factor = SCALAR_VALUE(beta, s.member);
    global const element *first = (global const element *)patches_buffer + matrix_start(patches, s.member);
    global output_element *line = (global output_element *)image_buffer + matrix_start(image, s.member) +
                                  s.plane * image.row_stride + s.y * w.x.pixels * image.column_stride;
    for (long x = s.x_begin; x < s.x_end; x++) {
      number sum = is_zero(factor) ? 0 : scale(factor, load_output(line + x * image.column_stride));
      for (long cell_y = 0; cell_y < w.y.cells; cell_y++) {
        long place_y = place_over(w.y, s.y, cell_y);
        for (long cell_x = 0; place_y >= 0 && cell_x < w.x.cells; cell_x++) {
          long place_x = place_over(w.x, x, cell_x), row = patch_row(w, s.plane, cell_y, cell_x);
          if (place_x >= 0)
            sum += conjugate_if(
                patches.flags & LAYOUT_CONJUGATE,
                load(first + row * patches.row_stride + (place_y * w.x.places + place_x) * patches.column_stride));
        }
      }
      store_output(line + x * image.column_stride, sum);
    }
  }
}
