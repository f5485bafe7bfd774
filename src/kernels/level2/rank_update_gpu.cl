/* A rank update on a GPU. A work-item keeps to one place of its tile, and takes IN_FLIGHT lines at a time. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DBANDED=1 -DPACKED=1 -DRANK=2 -DGROUP_SIZE=64 -DIN_FLIGHT=8
#include "level2/rank_update.h"

kernel GROUP_OF(GROUP_SIZE) void KERNEL(UPDATE_PARAMETERS) {
  tile t = own_tile(layout);
  int log_abreast = 31 - clz((int)layout.tile_places), teams = GROUP_SIZE >> log_abreast;
  long i = t.places.first + (get_local_id(0) & (layout.tile_places - 1));
  long j = t.lines.first + (get_local_id(0) >> log_abreast);
  term terms[RANK];
  FIND_TERMS(t.member, terms);
  if (i >= t.places.end || is_zero(terms[0].alpha))
    return;

  /* From here on, lines are counted from j. */
  span own = overlap(t.lines, lines_through(layout.a, only(i)));
  int first = max(own.first - j, 0L), end = max(own.end - j, 0L);
  number place_factor[RANK];
  UNROLL
  for (int r = 0; r < RANK; r++)
    place_factor[r] = factor_at(terms[r].of_places, i);
  a += lines_start(layout.a, t.member);
  NO_UNROLL
  for (int line = 0; line < end; line += IN_FLIGHT * teams) {
    element old[IN_FLIGHT], of_line[IN_FLIGHT][RANK];
    UNROLL
    for (int u = 0; u < IN_FLIGHT; u++) {
      int k = line + u * teams;
      bool wanted = k >= first && k < end;
      old[u] = wanted ? a[place_offset(layout.a, i, j + k)] : (element)0;
      UNROLL
      for (int r = 0; r < RANK; r++)
        of_line[u][r] = wanted ? terms[r].of_lines.start[(j + k) * terms[r].of_lines.stride] : (element)0;
    }
    UNROLL
    for (int u = 0; u < IN_FLIGHT; u++) {
      int k = line + u * teams;
      number sum = from_element(old[u]);
      UNROLL
      for (int r = 0; r < RANK; r++)
        sum =
            multiply_add(scale(terms[r].alpha, conjugate_if(terms[r].of_lines.conjugate, from_element(of_line[u][r]))),
                         place_factor[r], sum);
      if (k >= first && k < end)
        store(a + place_offset(layout.a, i, j + k),
              is_real_at(layout.a, i, j + k) ? make_number(real_part(sum), 0) : sum);
    }
  }
}
