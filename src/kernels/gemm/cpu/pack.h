/* Packing, which leaves the micro-kernel plain numbers whatever an operand's type, strides and structure.
 *
 * A panel holds `width` rows: their numbers at the first depth, then those at the next, and so on, and then the same
 * for a second product. Only whole vectors are stored, so a panel that is narrower than one spills into the next depth,
 * and ends with a vector to spare. */
#pragma once
#include "kernels/gemm/cpu/micro_kernel.h"
#include "kernels/gemm/cpu/operand.h"

/* The depths that are packed at a time unless the operand is K-major: few enough that the CPU prefetches each as a
 * stream. */
#define PACKING_DEPTHS 16

INLINE long panel_length(int width, int depths) {
  return (long)width * depths * PRODUCTS + (width % VECTOR_ELEMENTS ? VECTOR_ELEMENTS : 0);
}

/* Each of these packs the rows that fill one vector, of an operand that starts there and is plain for these depths.
 * Places past its last row get harmless values. */
INLINE void pack_vectors(operand o, int rows, int depths, global number *to, int width) {
  NO_UNROLL
  for (int p = 0; p < depths; p++)
    store_numbers(to + p * width, conjugate_vector_if(is_conjugated(o), vector_of_first(o, p * o.depth_stride, rows)));
}

/* The last square overlaps the one before it. Only a CPU with masks has fewer depths than a square. */
INLINE void pack_squares(operand o, int rows, int depths, global number *to, int width) {
  int count = HAS_MASKS ? min(depths, VECTOR_ELEMENTS) : VECTOR_ELEMENTS;
  NO_UNROLL
  for (int next = 0; next < depths; next += VECTOR_ELEMENTS) {
    int p = min(next, depths - count);
    vec square[VECTOR_ELEMENTS];
    UNROLL
    for (int i = 0; i < VECTOR_ELEMENTS; i++)
      square[i] = vector_of_first(o, min(i, rows - 1) * o.row_stride + p, count);
    transpose_square(square);
    UNROLL
    for (int i = 0; i < VECTOR_ELEMENTS; i++)
      if (i < count)
        store_numbers(to + (p + i) * width, conjugate_vector_if(is_conjugated(o), square[i]));
  }
}

INLINE void pack_elements(operand o, int rows, int depths, global number *to, int width) {
  NO_UNROLL
  for (int p = 0; p < depths; p++) {
    vec_parts gathered;
    UNROLL
    for (int i = 0; i < VECTOR_ELEMENTS; i++)
      gathered.numbers[i] = number_in(o, min(i, rows - 1) * o.row_stride + p * o.depth_stride);
    store_numbers(to + p * width, conjugate_vector_if(is_conjugated(o), gathered.whole));
  }
}

INLINE void pack_strip(operand o, long row, long depth, int depths, global number *to, int width) {
  int rows = min(o.rows - row, (long)VECTOR_ELEMENTS);
  if (meets_diagonal(o, row, VECTOR_ELEMENTS, depth, depths)) {
    PLAIN_LOOP
    for (int x = 0; x < depths * VECTOR_ELEMENTS; x++) {
      int p = x / VECTOR_ELEMENTS, i = x % VECTOR_ELEMENTS;
      to[p * width + i] = operand_at(o, row + min(i, rows - 1), depth + p);
    }
    return;
  }
  /* A vector may run past the last row if it still ends before the operand does. */
  bool may_overrun = !is_mirrored(o) && (o.depth - depth - depths) * o.depth_stride >= VECTOR_ELEMENTS;
  o = side_of(o, row, depth);
  o.start = element_address(o, row, depth);
  if (o.row_stride == 1 && (HAS_MASKS || rows == VECTOR_ELEMENTS || may_overrun))
    pack_vectors(o, rows, depths, to, width);
  else if (o.depth_stride == 1 && depths >= VECTOR_ELEMENTS / (HAS_MASKS ? 4 : 1))
    pack_squares(o, rows, depths, to, width);
  else
    pack_elements(o, rows, depths, to, width);
}

/* The common case, a whole panel of A whose rows are adjacent, takes each cache line in one go. */
INLINE bool copy_panel(operand o, long row, long depth, int depths, global number *to) {
  operand side = side_of(o, row, depth);
  if (side.row_stride != 1 || row + TILE_ROWS > o.rows || meets_diagonal(o, row, TILE_ROWS, depth, depths))
    return false;
  side.start = element_address(side, row, depth);
  NO_UNROLL
  for (int p = 0; p < depths; p++, side.start = moved(side.start, side.depth_stride, side.type), to += TILE_ROWS) {
    UNROLL
    for (int i = 0; i < TILE_ROWS; i += VECTOR_ELEMENTS)
      store_numbers(to + i, conjugate_vector_if(is_conjugated(side), vector_in(side, i)));
  }
  return true;
}

INLINE void pack_product(operand o, long row, int rows, long depth, int depths, global number *panels, int width) {
  int run = o.depth_stride == 1 && !is_mirrored(o) ? depths : PACKING_DEPTHS;
  for (int p = 0; p < depths; p += run) {
    global number *panel = panels + p * width;
    for (int i = 0; i < rows; i += width, panel += panel_length(width, depths)) {
      if (width == TILE_ROWS && copy_panel(o, row + i, depth + p, min(run, depths - p), panel))
        continue;
      for (int filled = 0; filled < min(width, rows - i); filled += VECTOR_ELEMENTS) {
        /* A last strip that would stick out of the panel overlaps the one before it instead. */
        int place = max(min(filled, width - VECTOR_ELEMENTS), 0);
        pack_strip(o, row + i + place, depth + p, min(run, depths - p), panel + place, width);
      }
    }
  }
}

/* Packs a block of one side's operand as consecutive panels. */
SHARED void pack(const operand *own, const operand *other, long row, int rows, long depth, int depths,
                 global number *panels, int width) {
  NO_UNROLL
  for (int product = 0; product < PRODUCTS; product++)
    pack_product(operand_of_product(*own, *other, product), row, rows, depth, depths, panels + product * depths * width,
                 width);
#if IS_INTEGER
  for (int i = 0; i < rows; i += width, panels += panel_length(width, depths))
    pair_depths(panels, width, depths);
#endif
}
