/* How an operand lies in scratch once it is split into BF16 pieces. Both compilers read this file.
 *
 * The unit is a core of 8 rows by 8 depths, 128 bytes, which is what tensor cores read. From the inside out, an operand
 * is 2 cores along the depth, 3 pieces, the real and any imaginary part, all its groups of 8 rows, and then slabs of 16
 * depths. So any tile's share of a slab is one run of bytes, and a complex operand is a real one of twice the rows.
 * After the slabs comes a word for each block of 64 by 64 elements, with the range of its exponents. */
#pragma once
#include "kernels/common/layouts.h"

#define PIECES 3
#define CORE 8
#define CORE_BYTES 128
#define SLAB_DEPTH 16
#define PIECE_BYTES (2 * CORE_BYTES)
#define PART_BYTES (PIECES * PIECE_BYTES)
#define PACK_BLOCK 64

/* Rows are padded with zeros to whole tiles, and the depth to whole blocks. */
static inline int64_t split_rows(int64_t rows) { return (rows + 127) / 128 * 128; }
static inline int64_t split_depth(int64_t depth) { return (depth + PACK_BLOCK - 1) / PACK_BLOCK * PACK_BLOCK; }

static inline int64_t split_slab_bytes(int64_t rows, int parts) { return split_rows(rows) / CORE * parts * PART_BYTES; }

static inline int64_t split_piece_bytes(int64_t rows, int64_t depth, int parts) {
  return split_slab_bytes(rows, parts) * (split_depth(depth) / SLAB_DEPTH);
}
