/* How an F32 or C32 operand lies in scratch once it is split into 16-bit terms. Both compilers read this file.
 *
 * A complex operand counts as a real one of twice the rows: 8 rows of real parts, then their imaginary parts, and so
 * on. The real rows are padded with zeros to a multiple of 128, and the depth to a multiple of 64.
 *
 * First comes a summary of each block of 64 real rows by 64 depths, and then the terms. Their unit is a core of 8 rows
 * by 8 depths, 128 bytes, which is what tensor cores read. From the inside out, an operand is 2 cores along the depth,
 * the terms, all its groups of 8 rows, and then slabs of 16 depths. So any tile's share of a slab is contiguous. */
#pragma once
#include "kernels/gemm/layout.h"

#define CORE 8
#define CORE_BYTES 128
#define SLAB_DEPTH 16
#define TERM_BYTES (2 * CORE_BYTES)

enum {
  BLOCK_OF_F16 = 1 << 0,         /* its terms are F16, and so are those of every block of both operands */
  BLOCK_UNSPLIT = 1 << 1,        /* the first two terms hold the halves of each float's bits, unscaled */
  BLOCK_HAS_NON_FINITE = 1 << 2, /* Inf, or NaN unless the operand has one term */
};

typedef struct {
  float factor; /* the power of two that turns the sum of an element's terms back into the element */
  float least;  /* for BF16 terms: the least magnitude but zero, as the terms have it */
  int32_t flags;

  /* For the certificate of F16 terms. */
  int32_t terms_needed; /* to hold every element exactly, from 0 for a block of zeros to 3 for more than there are */
  int32_t tiny_count;   /* at least the most tiny elements that one row has */
  int32_t nonzero_rows[2], unused;
} block_summary;

static inline int64_t split_blocks_down(int64_t real_rows) { return (real_rows + 127) / 128 * 2; }
static inline int64_t split_blocks_deep(int64_t depth) { return (depth + PACK_BLOCK - 1) / PACK_BLOCK; }

static inline int64_t split_summary_bytes(int64_t real_rows, int64_t depth) {
  return (split_blocks_down(real_rows) * split_blocks_deep(depth) * (int64_t)sizeof(block_summary) + 127) / 128 * 128;
}

static inline int64_t split_operand_bytes(int64_t real_rows, int64_t depth, int terms) {
  int64_t blocks = split_blocks_down(real_rows) * split_blocks_deep(depth);
  return split_summary_bytes(real_rows, depth) + blocks * PACK_BLOCK * PACK_BLOCK * 2 * terms;
}
