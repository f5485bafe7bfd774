/* A warp's step on two blocks of BF16 terms that tensor cores cannot multiply safely. It joins the terms back into
 * floats, straight from the stage in local memory. A stray value thus slows only one step of the tiles that it meets.
 */
#pragma once
#include "kernels/gemm/nvidia/fragments.h"
#include "kernels/gemm/nvidia/split.h"

/* A warp's share of one operand in a stage. Its real rows lie in one block, or for B perhaps in two. */
typedef struct {
  local const uchar *start;
  int slab_bytes, terms;
  block_scale blocks[2];
  int first_row, flags; /* of the whole operand, where it has unstored zeros */
} staged_terms;

#define REAL_FRAGMENTS_ACROSS (FRAGMENTS_ACROSS * PARTS)

/* The floats at an even depth and the next, in a row of the warp's core-th core of rows. */
INLINE float2 joined_pair(staged_terms o, int core, int row_in_core, int depth) {
  local const uint *first = (local const uint *)(o.start + depth / SLAB_DEPTH * o.slab_bytes +
                                                 offset_in_slab(core * CORE + row_in_core, depth, o.terms));
  uint high = first[0], middle = o.terms > 1 ? first[TERM_BYTES / 4] : 0,
       low = o.terms > 1 ? first[2 * TERM_BYTES / 4] : 0;
  block_scale block = o.blocks[core * CORE / PACK_BLOCK];
  uint2 halves = (uint2)(high << 16 | (middle & 0xffff), (high & 0xffff0000) | middle >> 16);
  float2 joined = (from_bf16_pair(low) + from_bf16_pair(middle) + from_bf16_pair(high)) * block.factor;
  return select(joined, as_float2(halves), (int2)(block.flags & BLOCK_UNSPLIT ? -1 : 0));
}

/* F64 has the range and the bits for any product of floats, and its tensor cores are as fast as F32's FMA units. Any
 * four depths serve as those of an instruction, so lane 4 g + q gives depths 2 q and 2 q + 1 of a core. */
INLINE void multiply_in_f64(float *acc, staged_terms a, staged_terms b, int depths) {
  enum { MOST_CORES = 4 };
  int g = lane_id() / 4, cores = LESSER(depths / CORE, MOST_CORES);
  NO_UNROLL
  for (int depth = lane_id() % 4 * 2; depth < depths; depth += cores * CORE) {
    UNROLL
    for (int i = 0; i < FRAGMENTS_DOWN; i++) {
      double4 rows[MOST_CORES];
      UNROLL
      for (int c = 0; c < cores; c++)
        rows[c] = convert_double4(
            (float4)(joined_pair(a, 2 * i, g, depth + c * CORE), joined_pair(a, 2 * i + 1, g, depth + c * CORE)));
      UNROLL
      for (int j = 0; j < REAL_FRAGMENTS_ACROSS; j++) {
        double sums[4] = {0};
        UNROLL
        for (int c = 0; c < cores; c++)
          mma_double(sums, rows[c].even, rows[c].odd, convert_double2(joined_pair(b, j, g, depth + c * CORE)));
        UNROLL
        for (int e = 0, n = (i * REAL_FRAGMENTS_ACROSS + j) * 4; e < 4; e++, n++)
          acc[accumulator_for(n)] += with_sign_for(n, (float)sums[e]);
      }
    }
  }
}

/* A triangle's unstored zeros take no part in products, and neither does the imaginary part of a unit diagonal. */
INLINE bool takes_part(staged_terms o, int core, int row_in_core, int depth) {
  int row = o.first_row + core / PARTS * CORE + row_in_core;
  return !is_implied(core % PARTS ? o.flags : o.flags & ~LAYOUT_UNIT_DIAGONAL, row, depth);
}

/* Several times slower, but it can leave out single products. */
INLINE void multiply_stored_elements(float *acc, staged_terms a, staged_terms b, int first_depth, int depths) {
  int g = lane_id() / 4, q = lane_id() % 4;
  NO_UNROLL
  for (int depth = 0; depth < depths; depth++) {
    UNROLL
    for (int n = 0; n < ACCS * PARTS; n++) {
      int a_core = n / 4 / REAL_FRAGMENTS_ACROSS * 2 + n / 2 % 2, b_core = n / 4 % REAL_FRAGMENTS_ACROSS,
          b_row = 2 * q + n % 2;
      float2 x = joined_pair(a, a_core, g, depth & ~1), y = joined_pair(b, b_core, b_row, depth & ~1);
      float *sum = &acc[accumulator_for(n)];
      float added = fma(with_sign_for(n, depth % 2 ? x.y : x.x), depth % 2 ? y.y : y.x, *sum);
      *sum = takes_part(a, a_core, g, first_depth + depth) & takes_part(b, b_core, b_row, first_depth + depth) ? added
                                                                                                               : *sum;
    }
  }
}

/* The stage holds `depths` of a tile, from first_depth on, and `place` is the warp's corner in the tile. */
INLINE void multiply_unsplit(float *acc, local const uchar *stage, int depths, int first_depth, tile t, int2 place,
                             operand a, operand b, block_scale of_a, block_scale of_b, block_scale of_next_b) {
  int a_count = TERMS_OF(A_TYPE, 3), b_count = TERMS_OF(B_TYPE, 3);
  int a_bytes = PARTS * slab_row_bytes(a_count), b_bytes = PARTS * slab_row_bytes(b_count); /* for each row */
  local const uchar *b_stage = stage + depths / SLAB_DEPTH * TILE_M * a_bytes;
  staged_terms a_terms = {stage + place.x * a_bytes, TILE_M * a_bytes, a_count, {of_a, of_a}, t.row + place.x, a.flags};
  staged_terms b_terms = {b_stage + place.y * b_bytes, TILE_N * b_bytes,   b_count,
                          {of_b, of_next_b},           t.column + place.y, b.flags};
  if (BLOCK_TRIANGULAR == ALL_BLOCKS)
    multiply_stored_elements(acc, a_terms, b_terms, first_depth, depths);
  else
    multiply_in_f64(acc, a_terms, b_terms, depths);
}
