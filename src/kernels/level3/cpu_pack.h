/* Packing, which leaves the micro-kernel plain numbers whatever an operand's type, strides and structure.
 *
 * A panel holds `width` rows: their numbers at the first depth, then those at the next, and so on. Only whole vectors
 * are stored, so a panel that is narrower than one spills into the next depth, and ends with a vector to spare. */
#pragma once
#include "level3/cpu_tile.h"
#include "level3/product.h"

/* Depths that are packed together when they do not lie together: few enough for the CPU to prefetch each as a stream.
 */
#define PACKING_RUN 16

INLINE long panel_length(int width, int depths) {
  return (long)width * depths + (width % LANE_ELEMENTS ? LANE_ELEMENTS : 0);
}

/* Packs the rows from `row` that fill one vector. Places past the operand's last row get harmless values. */
INLINE void pack_strip(operand o, long row, long depth, int depths, global number *to, int width) {
  int rows = min(o.rows - row, (long)LANE_ELEMENTS), p = 0;
  if (!meets_diagonal(o, row, LANE_ELEMENTS, depth, depths)) {
    operand side = side_of(o, row, depth);
    global const element *from = side.start + row * side.row_stride + depth * side.depth_stride;
    if (side.row_stride == 1 && rows == LANE_ELEMENTS) {
      NO_UNROLL
      for (; p < depths; p++)
        store_numbers(to + p * width,
                      conjugate_lanes_if(is_conjugated(side), load_lanes(from + p * side.depth_stride)));
    } else if (side.depth_stride == 1) {
      NO_UNROLL
      for (; p + LANE_ELEMENTS <= depths; p += LANE_ELEMENTS) {
        lanes square[LANE_ELEMENTS];
        UNROLL
        for (int i = 0; i < LANE_ELEMENTS; i++)
          square[i] = load_lanes(from + min(i, rows - 1) * side.row_stride + p);
        transpose_square(square);
        UNROLL
        for (int i = 0; i < LANE_ELEMENTS; i++)
          store_numbers(to + (p + i) * width, conjugate_lanes_if(is_conjugated(side), square[i]));
      }
    }
  }
  NO_UNROLL
  for (; p < depths; p++) {
    store_numbers(to + p * width, 0);
    PLAIN_LOOP
    for (int i = 0; i < min(rows, width); i++)
      WRITE(to + p * width + i, operand_at(o, row + i, depth + p));
  }
}

/* The common case, a whole panel of A whose rows are adjacent, takes each cache line in one go. */
INLINE bool copy_panel(operand o, long row, long depth, int depths, global number *to) {
  operand side = side_of(o, row, depth);
  if (side.row_stride != 1 || row + TILE_ROWS > o.rows || meets_diagonal(o, row, TILE_ROWS, depth, depths))
    return false;
  global const element *from = side.start + row + depth * side.depth_stride;
  NO_UNROLL
  for (int p = 0; p < depths; p++, from += side.depth_stride, to += TILE_ROWS) {
    UNROLL
    for (int i = 0; i < TILE_ROWS; i += LANE_ELEMENTS)
      store_numbers(to + i, conjugate_lanes_if(is_conjugated(side), load_lanes(from + i)));
  }
  return true;
}

/* Packs a block as consecutive panels. */
SHARED void pack(const operand *source, long row, int rows, long depth, int depths, global number *panels, int width) {
  operand o = *source;
  int run = o.depth_stride == 1 && !is_mirrored(o) ? depths : PACKING_RUN;
  for (int p = 0; p < depths; p += run) {
    global number *panel = panels + p * width;
    for (int i = 0; i < rows; i += width, panel += panel_length(width, depths)) {
      if (width == TILE_ROWS && copy_panel(o, row + i, depth + p, min(run, depths - p), panel))
        continue;
      for (int filled = 0; filled < min(width, rows - i); filled += LANE_ELEMENTS) {
        /* A last strip that would stick out of the panel overlaps the one before it instead. */
        int place = max(min(filled, width - LANE_ELEMENTS), 0);
        pack_strip(o, row + i + place, depth + p, min(run, depths - p), panel + place, width);
      }
    }
  }
}
