/* A rank update on a GPU. A work-item takes PLACES places of IN_FLIGHT lines at a time. Several places lie a warp
 * apart, which needs lines whose places are adjacent. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DBANDED=1 -DPACKED=1 -DRANK=2 -DGROUP_SIZE=64 -DPLACES=2 -DIN_FLIGHT=4
#include "kernels/level2/rank_update.h"

#define WARP 32

/* Takes the work-item's places from i of the lines j, j + pace and so on. A whole tile needs no masks. */
INLINE void update_tile(global element *a, lines_layout layout, tile t, const term *terms, long i, long j, int pace,
                        const bool is_whole) {
  element old[IN_FLIGHT][PLACES];
  number of_places[PLACES][RANK], of_lines[IN_FLIGHT][RANK];
  bool is_stored[IN_FLIGHT][PLACES];
  global element *starts[IN_FLIGHT];
  UNROLL
  for (int u = 0; u < IN_FLIGHT; u++) {
    long line = j + u * pace;
    span own = overlap(t.places, places_in(layout, only(line)));
    starts[u] = a + place_offset(layout, i, line);
    UNROLL
    for (int e = 0; e < PLACES; e++) {
      is_stored[u][e] = is_whole || (line < t.lines.end && holds(own, i + e * WARP));
      old[u][e] = is_stored[u][e] ? starts[u][e * WARP] : (element)0;
    }
  }
  UNROLL
  for (int r = 0; r < RANK; r++) {
    UNROLL
    for (int e = 0; e < PLACES; e++)
      of_places[e][r] = factor_at(terms[r].of_places, is_whole ? i + e * WARP : min(i + e * WARP, t.places.end - 1));
    UNROLL
    for (int u = 0; u < IN_FLIGHT; u++)
      of_lines[u][r] = line_factor(terms[r], is_whole ? j + u * pace : min(j + u * pace, t.lines.end - 1));
  }
  UNROLL
  for (int k = 0; k < IN_FLIGHT * PLACES; k++) {
    int u = k / PLACES, e = k % PLACES;
    number sum = from_element(old[u][e]);
    UNROLL
    for (int r = 0; r < RANK; r++)
      sum = multiply_add(of_lines[u][r], of_places[e][r], sum);
    if (!is_whole && is_real_at(layout, i + e * WARP, j + u * pace))
      sum = make_number(real_part(sum), 0);
    if (is_stored[u][e])
      store(starts[u] + e * WARP, sum);
  }
}

kernel STREAMING_GROUP_OF(GROUP_SIZE) void KERNEL(UPDATE_PARAMETERS) {
  tile t = own_tile(layout, scratch);
  term terms[RANK];
  FIND_TERMS(t.member, terms);
  if (is_empty(t.places) || is_zero(terms[0].alpha))
    return;
  int id = get_local_id(0), adjacent = (int)layout.tile_places / PLACES, log_adjacent = 31 - clz(adjacent);
  int lane = id & (adjacent - 1), teams = GROUP_SIZE >> log_adjacent;
  long i = t.places.first + lane / WARP * WARP * PLACES + lane % WARP, j = t.lines.first + (id >> log_adjacent);
  global element *a = (global element *)a_buffer + lines_start(layout.a, t.member);
  bool is_whole =
      t.places.end - t.places.first == layout.tile_places && t.lines.end - t.lines.first == layout.tile_lines;
  if (is_whole && (!BANDED || is_empty(overlap(t.places, t.lines))))
    update_tile(a, layout.a, t, terms, i, j, teams, true);
  else
    update_tile(a, layout.a, t, terms, i, j, teams, false);
}
