/* A convolution without scratch for its patches: each element of the result sums straight from the image. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5
#include "kernels/extra/window.h"

INLINE number element_at(global const element *buffer, matrix_layout m, long member, long row, long column) {
  long offset = matrix_start(m, member) + row * m.row_stride + column * m.column_stride;
  return conjugate_if(m.flags & LAYOUT_CONJUGATE, load(buffer + offset));
}

kernel void KERNEL(window_layout w, long members, global const void *filters_buffer, matrix_layout filters,
                   global const void *image_buffer, matrix_layout image, global void *result_buffer,
                   matrix_layout result) {
  volume v = {members, result.rows, w.y.places, w.x.places};
  FOR_EACH_SEGMENT(index, v) {
    segment s = segment_at(v, index);
    for (long place_x = s.x_begin; place_x < s.x_end; place_x++) {
      number sum = 0;
      for (long channel = 0; channel < image.rows; channel++)
        for (long cell_y = 0; cell_y < w.y.cells; cell_y++)
          for (long cell_x = 0; cell_x < w.x.cells; cell_x++) {
            long y = pixel_under(w.y, s.y, cell_y), x = pixel_under(w.x, place_x, cell_x);
            number pixel = is_inside(w.y, y) && is_inside(w.x, x)
                               ? element_at(image_buffer, image, s.member, channel, y * w.x.pixels + x)
                               : 0;
            sum = multiply_add(
                element_at(filters_buffer, filters, s.member, s.plane, patch_row(w, channel, cell_y, cell_x)), pixel,
                sum);
          }
      long column = s.y * w.x.places + place_x;
      store_output((global output_element *)result_buffer + matrix_start(result, s.member) +
                       s.plane * result.row_stride + column * result.column_stride,
                   sum);
    }
  }
}
