/* The inner loops of products and solves on a CPU: one pass over a rectangle of a matrix, PANEL lines at a time. */
#pragma once
#include "level2/stretch.h"

/* The places or the lines of a rectangle, with their stretches of x and of the sums. ACROSS adds to the sums of the
 * places, using x of the lines. ALONG adds to the sums of the lines, using x of the places. */
typedef struct {
  span indices;
  const private number *x;
private
  number *sums;
} side;

/* The sums of the even lanes and of the odd lanes. */
INLINE JOIN(REAL, 2) fold_lanes(lanes v) {
#if LANES == 16
  JOIN(REAL, 8) eight = v.lo + v.hi;
#elif LANES == 8
  lanes eight = v;
#endif
#if LANES >= 8
  JOIN(REAL, 4) four = eight.lo + eight.hi;
#elif LANES == 4
  lanes four = v;
#endif
#if LANES >= 4
  return four.lo + four.hi;
#else
  return v;
#endif
}

/* A line's sum, from the lane-wise products of its elements with x, and with x's parts exchanged. */
INLINE number line_sum(lanes straight, lanes crossed, bool conjugates_a) {
  JOIN(REAL, 2) s = fold_lanes(straight), c = fold_lanes(crossed);
  if (!IS_COMPLEX)
    return make_number(s.x + s.y, 0);
  return conjugates_a ? make_number(s.x + s.y, c.x - c.y) : make_number(s.x - s.y, c.x + c.y);
}

/* Takes these places of `count` lines from j. The count is a constant, at most PANEL. */
INLINE void sweep_panel(global const element *a, lines_layout layout, side places, side lines, span part, long j,
                        const int count) {
  bool conjugates_a = MIRRORED && layout.flags & LAYOUT_HERMITIAN;
  int i = 0, length = length_of(part), place = part.first - places.indices.first, line = j - lines.indices.first;
  global const element *starts[PANEL];
  number factors[PANEL], totals[PANEL];
  lanes straight[PANEL], crossed[PANEL];
  UNROLL
  for (int u = 0; u < count; u++) {
    starts[u] = a + place_offset(layout, part.first, j + u);
    factors[u] = ACROSS ? lines.x[line + u] : 0;
    totals[u] = ALONG ? lines.sums[line + u] : 0;
    straight[u] = crossed[u] = 0;
  }
  if (layout.step == 1 && length >= LANE_ELEMENTS) {
    NO_UNROLL
    for (; i + LANE_ELEMENTS <= length; i += LANE_ELEMENTS) {
      lanes x = ALONG ? held_lanes(places.x + place + i) : 0;
      lanes by_real = ACROSS ? held_lanes(places.sums + place + i) : 0, by_imaginary = 0;
      UNROLL
      for (int u = 0; u < count; u++) {
        lanes v = load_lanes(starts[u] + i);
        by_real = fma(v, (lanes)real_part(factors[u]), by_real);
        by_imaginary = fma(v, (lanes)imaginary_part(factors[u]), by_imaginary);
        straight[u] = fma(v, x, straight[u]);
        crossed[u] = fma(v, swap_parts(x), crossed[u]);
      }
      if (ACROSS)
        hold_lanes(places.sums + place + i,
                   IS_COMPLEX ? fma(swap_parts(by_imaginary), alternate(-1, 1), by_real) : by_real);
    }
    UNROLL
    for (int u = 0; u < count; u++)
      totals[u] += line_sum(straight[u], crossed[u], conjugates_a);
  }
  NO_UNROLL
  for (; i < length; i++) {
    number x = ALONG ? places.x[place + i] : 0, sum = ACROSS ? places.sums[place + i] : 0;
    UNROLL
    for (int u = 0; u < count; u++) {
      number v = load(starts[u] + i * layout.step);
      sum = multiply_add(v, factors[u], sum);
      totals[u] = multiply_add(conjugate_if(conjugates_a, v), x, totals[u]);
    }
    if (ACROSS)
      places.sums[place + i] = sum;
  }
  UNROLL
  for (int u = 0; ALONG && u < count; u++)
    lines.sums[line + u] = totals[u];
}

/* What the lines of a panel have in common goes together, and what is left of each goes alone. */
INLINE void sweep(global const element *a, lines_layout layout, side places, side lines) {
  span stored = overlap(lines.indices, lines_through(layout, places.indices));
  for (long j = stored.first; j < stored.end; j += PANEL) {
    span panel = make_span(j, min(j + PANEL, stored.end));
    span common = overlap(places.indices, places_in_all(layout, panel));
    bool together = length_of(panel) == PANEL && !is_empty(common);
    if (together) {
      sweep_panel(a, layout, places, lines, common, j, PANEL);
      if (!BANDED || length_of(common) == length_of(places.indices))
        continue;
    }
    NO_UNROLL
    for (long line = j; line < panel.end; line++) {
      span own = overlap(places.indices, places_in(layout, only(line)));
      span head = make_span(own.first, together ? common.first : own.end);
      if (!is_empty(head))
        sweep_panel(a, layout, places, lines, head, line, 1);
      if (BANDED && together && common.end < own.end)
        sweep_panel(a, layout, places, lines, make_span(common.end, own.end), line, 1);
    }
  }
}
