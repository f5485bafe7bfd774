/* Gathers the patches of an image. The planes are its channels, and the lines are the window's places. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5
#include "extra/window.h"

INLINE void copy_element(global element *to, global const element *from, bool conjugates) {
#if IS_COMPLEX
  store(to, conjugate_if(conjugates, load(from)));
#else
  *to = *from;
#endif
}

kernel void KERNEL(window_layout w, long members, global const element *restrict image_buffer, matrix_layout image,
                   global element *restrict patches_buffer, matrix_layout patches) {
  volume v = {members, image.rows, w.y.places, w.x.places};
  FOR_EACH_SEGMENT(index, v) {
    segment s = segment_at(v, index);
    long channel = matrix_start(image, s.member) + s.plane * image.row_stride;
    global element *to = patches_buffer + matrix_start(patches, s.member) +
                         patch_row(w, s.plane, 0, 0) * patches.row_stride + s.y * w.x.places * patches.column_stride;
    for (long cell_y = 0; cell_y < w.y.cells; cell_y++)
      for (long cell_x = 0; cell_x < w.x.cells; cell_x++, to += patches.row_stride) {
        /* The padding is dealt with first, which leaves a CPU a plain loop to vectorise. */
        long y = pixel_under(w.y, s.y, cell_y), begin = s.x_begin, finish = s.x_end;
        while (begin < finish && !(is_inside(w.y, y) && is_inside(w.x, pixel_under(w.x, begin, cell_x))))
          store(to + begin++ * patches.column_stride, 0);
        while (IS_CPU && begin < finish && !is_inside(w.x, pixel_under(w.x, finish - 1, cell_x)))
          store(to + --finish * patches.column_stride, 0);
        long from = channel + (y * w.x.pixels + pixel_under(w.x, 0, cell_x)) * image.column_stride,
             step = w.x.stride * image.column_stride;
        for (long x = begin; x < finish; x++)
          copy_element(to + x * patches.column_stride, image_buffer + from + x * step, image.flags & LAYOUT_CONJUGATE);
      }
  }
}
