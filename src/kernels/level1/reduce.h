/* The reduce family: routines that give one result for each vector of a batch, in an order that never varies.
 *
 * A work-item adds a block of elements to an accumulator, each component of a vec apart, and turns that into a partial
 * result. Partials merge within the work-item, then within its team, and then across the chunks of the vector. The
 * work-group that finishes last does that, or a second launch on a device without a fence.
 *
 * IS_SHORT is for vectors that a GPU's group takes in one round of loads. Their time is that of stepping through the
 * kernel's code, so the option removes most of it.
 *
 * sums.h and search.cl define, before they include this file:
 *
 *   INPUTS           how many vectors are read
 *   CHAINS           how many independent accumulators a CPU keeps
 *   BLOCK_STEPS      the most additions to one accumulator
 *   PADDING          an element that changes no result when it comes last
 *   vec_accumulator  with new_accumulator() and add(), whose `position` counts elements from the start of the block
 *   partial          with no_partial(), partial_of(), merge() and store_result() */
#pragma once
#include "kernels/common/fence.h"
#include "kernels/common/warp.h"
#include "kernels/level1/walk.h"

#define MOST_IN_FLIGHT 8

INLINE vec_accumulator add_read(vec_accumulator t, cursor x, cursor y, vec of_x, vec of_y, int position) {
  return add(t, conjugate_vector_if(x.conjugate, of_x), conjugate_vector_if(y.conjugate, of_y), position);
}

/* Scans a block with several accumulators, so that no addition waits for the one before. Returns where it stopped. */
INLINE long scan_in_chains(partial *total, cursor x, cursor y, long first, long end, bool as_vector) {
  int step = as_vector ? VECTOR_ELEMENTS : 1;
  int length = (int)min(end - first, (long)CHAINS * BLOCK_STEPS * step) / (CHAINS * step) * (CHAINS * step);
  vec_accumulator chains[CHAINS];
  UNROLL
  for (int c = 0; c < CHAINS; c++)
    chains[c] = new_accumulator();
  NO_UNROLL
  for (long base = 0; base < length; base += CHAINS * step) {
    UNROLL
    for (int c = 0; c < CHAINS; c++) {
      long position = base + c * step;
      vec of_y = INPUTS > 1 ? read_input(y, first + position, as_vector) : 0;
      chains[c] = add_read(chains[c], x, y, read_input(x, first + position, as_vector), of_y, position);
    }
  }
  UNROLL
  for (int c = 0; c < CHAINS; c++)
    *total = merge(*total, partial_of(chains[c], first, as_vector));
  return first + length;
}

/* One block, with the loads of several steps issued together. A GPU's compiler would wait for each one that was loaded
 * or used under a condition, so steps beyond the end are padded. Returns where it stopped. */
INLINE long scan_block(partial *total, cursor x, cursor y, long first, long end, int step, bool as_vector) {
  int count = as_vector ? VECTORS_IN_FLIGHT : ELEMENTS_IN_FLIGHT;
  int length = min(end - first, (long)(IS_SHORT ? count : BLOCK_STEPS) * step);
  vec_accumulator t = new_accumulator();
  NO_UNROLL
  for (int base = 0; base < length; base += count * step) {
    vec of_x[ELEMENTS_IN_FLIGHT], of_y[ELEMENTS_IN_FLIGHT];
    UNROLL
    for (int d = 0; d < ELEMENTS_IN_FLIGHT; d++) {
      long i = first + (base + d * step < length ? base + d * step : base);
      of_x[d] = d < count ? read_input(x, i, as_vector) : 0;
      of_y[d] = d < count && INPUTS > 1 ? read_input(y, i, as_vector) : 0;
    }
    UNROLL
    for (int d = 0; d < ELEMENTS_IN_FLIGHT; d++) {
      vec in_x = base + d * step < length ? of_x[d] : PADDING, in_y = base + d * step < length ? of_y[d] : PADDING;
      t = d < count ? add_read(t, x, y, in_x, in_y, base + d * step) : t;
    }
  }
  *total = merge(*total, partial_of(t, first, as_vector));
  return first + length;
}

INLINE void scan_body(partial *total, cursor x, cursor y, chunk_bounds b, assignment p, bool as_vector) {
  int width = as_vector ? VECTOR_ELEMENTS : 1;
  long first = b.body + p.rank * width;
  while (IS_CPU && b.tail - first >= 8 * CHAINS * width)
    first = scan_in_chains(total, x, y, first, b.tail, as_vector);
  while (first < b.tail)
    first = scan_block(total, x, y, first, b.tail, p.team * width, as_vector);
}

INLINE partial scan_chunk(cursor x, cursor y, partition d, assignment p) {
  partial total = no_partial();
  if (IS_SHORT) {
    scan_block(&total, x, y, p.rank, d.length, p.team, false);
    return total;
  }
  int head = head_of(x, d);
  bool is_contiguous = loads_in_vectors(x, head) && (INPUTS < 2 || y.stride == 1), in_vectors = IS_CPU || is_contiguous;
  chunk_bounds b = bounds_of(d, p.chunk, head, in_vectors);
  NO_UNROLL
  for (int n = p.rank; n < edge_count(b); n += p.team) {
    long i = edge_element(b, n);
    vec_accumulator t =
        add_read(new_accumulator(), x, y, read_input(x, i, false), INPUTS > 1 ? read_input(y, i, false) : 0, 0);
    total = merge(total, partial_of(t, i, false));
  }
  if (is_contiguous && (INPUTS < 2 || loads_in_vectors(y, head)))
    scan_body(&total, x, y, b, p, true);
  else if (in_vectors)
    scan_body(&total, IS_CPU ? gathered(x) : x, gathered(y), b, p, true);
  else
    scan_body(&total, x, y, b, p, false);
  return total;
}

typedef union {
  partial whole;
  ulong words[sizeof(partial) / sizeof(ulong)];
} partial_words;

#if NVIDIA_SM >= 80
/* Merges within each `width` adjacent lanes of a warp. */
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
INLINE partial merge_team(partial own, assignment p, local partial *shared) {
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

INLINE partial merge_chunks(volatile global const partial_words *partials, int chunks, assignment p) {
  partial total = no_partial();
  for (int chunk = p.rank; chunk < chunks; chunk += p.team) {
    partial_words copy;
    UNROLL
    for (size_t w = 0; w < sizeof copy / sizeof(ulong); w++)
      copy.words[w] = partials[chunk].words[w];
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
  partition d = layout.partition;
  if (IS_SHORT)
    d = (partition){d.members, d.length, .chunks = 1, .members_per_group = 1, .team_log2 = 31 - clz(GROUP_SIZE)};
  bool only_merges = !IS_SHORT && !HAS_FENCE && layout.only_merges;
  assignment p = own_assignment(d, only_merges ? 1 : d.chunks, scratch);
  long member = p.first_member;
  global partial_words *partials = (global partial_words *)(scratch + layout.partials_offset) + member * d.chunks;
  do {
    bool exists = IS_SHORT || member < p.end_member, is_whole = only_merges || d.chunks == 1;
    partial total = no_partial();
    if (exists && only_merges)
      total = merge_chunks(partials, d.chunks, p);
    else if (exists)
      total = scan_chunk(cursor_of(x, layout.x, member), cursor_of(y, layout.y, member), d, p);
    total = merge_team(total, p, shared);
    if (!is_whole && exists && p.rank == 0)
      partials[p.chunk].whole = total;
#if HAS_FENCE
    if (!is_whole && arrives_last((global uint *)scratch + p.block, d.chunks, &verdict)) {
      total = merge_team(merge_chunks(partials, exists ? d.chunks : 0, p), p, shared);
      is_whole = true;
    }
#endif
    if (is_whole && exists && p.rank == 0)
      store_result(total, SCALAR_VALUE(alpha, member), result, vector_start(layout.result, member));
  } while (IS_CPU && ++member < p.end_member);
}
