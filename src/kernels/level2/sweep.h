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

/* Short lines are read several times over, so many at a time as stay in the first cache meanwhile. */
#define LINES_AT_ONCE 128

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

/* A rectangle of a matrix. `heading` is 1, or -1 if the rectangles that follow have earlier lines. */
typedef struct {
  global const element *a;
  lines_layout layout;
  side places, lines;
  int heading;
} rectangle;

INLINE bool conjugates_along(lines_layout layout) { return MIRRORED && layout.flags & LAYOUT_HERMITIAN; }

/* Up to PANEL lines that are taken together, from one place on. */
typedef struct {
  int count;
  long ahead;
  global const element *starts[PANEL];
  number factors[PANEL];
  lanes straight[PANEL], crossed[PANEL];
} panel;

/* A loop must have a constant bound where it is written, or it is unrolled as if it were long. */
#define EACH_LINE(u, count)                                                                                            \
  UNROLL                                                                                                               \
  for (int u = 0; u < PANEL; u++)                                                                                      \
    if ((u) == 0 || (u) < (count))

INLINE void start_panel(panel *p, rectangle r, long place, long j, int count) {
  p->count = count;
  UNROLL
  for (int u = 0; u < PANEL; u++) {
    p->starts[u] = r.a + place_offset(r.layout, place, j + u);
    p->factors[u] = ACROSS && u < count ? r.lines.x[j + u - r.lines.indices.first] : 0;
    p->straight[u] = p->crossed[u] = 0;
  }
  p->ahead = distance_to_line(r.layout, j, (count == 1 ? 2 : 1) * PANEL * r.heading);
}

/* Takes one vector of places from i, and returns their new sums. The lines' sums leave out the first `repeated`. */
INLINE lanes sweep_lanes(panel *p, const private number *x, const private number *sums, long i, int repeated) {
  lanes own_x = ALONG ? without_first(held_lanes(x + i), repeated) : 0;
  lanes by_real = ACROSS ? held_lanes(sums + i) : 0, by_imaginary = 0;
  EACH_LINE(u, p->count) {
    lanes v = load_lanes(p->starts[u] + i);
    /* The lines of a narrow band are too short for the processor to fetch ahead by itself. */
    if (FETCHES_AHEAD || (BANDED && p->count == 1))
      PREFETCH(p->starts[u] + i + p->ahead);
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

/* Takes at least a vector of adjacent places of `count` lines from j. The last vector overlaps the one before it. It is
 * taken first and put back last, so that what the two share is added once. */
INLINE void sweep_vectors(rectangle r, span part, long j, int count) {
  long place = part.first - r.places.indices.first, last = part.end - part.first - LANE_ELEMENTS;
  const private number *x = r.places.x + place;
private
  number *sums = r.places.sums + place;
  panel p;
  start_panel(&p, r, part.first, j, count);
  lanes last_sums = sweep_lanes(&p, x, sums, last, -last & (LANE_ELEMENTS - 1));
  NO_UNROLL
  for (long i = 0; i < last; i += LANE_ELEMENTS) {
    lanes new_sums = sweep_lanes(&p, x, sums, i, 0);
    if (ACROSS)
      hold_lanes(sums + i, new_sums);
  }
  if (ACROSS)
    hold_lanes(sums + last, last_sums);
  EACH_LINE(u, count) {
    if (ALONG)
      r.lines.sums[j + u - r.lines.indices.first] += line_sum(p.straight[u], p.crossed[u], conjugates_along(r.layout));
  }
}

/* The same for any places, one at a time. */
INLINE void sweep_elements(rectangle r, span part, long j, int count) {
  panel p;
  start_panel(&p, r, r.places.indices.first, j, count);
  number totals[PANEL] = {0};
  NO_UNROLL
  for (long i = part.first - r.places.indices.first; i < part.end - r.places.indices.first; i++) {
    number sum = 0;
    EACH_LINE(u, count) {
      number v = load(p.starts[u] + i * r.layout.step);
      sum = u == 0 ? multiply(v, p.factors[u]) : multiply_add(v, p.factors[u], sum);
      if (ALONG)
        totals[u] = multiply_add(conjugate_if(conjugates_along(r.layout), v), r.places.x[i], totals[u]);
    }
    if (ACROSS)
      r.places.sums[i] += sum;
  }
  EACH_LINE(u, count) {
    if (ALONG)
      r.lines.sums[j + u - r.lines.indices.first] += totals[u];
  }
}

INLINE void sweep_panel(rectangle r, span part, long j, int count) {
  if (r.layout.step == 1 && part.end - part.first >= LANE_ELEMENTS)
    sweep_vectors(r, part, j, count);
  else
    sweep_elements(r, part, j, count);
}

/* What the lines of a panel have in common goes together, and what is left of each goes alone. In a narrow band too
 * much would be left, so whole lines go alone. */
INLINE void sweep_band(rectangle r, span lines) {
  span places = r.places.indices, common = overlap(places, places_in_all(r.layout, lines));
  bool is_ragged = common.first > places.first || common.end < places.end;
  bool together = length_of(lines) == PANEL && r.layout.step == 1 &&
                  common.end - common.first >= (is_ragged ? RAGGED : 1) * LANE_ELEMENTS;
  if (together)
    sweep_vectors(r, common, lines.first, PANEL);
  NO_UNROLL
  for (long j = lines.first; j < lines.end && (is_ragged || !together); j++) {
    span own = overlap(places, places_in(r.layout, only(j)));
    if (!together)
      sweep_panel(r, own, j, 1);
    if (together && own.first < common.first)
      sweep_elements(r, make_span(own.first, common.first), j, 1);
    if (together && common.end < own.end)
      sweep_elements(r, make_span(common.end, own.end), j, 1);
  }
}

/* Adds the terms of one diagonal in these lines. `place` is that in the first of them. The sums of a mirrored matrix's
 * places and lines may be the same, so each direction has its own loop. */
INLINE void sweep_diagonal(rectangle r, span lines, long place) {
  global const element *a = r.a + place_offset(r.layout, place, lines.first);
  long pace = r.layout.stride + r.layout.step, count = lines.end - lines.first;
  long i = place - r.places.indices.first, j = lines.first - r.lines.indices.first;
  PLAIN_LOOP
  for (long n = 0; ALONG && n < count; n++)
    r.lines.sums[j + n] = multiply_add(conjugate_if(conjugates_along(r.layout), load(a + n * pace)), r.places.x[i + n],
                                       r.lines.sums[j + n]);
  PLAIN_LOOP
  for (long n = 0; ACROSS && n < count; n++)
    r.places.sums[i + n] = multiply_add(load(a + n * pace), r.lines.x[j + n], r.places.sums[i + n]);
}

/* Lines this short cost more to start than to read. */
INLINE bool is_narrow_band(lines_layout a) { return BANDED && !PACKED && a.before + a.after < (IS_COMPLEX ? 7 : 12); }

INLINE void sweep_diagonals(rectangle r, span stored) {
  for (long j = stored.first; j < stored.end; j += LINES_AT_ONCE)
    for (long diagonal = -r.layout.before; diagonal <= r.layout.after; diagonal++) {
      span lines = overlap(make_span(j, min(j + LINES_AT_ONCE, stored.end)),
                           make_span(r.places.indices.first - diagonal, r.places.indices.end - diagonal));
      sweep_diagonal(r, lines, lines.first + diagonal);
    }
}

/* Adds the terms of one place in a whole number of vectors of dense lines. */
INLINE void sweep_place(rectangle r, span lines, long place) {
  global const element *a = r.a + place_offset(r.layout, place, lines.first);
  long i = place - r.places.indices.first, first = lines.first - r.lines.indices.first;
  lanes straight = 0, crossed = 0;
  NO_UNROLL
  for (long j = first; j < first + length_of(lines); j += LANE_ELEMENTS, a += LANE_ELEMENTS * r.layout.stride) {
    lanes v = gather_lanes(a, r.layout.stride);
    if (ALONG) {
      hold_lanes(r.lines.sums + j, multiply_add_lanes(r.places.x[i], v, held_lanes(r.lines.sums + j)));
    } else {
      straight = fma(v, held_lanes(r.lines.x + j), straight);
      crossed = fma(v, swap_parts(held_lanes(r.lines.x + j)), crossed);
    }
  }
  if (ACROSS)
    r.places.sums[i] += line_sum(straight, crossed, false);
}

INLINE void sweep(rectangle r) {
  span stored = overlap(r.lines.indices, lines_through(r.layout, r.places.indices));
  if (is_narrow_band(r.layout)) {
    sweep_diagonals(r, stored);
    return;
  }
  for (; !BANDED && length_of(r.places.indices) < LANE_ELEMENTS && length_of(stored) >= LINES_AT_ONCE;
       stored.first += LINES_AT_ONCE)
    for (long place = r.places.indices.first; place < r.places.indices.end; place++)
      sweep_place(r, make_span(stored.first, stored.first + LINES_AT_ONCE), place);
  for (long j = stored.first; j < stored.end; j += PANEL) {
    if (BANDED)
      sweep_band(r, make_span(j, min(j + PANEL, stored.end)));
    else if (j + PANEL <= stored.end)
      sweep_panel(r, r.places.indices, j, PANEL);
    else
      sweep_panel(r, r.places.indices, j, stored.end - j);
  }
}
