/* The reduce family: routines that boil each vector of a batch down to one result, in an order that never varies.
 *
 * A work-item adds a block of elements to a tally, which works lane by lane, and turns that into a partial result.
 * Partials merge within the work-item, then within its team, and then across the pieces of the vector. The work-group
 * that finishes last does that, or a second launch on a device without a fence.
 *
 * With BRIEF, a GPU's whole group takes each vector in one round of loads. What counts then is the time to step through
 * the kernel, most of which folds away.
 *
 * sums.h and search.cl define, before they include this file:
 *
 *   INPUTS, CHAINS, BLOCK_STEPS   the vectors read, a CPU's independent tallies, and the most steps that one takes
 *   PADDING                       an element that changes no result when it comes last
 *   tally, new_tally(), add()     `position` counts elements from the start of the block
 *   partial, no_partial(), partial_of(), merge(), finish() */
#pragma once
#include "kernels/common/fence.h"
#include "kernels/gemm/nvidia/ptx/warp.h"
#include "kernels/level1/walk.h"

#define MOST_IN_FLIGHT 8

INLINE tally add_read(tally t, cursor x, cursor y, vec of_x, vec of_y, int position) {
  return add(t, conjugate_vector_if(x.conjugate, of_x), conjugate_vector_if(y.conjugate, of_y), position);
}

/* Enough independent chains of arithmetic to hide its latency. Returns where they stopped. */
INLINE long scan_in_chains(partial *total, cursor x, cursor y, long first, long end, bool wide) {
  int step = wide ? VECTOR_ELEMENTS : 1;
  int length = (int)min(end - first, (long)CHAINS * BLOCK_STEPS * step) / (CHAINS * step) * (CHAINS * step);
  tally chains[CHAINS];
  UNROLL
  for (int c = 0; c < CHAINS; c++)
    chains[c] = new_tally();
  NO_UNROLL
  for (long base = 0; base < length; base += CHAINS * step) {
    UNROLL
    for (int c = 0; c < CHAINS; c++) {
      long position = base + c * step;
      vec of_y = INPUTS > 1 ? read_input(y, first + position, wide) : 0;
      chains[c] = add_read(chains[c], x, y, read_input(x, first + position, wide), of_y, position);
    }
  }
  UNROLL
  for (int c = 0; c < CHAINS; c++)
    *total = merge(*total, partial_of(chains[c], first, wide));
  return first + length;
}

/* One block, with the loads of several steps issued together. A GPU's compiler would wait for each one that was loaded
 * or used under a condition, so steps beyond the end are padded. Returns where it stopped. */
INLINE long scan_block(partial *total, cursor x, cursor y, long first, long end, int step, bool wide) {
  int count = wide ? VECTORS_IN_FLIGHT : ELEMENTS_IN_FLIGHT;
  int length = min(end - first, (long)(BRIEF ? count : BLOCK_STEPS) * step);
  tally t = new_tally();
  NO_UNROLL
  for (int base = 0; base < length; base += count * step) {
    vec of_x[ELEMENTS_IN_FLIGHT], of_y[ELEMENTS_IN_FLIGHT];
    UNROLL
    for (int d = 0; d < ELEMENTS_IN_FLIGHT; d++) {
      long i = first + (base + d * step < length ? base + d * step : base);
      of_x[d] = d < count ? read_input(x, i, wide) : 0;
      of_y[d] = d < count && INPUTS > 1 ? read_input(y, i, wide) : 0;
    }
    UNROLL
    for (int d = 0; d < ELEMENTS_IN_FLIGHT; d++) {
      vec in_x = base + d * step < length ? of_x[d] : PADDING, in_y = base + d * step < length ? of_y[d] : PADDING;
      t = d < count ? add_read(t, x, y, in_x, in_y, base + d * step) : t;
    }
  }
  *total = merge(*total, partial_of(t, first, wide));
  return first + length;
}

INLINE void scan_body(partial *total, cursor x, cursor y, piece_bounds b, post p, bool wide) {
  int width = wide ? VECTOR_ELEMENTS : 1;
  long first = b.body + p.rank * width;
  while (IS_CPU && b.tail - first >= 8 * CHAINS * width)
    first = scan_in_chains(total, x, y, first, b.tail, wide);
  while (first < b.tail)
    first = scan_block(total, x, y, first, b.tail, p.team * width, wide);
}

INLINE partial scan_piece(cursor x, cursor y, division d, post p) {
  partial total = no_partial();
  if (BRIEF) {
    scan_block(&total, x, y, p.rank, d.length, p.team, false);
    return total;
  }
  int head = head_of(x, d);
  bool is_contiguous = loads_in_vectors(x, head) && (INPUTS < 2 || y.stride == 1), in_vectors = IS_CPU || is_contiguous;
  piece_bounds b = bounds_of(d, p.piece, head, in_vectors);
  NO_UNROLL
  for (int n = p.rank; n < edge_count(b); n += p.team) {
    long i = edge_element(b, n);
    tally t = add_read(new_tally(), x, y, read_input(x, i, false), INPUTS > 1 ? read_input(y, i, false) : 0, 0);
    total = merge(total, partial_of(t, i, false));
  }
  if (is_contiguous && (INPUTS < 2 || loads_in_vectors(y, head)))
    scan_body(&total, x, y, b, p, true);
  else if (in_vectors)
    scan_body(&total, IS_CPU ? out_of_step(x) : x, out_of_step(y), b, p, true);
  else
    scan_body(&total, x, y, b, p, false);
  return total;
}

typedef union {
  partial whole;
  ulong words[sizeof(partial) / sizeof(ulong)];
} partial_words;

#if NVIDIA_SM >= 80
/* Within each run of `width` lanes of a warp. */
INLINE partial merge_lanes(partial own, int width) {
  UNROLL
  for (int distance = WARP_SIZE / 2; distance > 0; distance /= 2) {
    if (distance >= width)
      continue;
    partial_words other = {own};
    UNROLL
    for (size_t w = 0; w < sizeof other / sizeof(ulong); w++)
      other.words[w] = long_from_lane(other.words[w], lane_id() ^ distance);
    own = merge(own, other.whole);
  }
  return own;
}
#endif

/* Leaves the team's result with its work-item of rank 0. */
INLINE partial merge_team(partial own, post p, local partial *shared) {
  int item = get_local_id(0);
#if NVIDIA_SM >= 80
  own = merge_lanes(own, p.team);
  int warps = p.team / WARP_SIZE;
  if (warps > 1) {
    if (lane_id() == 0)
      shared[item / WARP_SIZE] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    own = merge_lanes(shared[(item - p.rank) / WARP_SIZE + (item & (warps - 1))], warps);
  }
#elif !IS_CPU
  shared[item] = own;
  for (int half_team = p.team / 2; half_team > 0; half_team /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (p.rank < half_team)
      shared[item] = own = merge(own, shared[item + half_team]);
  }
#endif
  return own;
}

INLINE partial merge_pieces(volatile global const partial_words *partials, int pieces, post p) {
  partial total = no_partial();
  for (int piece = p.rank; piece < pieces; piece += p.team) {
    partial_words copy;
    UNROLL
    for (size_t w = 0; w < sizeof copy / sizeof(ulong); w++)
      copy.words[w] = partials[piece].words[w];
    total = merge(total, copy.whole);
  }
  return total;
}

kernel GROUP_OF(GROUP_SIZE) void KERNEL(global void *x, global void *y, global void *result, global char *scratch,
                                        SCALAR(alpha), reduce_layout layout) {
  local partial shared[GROUP_SIZE];
#if HAS_FENCE
  local int verdict;
#endif
  division d = layout.division;
  if (BRIEF)
    d = (division){d.members, d.length, .pieces = 1, .members_per_group = 1, .team_log2 = 31 - clz(GROUP_SIZE)};
  bool only_merges = !BRIEF && !HAS_FENCE && layout.only_merges;
  post p = post_of(d, only_merges ? 1 : d.pieces, scratch);
  long member = p.first_member;
  global partial_words *partials = (global partial_words *)(scratch + layout.partials_offset) + member * d.pieces;
  do {
    bool is_real = BRIEF || member < p.end_member, is_whole = only_merges || d.pieces == 1;
    partial total = no_partial();
    if (is_real && only_merges)
      total = merge_pieces(partials, d.pieces, p);
    else if (is_real)
      total = scan_piece(cursor_of(x, layout.x, member), cursor_of(y, layout.y, member), d, p);
    total = merge_team(total, p, shared);
    if (!is_whole && is_real && p.rank == 0)
      partials[p.piece].whole = total;
#if HAS_FENCE
    if (!is_whole && arrives_last((global uint *)scratch + p.block, d.pieces, &verdict)) {
      total = merge_team(merge_pieces(partials, is_real ? d.pieces : 0, p), p, shared);
      is_whole = true;
    }
#endif
    if (is_whole && is_real && p.rank == 0)
      finish(total, SCALAR_VALUE(alpha, member), result, vector_start(layout.result, member));
  } while (IS_CPU && ++member < p.end_member);
}
