/* The certificate for F16 terms: the second step of certificate.h.
 *
 * Two terms give each product to within 8 u of its size, which the error bound has room for. Two things could still go
 * wrong with an output, and one "witness" rules out both: a slab of the depth in which the products of long elements,
 * those of 13 bits or more, have magnitudes that add up to over a threshold.
 *
 * - Tiny elements lose more than that. But each is off by at most 2^-25 and meets a value under 2^15, as the terms have
 *   them. The threshold is the sum of those errors over u, so that they come to less than u |A| |B|.
 * - Plain arithmetic might get the output exactly, as with an identity or with counts. But the product of two long
 *   elements has more than 24 bits, so there plain arithmetic rounds as well.
 *
 * An output needs no witness if its row or column is zero, or if the three products of terms are exact.
 *
 * A warp takes the outputs between a block of A's rows and a block of B's. It tries slabs from all over the depth until
 * each output has a witness, which on dense data takes one or two. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DFORMAT=2 -DNVIDIA_SM=80
#include "kernels/gemm/certificate.h"
#include "kernels/gemm/nvidia/split.h"

#define FRAGMENTS_DOWN (PACK_BLOCK / 16)
#define FRAGMENTS_ACROSS (PACK_BLOCK / 8)

/* One block of an operand's real rows, along the whole depth. */
typedef struct {
  global const block_summary *summaries;
  global const uchar *slabs;
  long slab_bytes;
} strip;

INLINE strip make_strip(split_operand o, uint block) {
  return (strip){summaries_of(o, block * PACK_BLOCK), term_address(o, block * PACK_BLOCK, 0), o.slab_bytes};
}

typedef struct {
  float threshold;
  ulong rows, columns; /* a bit for each whose outputs need a witness */
} demand;

INLINE ulong union_of_rows(ulong rows) { return upsample(warp_union(rows >> 32), warp_union(rows)); }
INLINE ulong nonzero_rows(block_summary s) { return upsample((uint)s.nonzero_rows[1], (uint)s.nonzero_rows[0]); }

INLINE demand demand_of(strip a, strip b, int blocks_deep) {
  demand d = {0};
  bool is_exact = true;
  for (int block = lane_id(); block < blocks_deep; block += WARP_SIZE) {
    block_summary of_a = a.summaries[block], of_b = b.summaries[block];
    d.threshold +=
        (float)(of_a.tiny_count + of_b.tiny_count) * (0x1p-25F * 0x1p15F / 0x1p-24F) * (of_a.factor * of_b.factor);
    d.rows |= nonzero_rows(of_a);
    d.columns |= nonzero_rows(of_b);
    is_exact &= of_a.terms_needed + of_b.terms_needed <= 3;
  }
  UNROLL
  for (int distance = 1; distance < WARP_SIZE; distance *= 2)
    d.threshold += as_float(word_from_lane_xor(as_uint(d.threshold), distance));
  return warp_agrees(is_exact) ? (demand){0} : (demand){d.threshold, union_of_rows(d.rows), union_of_rows(d.columns)};
}

/* A lane's pair of a core, as the magnitudes of the first terms of long elements, and zeros for the others. An element
 * is long if its second term is normal and no power of two. Adding 0x7fff carries a nonzero field into the top bit. */
INLINE uint long_pair(global const uchar *slab, int core_down, int core_deep) {
  global const uint *first =
      (global const uint *)(slab + offset_in_slab(core_down * CORE, core_deep * CORE, 2)) + lane_id();
  uint second = first[TERM_BYTES / 4];
  uint tops = ((second & 0x03ff03ff) + 0x7fff7fff) & ((second & 0x7c007c00) + 0x7fff7fff) & 0x80008000;
  return *first & (tops - (tops >> 15));
}

/* `pending` has a word for each row of fragments, with a bit for each of the lane's outputs that lacks a witness. */
INLINE void try_slab(uint *pending, strip a, strip b, uint slab, float threshold) {
  uint block = slab * SLAB_DEPTH / PACK_BLOCK;
  float factor = a.summaries[block].factor * b.summaries[block].factor;
  global const uchar *a_slab = a.slabs + slab * a.slab_bytes, *b_slab = b.slabs + slab * b.slab_bytes;
  uint4 rows[FRAGMENTS_DOWN];
  UNROLL
  for (int i = 0; i < FRAGMENTS_DOWN; i++)
    rows[i] = (uint4)(long_pair(a_slab, 2 * i, 0), long_pair(a_slab, 2 * i + 1, 0), long_pair(a_slab, 2 * i, 1),
                      long_pair(a_slab, 2 * i + 1, 1));
  UNROLL
  for (int j = 0; j < FRAGMENTS_ACROSS; j++) {
    uint2 columns = (uint2)(long_pair(b_slab, j, 0), long_pair(b_slab, j, 1));
    UNROLL
    for (int i = 0; i < FRAGMENTS_DOWN; i++) {
      float sums[4] = {0};
      mma_16_bit(sums, rows[i], columns, F16);
      UNROLL
      for (int e = 0; e < 4; e++)
        pending[i] &= sums[e] * factor > threshold ? ~(1U << (4 * j + e)) : UINT_MAX;
    }
  }
}

INLINE uint outputs_in_demand(demand d, int fragment_row) {
  uint rows = d.rows >> (16 * fragment_row + lane_id() / 4), columns = 0;
  UNROLL
  for (int j = 0; j < FRAGMENTS_ACROSS; j++)
    columns |= (uint)(d.columns >> (lane_id() % 4 * 2) >> 8 * j & 3) << 4 * j;
  return (rows & 1 ? columns : 0) | (rows >> 8 & 1 ? columns << 2 : 0);
}

INLINE uint count_of(const uint *pending) {
  return warp_sum(popcount(pending[0]) + popcount(pending[1]) + popcount(pending[2]) + popcount(pending[3]));
}

/* A group's four warps take two blocks of each operand. */
kernel STREAMING_GROUP_OF(4 * WARP_SIZE) void KERNEL(global element *scratch, matrix_layout a_layout,
                                                     matrix_layout b_layout) {
  enum { FEWEST_TRIES = 8, SLABS_PER_TRY = 16, TRIES_FOR_HALF = 3 };
  volatile global uint *counters = (volatile global uint *)scratch;
  local uint verdict;
  if (is_refuted(counters, &verdict))
    return;
  uint down = split_blocks_down(a_layout.rows * PARTS) / 2, across = split_blocks_down(b_layout.rows * PARTS) / 2;
  uint group = get_group_id(0), member = group / across / down, warp = warp_id();
  strip a = make_strip(as_split(make_operand(scratch, a_layout, member), 2), group / across % down * 2 + warp / 2);
  strip b = make_strip(as_split(make_operand(scratch, b_layout, member), 2), group % across * 2 + warp % 2);

  demand d = demand_of(a, b, split_blocks_deep(a_layout.columns));
  uint pending[FRAGMENTS_DOWN];
  UNROLL
  for (int i = 0; i < FRAGMENTS_DOWN; i++)
    pending[i] = outputs_in_demand(d, i);
  uint slabs = (a_layout.columns + SLAB_DEPTH - 1) / SLAB_DEPTH,
       tries = min(slabs, FEWEST_TRIES + slabs / SLABS_PER_TRY);
  uint wanted = count_of(pending);
  NO_UNROLL
  for (uint tried = 0, left = wanted; left > 0; tried++, left = count_of(pending)) {
    /* Data so sparse that a few tries serve under half of the outputs would not get through them all. */
    if (tried == tries || (tried == TRIES_FOR_HALF && 2 * left > wanted)) {
      refute(counters);
      return;
    }
    /* The tries start from the middle, since zeros often lie at the ends. */
    try_slab(pending, a, b, (slabs / 2 + tried * (slabs / tries)) % slabs, d.threshold);
  }
}
