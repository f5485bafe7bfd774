/* Gathers the patches of an image. A plane is CHANNELS of its channels, and the lines are the window's places. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DCHANNELS=2
// lint-options: -DTYPE=1 -DOUTPUT_TYPE=1 -DCHANNELS=1 -DIS_CPU=1
#include "kernels/extra/window.h"

INLINE element conjugated_if(bool condition, element e) {
#if IS_COMPLEX
  return conjugate_if(condition, e);
#else
  return e;
#endif
}

/* A plane of the image. */
typedef struct {
  global const element *start;
  long stride, channel_stride;
  int channels;
  bool conjugates;
} plane;

/* Each of these fills a plane's rows of the patches, at a segment's places. */
#if IS_CPU
INLINE void gather(window_layout w, segment s, plane from, global element *to, matrix_layout patches) {
  for (long cell_y = 0; cell_y < w.y.cells; cell_y++)
    for (long cell_x = 0; cell_x < w.x.cells; cell_x++, to += patches.row_stride) {
      /* The padding is dealt with first, which leaves a plain loop to vectorise. */
      long y = pixel_under(w.y, s.y, cell_y), begin = s.x_begin, finish = s.x_end;
      while (begin < finish && !(is_inside(w.y, y) && is_inside(w.x, pixel_under(w.x, begin, cell_x))))
        store(to + begin++ * patches.column_stride, 0);
      while (begin < finish && !is_inside(w.x, pixel_under(w.x, finish - 1, cell_x)))
        store(to + --finish * patches.column_stride, 0);
      long first = (y * w.x.pixels + pixel_under(w.x, 0, cell_x)) * from.stride, step = w.x.stride * from.stride;
      for (long x = begin; x < finish; x++)
        to[x * patches.column_stride] = conjugated_if(from.conjugates, from.start[first + x * step]);
    }
}

#else
/* A GPU waits for a load where its value is used, and is slow at 64-bit arithmetic, which the channels share. */
#define CELLS_IN_FLIGHT 9

INLINE void gather(window_layout w, segment s, plane from, global element *to, matrix_layout patches) {
  long left = pixel_under(w.x, s.x_begin, 0), right = pixel_under(w.x, s.x_begin, w.x.cells - 1);
  long x = left, y = pixel_under(w.y, s.y, 0);
  long step = w.x.step * from.stride, leap = (w.y.step * w.x.pixels - (w.x.cells - 1) * w.x.step) * from.stride;
  global const element *pixel = from.start + (y * w.x.pixels + x) * from.stride;
  to += s.x_begin * patches.column_stride;
  NO_UNROLL
  for (long cells = w.y.cells * w.x.cells; cells > 0; cells -= CELLS_IN_FLIGHT) {
    int count = min(cells, (long)CELLS_IN_FLIGHT);
    element held[CELLS_IN_FLIGHT][CHANNELS];
    UNROLL
    for (int c = 0; c < CELLS_IN_FLIGHT; c++) {
      bool is_pixel = c < count && is_inside(w.y, y) && is_inside(w.x, x);
      UNROLL
      for (int channel = 0; channel < CHANNELS; channel++)
        held[c][channel] = is_pixel && channel < from.channels ? pixel[channel * from.channel_stride] : (element)0;
      bool ends_line = x == right;
      pixel += ends_line ? leap : step;
      y += ends_line ? w.y.step : 0;
      x = ends_line ? left : x + w.x.step;
    }
    UNROLL
    for (int c = 0; c < CELLS_IN_FLIGHT; c++, to += patches.row_stride) {
      UNROLL
      for (int channel = 0; channel < CHANNELS; channel++)
        if (c < count && channel < from.channels)
          to[patch_row(w, channel, 0, 0) * patches.row_stride] = conjugated_if(from.conjugates, held[c][channel]);
    }
  }
}
#endif

kernel void KERNEL(window_layout w, long members, global const void *restrict image_buffer, matrix_layout image,
                   global void *restrict patches_buffer, matrix_layout patches) {
  volume v = {members, (image.rows + CHANNELS - 1) / CHANNELS, w.y.places, w.x.places};
  FOR_EACH_SEGMENT(index, v) {
    segment s = segment_at(v, index);
    long channel = s.plane * CHANNELS;
    plane from = {(global const element *)image_buffer + matrix_start(image, s.member) + channel * image.row_stride,
                  image.column_stride, image.row_stride, min(image.rows - channel, (long)CHANNELS),
                  image.flags & LAYOUT_CONJUGATE};
    gather(w, s, from,
           (global element *)patches_buffer + matrix_start(patches, s.member) +
               patch_row(w, channel, 0, 0) * patches.row_stride + s.y * w.x.places * patches.column_stride,
           patches);
  }
}
