/* What the kernels of the rank updates share. With RANK 2 the update is followed by its transpose, or by its adjoint if
 * the matrix is Hermitian. */
#pragma once
#include "kernels/common/task_ranges.h"
#include "kernels/level2/lines.h"

#define UPDATE_PARAMETERS                                                                                              \
  global void *a_buffer, global const void *place_factors, global const void *line_factors, SCALAR(alpha),             \
      global uint *scratch, update_layout layout

typedef struct {
  long member;
  span places, lines;
} tile;

/* A triangle's strips go in pairs, a long one with a short one, so that few groups are left without a tile. */
INLINE tile own_tile(update_layout layout, global uint *scratch) {
  long group = take_task(scratch, layout.task_ranges), set = quotient(group, layout.tiles),
       member = quotient(set, layout.tile_sets);
  long strip = set - member * layout.tile_sets, index = group - set * layout.tiles;
  span lines = block_of(strip, layout.tile_lines, layout.a.count), places = places_in(layout.a, lines);
  if (BANDED && index * layout.tile_places >= places.end - places.first && 2 * strip + 1 < layout.strips) {
    index = layout.tiles - 1 - index;
    lines = block_of(layout.strips - 1 - strip, layout.tile_lines, layout.a.count);
    places = places_in(layout.a, lines);
  }
  long first = places.first + index * layout.tile_places;
  return (tile){member, make_span(first, min(first + layout.tile_places, places.end)), lines};
}

/* One member's vector, conjugated as it is read. */
typedef struct {
  global const element *start;
  long stride;
  bool conjugate;
} factors;

INLINE factors factors_of(global const element *buffer, vector_layout x, long member, bool conjugate) {
  return (factors){buffer + vector_start(x, member), x.stride, conjugate != (bool)(x.flags & LAYOUT_CONJUGATE)};
}

INLINE number factor_at(factors f, long i) { return conjugate_if(f.conjugate, load(f.start + i * f.stride)); }

/* Place i of line j gains of_places[i] * (alpha * of_lines[j]). */
typedef struct {
  number alpha;
  factors of_places, of_lines;
} term;

INLINE void find_terms(number alpha, global const element *place_factors, global const element *line_factors,
                       update_layout layout, long member, term *terms) {
  bool is_hermitian = layout.a.flags & LAYOUT_HERMITIAN;
  terms[0] = (term){alpha, factors_of(place_factors, layout.place_factors, member, false),
                    factors_of(line_factors, layout.line_factors, member, false)};
  if (RANK == 2)
    terms[RANK - 1] =
        (term){conjugate_if(is_hermitian, alpha), factors_of(line_factors, layout.line_factors, member, is_hermitian),
               factors_of(place_factors, layout.place_factors, member, is_hermitian)};
}

#define FIND_TERMS(member, terms)                                                                                      \
  find_terms(SCALAR_VALUE(alpha, member), place_factors, line_factors, layout, member, terms)

INLINE number line_factor(term t, long j) { return scale(t.alpha, factor_at(t.of_lines, j)); }

INLINE bool is_real_at(lines_layout a, long i, long j) { return IS_COMPLEX && a.flags & LAYOUT_HERMITIAN && i == j; }
