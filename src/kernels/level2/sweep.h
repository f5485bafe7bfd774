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

/* The fewest vectors that the lines of a panel must share to be worth their ragged ends. */
#define RAGGED 24

INLINE void fetch_ahead(global const element *address) {
#ifdef __clang__
  __builtin_prefetch(address);
#endif
}

INLINE lanes without_first(lanes v, int numbers) {
  lane_parts indices;
  UNROLL
  for (int lane = 0; lane < LANES; lane++)
    indices.reals[lane] = lane;
  return indices.whole < (lanes)(numbers * PARTS) ? (lanes)0 : v;
}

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

/* Some lines that are taken together, from one place on. */
typedef struct {
  global const element *starts[PANEL];
  number factors[PANEL];
  long ahead;
  lanes straight[PANEL], crossed[PANEL];
} panel;

/* The lines of a panel, of which there are PANEL or one. A loop must have a constant bound where it is written, or it
 * is unrolled as if it were long. */
#define EACH_LINE(u)                                                                                                   \
  UNROLL                                                                                                               \
  for (int u = 0; u < PANEL; u++)                                                                                      \
    if (is_full || u == 0)

/* Takes one vector of places from i, and returns their new sums. The lines' sums leave out the first `repeated`. */
INLINE lanes sweep_lanes(panel *p, const bool is_full, const private number *x, const private number *sums, long i,
                         int repeated) {
  lanes own_x = ALONG ? without_first(held_lanes(x + i), repeated) : 0;
  lanes by_real = ACROSS ? held_lanes(sums + i) : 0, by_imaginary = 0;
  EACH_LINE(u) {
    lanes v = load_lanes(p->starts[u] + i);
    if (MIRRORED || (BANDED && !is_full))
      fetch_ahead(p->starts[u] + i + p->ahead);
    if (ACROSS) {
      by_real = fma(v, (lanes)real_part(p->factors[u]), by_real);
      by_imaginary = fma(v, (lanes)imaginary_part(p->factors[u]), by_imaginary);
    }
    if (ALONG)
      p->straight[u] = fma(without_first(v, repeated), own_x, p->straight[u]);
    if (ALONG && IS_COMPLEX)
      p->crossed[u] = fma(without_first(v, repeated), swap_parts(own_x), p->crossed[u]);
  }
  return IS_COMPLEX ? fma(swap_parts(by_imaginary), alternate(-1, 1), by_real) : by_real;
}

/* Takes these places of line j, one element at a time. */
INLINE void sweep_elements(global const element *a, lines_layout layout, side places, side lines, span part, long j) {
  bool conjugates_a = MIRRORED && layout.flags & LAYOUT_HERMITIAN;
  long line = j - lines.indices.first;
  number factor = ACROSS ? lines.x[line] : 0, total = 0;
  a += place_offset(layout, part.first, j);
  NO_UNROLL
  for (long i = part.first - places.indices.first; i < part.end - places.indices.first; i++, a += layout.step) {
    if (ALONG)
      total = multiply_add(conjugate_if(conjugates_a, load(a)), places.x[i], total);
    if (ACROSS)
      places.sums[i] = multiply_add(load(a), factor, places.sums[i]);
  }
  if (ALONG)
    lines.sums[line] += total;
}

/* Takes at least a vector of places of the lines from j. The last vector overlaps the one before it. It is taken first
 * and put back last, so that what the two share is added once. */
INLINE void sweep_panel(global const element *a, lines_layout layout, side places, side lines, span part, long j,
                        const bool is_full) {
  long place = part.first - places.indices.first, line = j - lines.indices.first;
  long last = part.end - part.first - LANE_ELEMENTS;
  const private number *x = places.x + place;
private
  number *sums = places.sums + place;
  panel p;
  /* The processor fetches ahead by itself, but not enough for short lines or when each element takes twice the work. */
  p.ahead = is_full ? 512 / sizeof *a : PANEL * layout.stride;
  EACH_LINE(u) {
    p.starts[u] = a + place_offset(layout, part.first, j + u);
    p.factors[u] = ACROSS ? lines.x[line + u] : 0;
    p.straight[u] = p.crossed[u] = 0;
  }
  lanes last_sums = sweep_lanes(&p, is_full, x, sums, last, -last & (LANE_ELEMENTS - 1));
  NO_UNROLL
  for (long i = 0; i < last; i += LANE_ELEMENTS) {
    lanes new_sums = sweep_lanes(&p, is_full, x, sums, i, 0);
    if (ACROSS)
      hold_lanes(sums + i, new_sums);
  }
  if (ACROSS)
    hold_lanes(sums + last, last_sums);
  EACH_LINE(u) {
    if (ALONG)
      lines.sums[line + u] += line_sum(p.straight[u], p.crossed[u], MIRRORED && layout.flags & LAYOUT_HERMITIAN);
  }
}

/* What the lines of a panel have in common goes together, and what is left of each goes alone. In a narrow band too
 * much would be left, so whole lines go alone. */
INLINE void sweep(global const element *a, lines_layout layout, side places, side lines) {
  span stored = overlap(lines.indices, lines_through(layout, places.indices));
  long shortest = layout.step == 1 ? LANE_ELEMENTS : LONG_MAX;
  for (long j = stored.first; j < stored.end; j += PANEL) {
    span group = make_span(j, min(j + PANEL, stored.end));
    span common = overlap(places.indices, places_in_all(layout, group));
    bool is_ragged = BANDED && (common.first > places.indices.first || common.end < places.indices.end);
    if (length_of(group) == PANEL &&
        common.end - common.first >= max(shortest, is_ragged * RAGGED * LANE_ELEMENTS + 0L)) {
      sweep_panel(a, layout, places, lines, common, j, true);
      NO_UNROLL
      for (long line = j; is_ragged && line < group.end; line++) {
        span own = overlap(places.indices, places_in(layout, only(line)));
        if (own.first < common.first)
          sweep_elements(a, layout, places, lines, make_span(own.first, common.first), line);
        if (common.end < own.end)
          sweep_elements(a, layout, places, lines, make_span(common.end, own.end), line);
      }
      continue;
    }
    NO_UNROLL
    for (long line = j; line < group.end; line++) {
      span own = overlap(places.indices, places_in(layout, only(line)));
      if (own.end - own.first >= shortest)
        sweep_panel(a, layout, places, lines, own, line, false);
      else
        sweep_elements(a, layout, places, lines, own, line);
    }
  }
}
