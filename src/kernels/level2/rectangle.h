/* What a CPU's inner loops work on: a rectangle of a matrix, and the chunks of the vectors beside it. */
#pragma once
#include "kernels/level2/chunk.h"

/* The places or the lines of a rectangle, with their chunks of x and of the sums. ACROSS adds to the sums of the
 * places, using x of the lines. ALONG adds to the sums of the lines, using x of the places. */
typedef struct {
  span indices;
  const private number *x;
private
  number *sums;
} side;

/* A rectangle of a matrix. `heading`, for prefetching, is 1, or -1 if the rectangles that follow have earlier lines. */
typedef struct {
  global const element *a;
  lines_layout layout;
  side places, lines;
  int heading;
} rectangle;

INLINE bool conjugates_along(lines_layout layout) { return MIRRORED && layout.flags & LAYOUT_HERMITIAN; }

/* A line's sum, from the lane-wise products of its elements with x, and with x's parts exchanged. */
INLINE number line_sum(vec straight, vec crossed, bool conjugates_a) {
  FOLD_VECTOR(straight);
  FOLD_VECTOR(crossed);
  JOIN(REAL, 2) s = straight.s01, c = crossed.s01;
  if (!IS_COMPLEX)
    return make_number(s.x + s.y, 0);
  return conjugates_a ? make_number(s.x + s.y, c.x - c.y) : make_number(s.x - s.y, c.x + c.y);
}
