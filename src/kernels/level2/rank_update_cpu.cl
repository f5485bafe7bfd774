/* A rank update on a CPU. A lone work-item holds the factors of a chunk of places, and takes a line at a time. */
// lint-options: -DIS_CPU=1 -DTYPE=5 -DOUTPUT_TYPE=5 -DBANDED=1 -DPACKED=1 -DRANK=2 -DLANES=8 -DCHUNK=64
#include "level2/rank_update.h"
#include "level2/stretch.h"

INLINE void update_line(global element *a, long step, int length, const private number *first_held,
                        const private number *second_held, number first, number second) {
  int i = 0;
#pragma unroll 2
  for (; step == 1 && i + LANE_ELEMENTS <= length; i += LANE_ELEMENTS) {
    lanes sum = multiply_add_lanes(first, held_lanes(first_held + i), load_lanes(a + i));
    store_lanes(a + i, RANK == 2 ? multiply_add_lanes(second, held_lanes(second_held + i), sum) : sum);
  }
  NO_UNROLL
  for (; i < length; i++) {
    number sum = multiply_add(first, first_held[i], load(a + i * step));
    store(a + i * step, RANK == 2 ? multiply_add(second, second_held[i], sum) : sum);
  }
}

kernel GROUP_OF(1) void KERNEL(UPDATE_PARAMETERS) {
  STRETCH(held[RANK]);
  tile t = own_tile(layout);
  term terms[RANK];
  FIND_TERMS(t.member, terms);
  if (is_zero(terms[0].alpha))
    return;
  a += lines_start(layout.a, t.member);
  for (long first = t.places.first; first < t.places.end; first += CHUNK) {
    span chunk = make_span(first, min(first + CHUNK, t.places.end));
    span lines = overlap(t.lines, lines_through(layout.a, chunk));
    UNROLL
    for (int r = 0; r < RANK; r++)
      fill_stretch(held[r], terms[r].of_places.start, terms[r].of_places.stride, terms[r].of_places.conjugate, chunk);
    for (long j = lines.first; j < lines.end; j++) {
      span own = overlap(chunk, places_in(layout.a, only(j)));
      update_line(a + place_offset(layout.a, own.first, j), layout.a.step, length_of(own),
                  held[0] + (own.first - first), held[RANK - 1] + (own.first - first), line_factor(terms[0], j),
                  line_factor(terms[RANK - 1], j));
      if (is_real_at(layout.a, j, j) && holds(own, j))
        ((global real *)(a + place_offset(layout.a, j, j)))[1] = 0;
    }
  }
}
