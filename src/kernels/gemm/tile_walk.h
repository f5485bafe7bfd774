/* The elements of a tile that one work-item moves between global and local memory. */
#pragma once
#include "kernels/common/types.h"

typedef struct {
  int row, column, row_step, column_step;
  long offset, offset_step;
} tile_walk;

/* Neighbours take adjacent chunks of a line: a column of `length` elements, or a row if `by_rows`. Both lengths are
 * powers of two, and a line of more than GROUP_SIZE chunks is the whole tile. */
INLINE tile_walk walk_along_lines(bool by_rows, uint length, uint width, long row_stride, long column_stride) {
  uint id = get_local_id(0) * width, bits = 31 - clz(length);
  int place = id & (length - 1), line = id >> bits, line_step = GROUP_SIZE * width >> bits,
      place_step = line_step ? 0 : GROUP_SIZE * width;
  tile_walk w =
      by_rows ? (tile_walk){line, place, line_step, place_step} : (tile_walk){place, line, place_step, line_step};
  w.offset = w.row * row_stride + w.column * column_stride;
  w.offset_step = w.row_step * row_stride + w.column_step * column_stride;
  return w;
}

/* Repeats a statement for steps s of a walk, which it uses up. */
#define ALONG(w, steps)                                                                                                \
  UNROLL                                                                                                               \
  for (int s = 0; s < (steps);                                                                                         \
       s++, (w).row += (w).row_step, (w).column += (w).column_step, (w).offset += (w).offset_step)
