/* F32 on BF16 tensor cores.
 *
 * A float is exactly the sum of three BF16 pieces, and six of the nine products of two floats' pieces give their
 * product to F32's rounding. Tensor cores do not round their sums to nearest, so they sum only one step of the depth,
 * smallest products first, and ordinary additions gather the steps.
 *
 * That fails for Inf and NaN, and near either end of the range. The packing pass notes each block's exponents, and a
 * step whose blocks are not safe together is multiplied with FMA instructions instead. A stray value thus costs one
 * step of the tiles that it meets, and each sum still has one owner. */
#pragma once
#include "kernels/gemm/nvidia/ptx/warp.h"
#include "kernels/gemm/nvidia/split_layout.h"
#include "kernels/gemm/problem.h"

/* The products of pieces, smallest first. Piece 0 is the largest. */
#define PIECE_PRODUCTS 6
INLINE int a_piece(int product) { return product == 0 ? 2 : product == 2 || product == 3; }
INLINE int b_piece(int product) { return product == 1 ? 2 : product == 2 || product == 4; }

/* Exponents as F32 stores them. A value splits exactly into normal pieces, none rounded up to Inf, between the first
 * two. Between the next two, no product of pieces has a bit below F32's least, and a step's sum cannot overflow. */
enum {
  EXPONENT_BIAS = 127,
  LEAST_EXPONENT = EXPONENT_BIAS - 103,
  GREATEST_EXPONENT = EXPONENT_BIAS + 126,
  LEAST_EXPONENT_SUM = 2 * EXPONENT_BIAS - 103,
  GREATEST_EXPONENT_SUM = 2 * EXPONENT_BIAS + 118,
  LAST_EXPONENT = 255,
};

/* A range of exponents is (the greatest, LAST_EXPONENT - the least of any value but zero), so that max() unites two. */
typedef ushort2 exponent_range;

/* Without their signs, floats are ordered as their bits are. Negating those leaves zero lowest and reverses the rest.
 * So the extremes of many values are the max() of these pairs. */
INLINE uint2 extremes_of(float x) { return (uint2)(as_uint(x) << 1, -(as_uint(x) << 1)); }

INLINE exponent_range range_of(uint2 extremes) {
  return (exponent_range)(extremes.x >> 24, extremes.y ? LAST_EXPONENT - (-extremes.y >> 24) : 0);
}

INLINE bool splits_exactly(exponent_range r) {
  return r.x <= GREATEST_EXPONENT && LAST_EXPONENT - r.y >= LEAST_EXPONENT;
}

INLINE bool are_safe_together(exponent_range a, exponent_range b) {
  return splits_exactly(max(a, b)) && a.x + b.x <= GREATEST_EXPONENT_SUM &&
         2 * LAST_EXPONENT - a.y - b.y >= LEAST_EXPONENT_SUM;
}

/* A value that does not split keeps its two halves in the first two pieces, and has this NaN as its third. */
#define UNSPLIT 0xffff

INLINE float2 from_bf16_pair(uint pair) { return as_float2((uint2)(pair << 16, pair & 0xffff0000)); }

/* The pieces of two values, a pair of BF16 in each word. */
INLINE uint3 split_pair(float2 x) {
  uint3 pieces;
  pieces.x = to_narrow_pair(x.x, x.y);
  float2 rest = x - from_bf16_pair(pieces.x);
  pieces.y = to_narrow_pair(rest.x, rest.y);
  rest -= from_bf16_pair(pieces.y);
  pieces.z = to_narrow_pair(rest.x, rest.y);
  return pieces;
}

INLINE uint3 keep_unsplit(uint3 pieces, float2 x) {
  uint2 bits = as_uint2(x);

  if (!splits_exactly(range_of(extremes_of(x.x))))
    pieces = (pieces & 0xffff0000) | (uint3)(bits.x >> 16, bits.x & 0xffff, UNSPLIT);
  if (!splits_exactly(range_of(extremes_of(x.y))))
    pieces = (pieces & 0xffff) | (uint3)(bits.y >> 16, bits.y, UNSPLIT) << 16;
  return pieces;
}

INLINE float2 join_pair(uint3 pieces) {
  float2 x = from_bf16_pair(pieces.z) + from_bf16_pair(pieces.y) + from_bf16_pair(pieces.x);
  if ((pieces.z & 0xffff) == UNSPLIT)
    x.x = as_float(pieces.x << 16 | (pieces.y & 0xffff));
  if (pieces.z >> 16 == UNSPLIT)
    x.y = as_float((pieces.x & 0xffff0000) | pieces.y >> 16);
  return x;
}

#define ROW_GROUP_BYTES (PARTS * PART_BYTES)
#define SLAB_ROW_BYTES (ROW_GROUP_BYTES / CORE)

/* One batch member of a split operand. */
typedef struct {
  global uchar *pieces;
  global exponent_range *ranges;
  long slab_bytes, blocks_deep;
  int flags;
} split_operand;

INLINE split_operand as_split(operand o) {
  global uchar *pieces = (global uchar *)o.start;
  return (split_operand){pieces, (global exponent_range *)(pieces + split_piece_bytes(o.rows, o.depth, PARTS)),
                         split_slab_bytes(o.rows, PARTS), split_depth(o.depth) / PACK_BLOCK, o.flags};
}

/* Where the first piece of an element's real part lies. */
INLINE global uchar *piece_address(split_operand o, ulong row, ulong depth) {
  return o.pieces + depth / SLAB_DEPTH * o.slab_bytes + row / CORE * ROW_GROUP_BYTES + depth / CORE % 2 * CORE_BYTES +
         (row % CORE * CORE + depth % CORE) * 2;
}

INLINE global exponent_range *range_address(split_operand o, ulong row, ulong depth) {
  return o.ranges + row / PACK_BLOCK * o.blocks_deep + depth / PACK_BLOCK;
}

/* The ranges that a warp's sums depend on: its rows lie in one block of A, and its columns in one or two of B. */
typedef struct {
  global const exponent_range *a, *b, *next_b;
} guard;

INLINE guard make_guard(split_operand a, split_operand b, long row, long column, int columns) {
  return (guard){range_address(a, row, 0), range_address(b, column, 0),
                 range_address(b, column + (columns > PACK_BLOCK) * PACK_BLOCK, 0)};
}

typedef struct {
  exponent_range a, b, next_b;
} step_ranges;

INLINE step_ranges read_ranges(guard g, uint depth) {
  uint block = depth / PACK_BLOCK;
  return (step_ranges){g.a[block], g.b[block], g.next_b[block]};
}

/* Whether tensor cores can take the step. */
INLINE bool step_is_safe(step_ranges r) { return warp_agrees(are_safe_together(r.a, max(r.b, r.next_b))); }

INLINE float2 joined_at(global const uchar *address) {
  global const uint *first = (global const uint *)address;
  return join_pair((uint3)(first[0], first[PIECE_BYTES / 4], first[2 * PIECE_BYTES / 4]));
}

/* Tensor cores give the fragments of a real product. For C32, two that are side by side hold the four products of the
 * same elements' parts, and go into one fragment of sums. These give the place and the sign there of the n-th term. */
INLINE int sum_of_term(int n) { return IS_COMPLEX ? n / 8 * 4 + (n % 4 ^ n / 4 % 2 * 2) : n; }

INLINE float with_sign_of_term(int n, float value) {
  bool a_is_imaginary = IS_COMPLEX && n & 2, b_is_imaginary = IS_COMPLEX && n & 4;
  bool negative =
      (a_is_imaginary && b_is_imaginary) ^ (a_is_imaginary && CONJUGATES & 1) ^ (b_is_imaginary && CONJUGATES & 2);
  return negative ? -value : value;
}

/* Whether a value takes part in products. It is in some row of the core-th core from `first_row` of the real product.
 * A triangle's implied zeros do not, and that includes the imaginary part of a unit diagonal. */
INLINE bool takes_part(split_operand o, int first_row, int core, int row_in_core, int depth) {
  int row = first_row + core / PARTS * CORE + row_in_core;
  return !is_implied(core % PARTS ? o.flags : o.flags & ~LAYOUT_UNIT_DIAGONAL, row, depth);
}

/* Adds `depths` of the product to a warp's sums with FMA instructions. The real product has `down` by `across`
 * fragments. Lane 4 g + q joins depths 2 q and 2 q + 1 of row g of each core, and the lanes pass the values round. */
INLINE void multiply_plainly(float *sums, int down, int across, split_operand a, split_operand b, long row, long column,
                             long first_depth, int depths) {
  int g = lane_id() / 4, q = lane_id() % 4;
  NO_UNROLL
  for (long depth = first_depth + 2 * q; depth < first_depth + depths; depth += CORE) {
    float2 a_cores[8], b_cores[16];
    UNROLL
    for (int i = 0; i < 2 * down; i++)
      a_cores[i] = joined_at(piece_address(a, row + g, depth) + i * PART_BYTES);
    UNROLL
    for (int j = 0; j < across; j++)
      b_cores[j] = joined_at(piece_address(b, column + g, depth) + j * PART_BYTES);
    NO_UNROLL
    for (int pair = 0; pair < 4; pair++) {
      float2 a_values[8];
      UNROLL
      for (int i = 0; i < 2 * down; i++)
        a_values[i] = (float2)(from_lane(a_cores[i].x, 4 * g + pair), from_lane(a_cores[i].y, 4 * g + pair));
      UNROLL
      for (int j = 0; j < 2 * across; j++) {
        int b_row = 2 * q + j % 2, lane = 4 * b_row + pair;
        float2 b_value = (float2)(from_lane(b_cores[j / 2].x, lane), from_lane(b_cores[j / 2].y, lane));
        UNROLL
        for (int e = 0; e < 4 * down; e++) {
          int i = e / 2, n = (i / 2 * across + j / 2) * 4 + i % 2 * 2 + j % 2;
          int own_depth = depth + 2 * (pair - q) + e % 2;
          float *sum = &sums[sum_of_term(n)], factor = with_sign_of_term(n, e % 2 ? a_values[i].y : a_values[i].x);
          if (STEPPED != STAIRS_WITH_DIAGONAL ||
              (takes_part(a, row, i, g, own_depth) && takes_part(b, column, j / 2, b_row, own_depth)))
            *sum = fma(factor, e % 2 ? b_value.y : b_value.x, *sum);
        }
      }
    }
  }
}
