/* A symmetric or Hermitian product on a GPU that reads the stored triangle once. A group takes a square tile, which has
 * terms for the outputs of its places and for those of its lines, and leaves both sets of sums in slots. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DACROSS=1 -DALONG=1 -DBANDED=1 -DPACKED=1 -DTILE=128 -DIN_FLIGHT=16
#include "kernels/level2/matrix_vector.h"

#define ADJACENT 32
#define TEAMS 8
#define PLACES (TILE / ADJACENT)   /* of each line, for one work-item */
#define LINES (IN_FLIGHT / PLACES) /* at a time */

/* A work-item's share of a tile. The sums of its places stay in registers, and its share of each line's sum goes to
 * local memory. A whole tile, unlike one at an edge of the triangle, needs no masks. */
INLINE void sum_tile(operands p, span places, span lines, const bool is_whole, number *place_sums,
                     local number (*line_shares)[ADJACENT + 1]) {
  int lane = get_local_id(0) % ADJACENT, team = get_local_id(0) / ADJACENT;
  bool is_hermitian = p.lines.flags & LAYOUT_HERMITIAN;
  long i = places.first + lane;
  number place_x[PLACES];
  UNROLL
  for (int e = 0; e < PLACES; e++)
    place_x[e] = conjugate_if(is_hermitian, load_x(p, min(i + e * ADJACENT, places.end - 1)));
  NO_UNROLL
  for (int line = team * LINES; line < TILE; line += TEAMS * LINES) {
    element elements[LINES][PLACES], line_x[LINES];
    uint stored = 0;
    UNROLL
    for (int u = 0; u < LINES; u++) {
      long j = is_whole ? lines.first + line + u : min(lines.first + line + u, lines.end - 1);
      span own = overlap(places, places_in(p.lines, only(j)));
      int first = clamp(own.first - i, 0L, (long)TILE), end = clamp(own.end - i, 0L, (long)TILE);
      global const element *a = p.a + place_offset(p.lines, i, j), *x = p.x + j * p.x_stride;
      line_x[u] = *x;
      /* x stands in for what is not stored, since loads under many conditions are not issued together. */
      UNROLL
      for (int e = 0; e < PLACES; e++) {
        bool is_stored =
            is_whole || (lines.first + line + u < lines.end && e * ADJACENT >= first && e * ADJACENT < end);
        elements[u][e] = *(is_stored ? a + e * ADJACENT : x);
        stored |= (uint)is_stored << (u * PLACES + e);
      }
    }
    UNROLL
    for (int u = 0; u < LINES; u++) {
      number x = conjugate_if(p.conjugates_x, from_element(line_x[u])), share = 0;
      UNROLL
      for (int e = 0; e < PLACES; e++) {
        number v = from_element(elements[u][e]);
        bool is_stored = stored >> (u * PLACES + e) & 1;
        place_sums[e] = is_stored ? multiply_add(v, x, place_sums[e]) : place_sums[e];
        share = is_stored ? multiply_add(v, place_x[e], share) : share;
      }
      line_shares[line + u][lane] = conjugate_if(is_hermitian, share);
    }
  }
}

INLINE number add_up(const local number *shares, const int count) {
  number sum = 0;
  UNROLL
  for (int i = 0; i < ADJACENT; i++)
    sum += i < count ? shares[i] : (number)0;
  return sum;
}

kernel STREAMING_GROUP_OF(ADJACENT *TEAMS) void KERNEL(MATRIX_VECTOR_PARAMETERS) {
  local number
      shares[TILE][ADJACENT + 1]; /* of lines and then of places, to leave the cache room for loads in flight */
  product_plan plan = layout.plan;
  task t = own_task(plan, scratch);
  /* The long strips come last, so that the launch does not end on the slow tiles of the diagonal. */
  bool is_lower = layout.a.before < 0;
  long line_strip = is_lower ? plan.splits - 1 - t.split : t.split,
       place_strip = is_lower ? line_strip + t.block : line_strip - t.block;
  if (place_strip < 0 || place_strip >= plan.splits)
    return;
  operands p = OPERANDS(t.member);
  span places = block_of(place_strip, TILE, p.outputs), lines = block_of(line_strip, TILE, p.outputs);
  int id = get_local_id(0);
  bool reads = !is_zero(p.alpha);
  number place_sums[PLACES] = {0};
  span common = overlap(places, places_in_all(p.lines, lines));
  if (reads && common.end - common.first == TILE && lines.end - lines.first == TILE)
    sum_tile(p, places, lines, true, place_sums, shares);
  else if (reads)
    sum_tile(p, places, lines, false, place_sums, shares);
  barrier(CLK_LOCAL_MEM_FENCE);
  number line_sum = reads && id < TILE ? add_up(shares[id], ADJACENT) : (number)0;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL
  for (int e = 0; e < PLACES; e++)
    shares[id % ADJACENT + e * ADJACENT][id / ADJACENT] = place_sums[e];
  barrier(CLK_LOCAL_MEM_FENCE);

  if (id < TILE) {
    number place_sum = add_up(shares[id], TEAMS);
    /* On the diagonal the two sets of outputs are one. */
    if (t.block == 0 && reads && lines.first + id < lines.end)
      line_sum += place_sum + diagonal_term(p, lines.first + id);
    if (lines.first + id < lines.end)
      *slot_of(p, slot_between(plan, line_strip, place_strip), lines.first + id) = line_sum;
    if (t.block > 0 && places.first + id < places.end)
      *slot_of(p, slot_between(plan, place_strip, line_strip), places.first + id) = place_sum;
  }
  rejoin();
}
