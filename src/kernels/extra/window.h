/* How the kernels with a sliding window share out their output, which is planes of lines.
 *
 * A GPU's work-item takes one element of a line. A CPU's takes consecutive whole lines. */
#pragma once
#include "kernels/common/quotient.h"
#include "kernels/common/views.h"
#include "kernels/extra/window_layout.h"

typedef struct {
  long member, plane, y;
  long x_begin, x_end;
} segment;

typedef struct {
  long members, planes, height, width;
} volume;

INLINE long count_segments(volume v) { return v.members * v.planes * v.height * (IS_CPU ? 1 : v.width); }

INLINE segment segment_at(volume v, long index) {
  segment s = {.x_begin = IS_CPU ? 0 : take_digit(&index, v.width)};
  s.x_end = IS_CPU ? v.width : s.x_begin + 1;
  s.y = take_digit(&index, v.height);
  s.plane = take_digit(&index, v.planes);
  s.member = index;
  return s;
}

/* The first of a work-item's segments. With the next work-item's number, it is where they end. */
INLINE long first_segment(volume v, long work_item) {
  long count = count_segments(v), share = IS_CPU ? (count - 1) / get_global_size(0) + 1 : 1;
  return min(work_item * share, count);
}

#define FOR_EACH_SEGMENT(index, v)                                                                                     \
  for (long index = first_segment(v, get_global_id(0)), end = first_segment(v, get_global_id(0) + 1); index < end;     \
       index++)

INLINE long pixel_under(axis_layout axis, long place, long cell) {
  return axis.origin + place * axis.stride + cell * axis.step;
}
INLINE bool is_inside(axis_layout axis, long pixel) { return (ulong)pixel < axis.pixels; }
INLINE long patch_row(window_layout w, long channel, long cell_y, long cell_x) {
  return (channel * w.y.cells + cell_y) * w.x.cells + cell_x;
}
