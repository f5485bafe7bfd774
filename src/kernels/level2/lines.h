/* The loader that all of level 2 shares: where the stored elements of a lines_layout are. A program defines
 *
 *   BANDED   unless every place of every line is stored
 *   PACKED   if the lines have a curve
 *
 * and, if it multiplies, one or both of
 *
 *   ACROSS   each place has a sum, which runs across the lines
 *   ALONG    each line has a sum, which runs along it
 *
 * A symmetric or Hermitian product has both, for the stored triangle and its mirror image. */
#pragma once
#include "kernels/common/quotient.h"
#include "kernels/common/span.h"
#include "kernels/common/views.h"
#include "kernels/level2/layouts.h"

#ifndef ACROSS
#define ACROSS 0
#define ALONG 0
#endif
#define MIRRORED (ACROSS && ALONG)

/* The places that any of these lines store, and the lines that store any of these places. */
INLINE span places_in(lines_layout a, span lines) {
  span all = make_span(0, a.length);
  return BANDED ? overlap(all, make_span(lines.first - a.before, lines.end + a.after)) : all;
}

INLINE span lines_through(lines_layout a, span places) {
  span all = make_span(0, a.count);
  return BANDED ? overlap(all, make_span(places.first - a.after, places.end + a.before)) : all;
}

/* The places that all of these lines store. */
INLINE span places_in_all(lines_layout a, span lines) {
  return places_in(a, make_span(lines.end - 1, lines.first + 1));
}

INLINE span only(long i) { return make_span(i, i + 1); }

/* The offset of a batch member, and from there that of place i of line j. */
INLINE long lines_start(lines_layout a, long member) { return a.offset + batch_offset(a.batch, member); }

INLINE long place_offset(lines_layout a, long i, long j) {
  return i * a.step + j * a.stride + (PACKED ? a.curve * (j * (j + 1) >> 1) : 0);
}

/* From a place of line j to the same place, this many lines on. */
INLINE long distance_to_line(lines_layout a, long j, long lines) {
  return place_offset(a, 0, j + lines) - place_offset(a, 0, j);
}

/* Element (i, i) as the structure defines it, before any conjugation. */
INLINE number diagonal_element(global const element *elements, lines_layout a, long i) {
  if (a.flags & LAYOUT_UNIT_DIAGONAL)
    return make_number(1, 0);
  number stored = load(elements + place_offset(a, i, i));
  return a.flags & LAYOUT_HERMITIAN ? make_number(real_part(stored), 0) : stored;
}

/* The indices into x that these outputs of a product need. */
INLINE span terms_of(lines_layout a, span outputs) {
  if (MIRRORED)
    return overlap(make_span(0, a.length),
                   make_span(outputs.first - max(a.before, a.after), outputs.end + max(a.before, a.after)));
  return ACROSS ? lines_through(a, outputs) : places_in(a, outputs);
}

/* The blocks of a triangle grow from one end to the other. Taken from both ends by turns, any consecutive turns get
 * about the same work. */
INLINE long from_both_ends(long turn, long blocks) { return turn & 1 ? blocks - 1 - (turn >> 1) : turn >> 1; }

/* Ends a kernel whose barriers only some groups reach. Without it, PoCL sends every work-item the way of the first at
 * the branches that follow the last barrier. */
INLINE void rejoin(void) { barrier(CLK_LOCAL_MEM_FENCE); }
