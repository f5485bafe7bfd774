/* The inner loops of products and solves on a CPU: one pass over a rectangle of a matrix, PANEL lines at a time. */
#pragma once
#include "kernels/level2/short_lines.h"

/* Lines of a band start and end at different places. A panel is taken together only if its lines have this many
 * vectors in common, since the rest then goes an element at a time. */
#define LEAST_COMMON_VECTORS 24

INLINE vec without_first(vec v, int numbers) {
  vec_parts indices;
  UNROLL
  for (int lane = 0; lane < VECTOR_WIDTH; lane++)
    indices.reals[lane] = lane;
  return indices.whole < (vec)(numbers * PARTS) ? (vec)0 : v;
}

/* Up to PANEL lines that are taken together, from one place on. */
typedef struct {
  int count;
  long ahead;
  global const element *starts[PANEL];
  number factors[PANEL];
  vec straight[PANEL], crossed[PANEL];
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
INLINE vec sweep_vector(panel *p, const private number *x, const private number *sums, long i, int repeated) {
  vec own_x = ALONG ? without_first(load_private_vector(x + i), repeated) : 0;
  vec by_real = ACROSS ? load_private_vector(sums + i) : 0, by_imaginary = 0;
  EACH_LINE(u, p->count) {
    vec v = load_vector(p->starts[u] + i);
    /* A line that goes alone is too short for the processor to fetch ahead by itself. */
    if (FETCHES_AHEAD || (BANDED && p->count == 1))
      PREFETCH(p->starts[u] + i + p->ahead);
    if (ACROSS) {
      by_real = fma(v, (vec)real_part(p->factors[u]), by_real);
      by_imaginary = fma(v, (vec)imaginary_part(p->factors[u]), by_imaginary);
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
  long place = part.first - r.places.indices.first, last = part.end - part.first - VECTOR_ELEMENTS;
  const private number *x = r.places.x + place;
private
  number *sums = r.places.sums + place;
  panel p;
  start_panel(&p, r, part.first, j, count);
  vec last_sums = sweep_vector(&p, x, sums, last, -last & (VECTOR_ELEMENTS - 1));
  NO_UNROLL
  for (long i = 0; i < last; i += VECTOR_ELEMENTS) {
    vec new_sums = sweep_vector(&p, x, sums, i, 0);
    if (ACROSS)
      store_private_vector(sums + i, new_sums);
  }
  if (ACROSS)
    store_private_vector(sums + last, last_sums);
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
  if (r.layout.step == 1 && part.end - part.first >= VECTOR_ELEMENTS)
    sweep_vectors(r, part, j, count);
  else
    sweep_elements(r, part, j, count);
}

/* Adds to the sums of places that only some of these lines store. Each sum is stored once. */
INLINE void sweep_corner(rectangle r, span places, span lines) {
  PLAIN_LOOP
  for (long i = places.first; i < places.end; i++) {
    span own = overlap(lines, lines_through(r.layout, only(i)));
    number sum = r.places.sums[i - r.places.indices.first];
    PLAIN_LOOP
    for (long j = own.first; j < own.end; j++)
      sum = multiply_add(load(r.a + place_offset(r.layout, i, j)), r.lines.x[j - r.lines.indices.first], sum);
    r.places.sums[i - r.places.indices.first] = sum;
  }
}

/* What the lines of a panel have in common goes together, and the corners that are left go by elements. Where too much
 * would be left, whole lines go alone. That is slow across lines that start alike and end apart, as in a solve, since
 * each line's loads of the sums then straddle the last one's stores. */
INLINE void sweep_band(rectangle r, span lines) {
  span all = overlap(r.places.indices, places_in(r.layout, lines)),
       common = overlap(all, places_in_all(r.layout, lines));
  int corners = (all.first < common.first) + (common.end < all.end);
  bool together = length_of(lines) == PANEL && r.layout.step == 1 &&
                  length_of(common) >= (corners > (ALONG ? 0 : 1) ? LEAST_COMMON_VECTORS : 1) * VECTOR_ELEMENTS;
  if (together)
    sweep_vectors(r, common, lines.first, PANEL);
  if (together && !ALONG) {
    sweep_corner(r, make_span(all.first, common.first), lines);
    sweep_corner(r, make_span(common.end, all.end), lines);
    return;
  }
  NO_UNROLL
  for (long j = lines.first; j < lines.end && (corners > 0 || !together); j++) {
    span own = overlap(all, places_in(r.layout, only(j)));
    if (!together)
      sweep_panel(r, own, j, 1);
    if (together && own.first < common.first)
      sweep_elements(r, make_span(own.first, common.first), j, 1);
    if (together && common.end < own.end)
      sweep_elements(r, make_span(common.end, own.end), j, 1);
  }
}

INLINE void sweep(rectangle r) {
  span stored = overlap(r.lines.indices, lines_through(r.layout, r.places.indices));
  if (is_narrow_band(r.layout)) {
    sweep_diagonals(r, stored);
    return;
  }
  for (; !BANDED && length_of(r.places.indices) < VECTOR_ELEMENTS && length_of(stored) >= LINES_AT_ONCE;
       stored.first += LINES_AT_ONCE)
    for (long place = r.places.indices.first; place < r.places.indices.end; place++)
      sweep_place(r, make_span(stored.first, stored.first + LINES_AT_ONCE), place);
  for (long j = stored.first; j < stored.end; j += PANEL) {
    if (BANDED)
      sweep_band(r, span_from(j, PANEL, stored.end));
    else if (j + PANEL <= stored.end)
      sweep_panel(r, r.places.indices, j, PANEL);
    else
      sweep_panel(r, r.places.indices, j, stored.end - j);
  }
}
