/* A CPU's inner loops for lines that are too short to run along. */
#pragma once
#include "kernels/level2/rectangle.h"

/* Short lines are read several times over, so they are taken in sets that stay in the L1 cache. */
#define LINES_AT_ONCE 128

/* Adds the terms of one diagonal in these lines. `place` is that in the first of them. The sums of a mirrored matrix's
 * places and lines may be the same, so each direction has its own loop. */
INLINE void sweep_diagonal(rectangle r, span lines, long place) {
  global const element *a = r.a + place_offset(r.layout, place, lines.first);
  long pace = r.layout.stride + r.layout.step, count = length_of(lines);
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
      span lines = overlap(span_from(j, LINES_AT_ONCE, stored.end),
                           make_span(r.places.indices.first - diagonal, r.places.indices.end - diagonal));
      sweep_diagonal(r, lines, lines.first + diagonal);
    }
}

/* Adds the terms of one place in a whole number of vectors of dense lines. */
INLINE void sweep_place(rectangle r, span lines, long place) {
  global const element *a = r.a + place_offset(r.layout, place, lines.first);
  long i = place - r.places.indices.first, first = lines.first - r.lines.indices.first;
  vec straight = 0, crossed = 0;
  NO_UNROLL
  for (long j = first; j < first + length_of(lines); j += VECTOR_ELEMENTS, a += VECTOR_ELEMENTS * r.layout.stride) {
    vec v = gather_vector(a, r.layout.stride);
    if (ALONG) {
      // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): a chunk of x is filled for each of its indices
      vec sums = multiply_add_vector(r.places.x[i], v, load_private_vector(r.lines.sums + j));
      store_private_vector(r.lines.sums + j, sums);
    } else {
      straight = fma(v, load_private_vector(r.lines.x + j), straight);
      crossed = fma(v, swap_parts(load_private_vector(r.lines.x + j)), crossed);
    }
  }
  if (ACROSS)
    r.places.sums[i] += line_sum(straight, crossed, false);
}
