/* What the GPU engines share: which tile of C a group takes, and how a work-item stores a block of it.
 *
 * A tile is TILE_M by TILE_N. The kernel defines BLOCK_ROWS and BLOCK_COLUMNS before it includes this. */
#pragma once
#include "level3/product.h"
#include "nvidia/warp.h"

/* Tiles are taken column by column within bands of this many rows, so that groups that run together share operands. */
#define BAND 16

/* A triangle is cut into squares, each of one or more tiles. */
#define SQUARE GREATER(TILE_M, TILE_N)
#define TILES_PER_CELL (TRIANGULAR ? SQUARE / LESSER(TILE_M, TILE_N) : 1)

typedef struct {
  long member, slice, row, column, first_depth, depth;
} tile;

/* The squares of a lower triangle fill a rectangle: each row of its lower half is completed by one of its upper half.
 */
INLINE uint2 unfold(uint2 cell, uint grid_columns) {
  uint middle = grid_columns / 2, row = middle + cell.x;
  return cell.y <= row ? (uint2)(row, cell.y) : (uint2)(middle - 1 - cell.x, cell.y - row - 1);
}

INLINE tile tile_at(product_layout layout, tile_grid grid, uint index) {
  uint rows = grid.rows, columns = grid.columns, slices = layout.slices;
  uint part = index % TILES_PER_CELL, sheet = index / TILES_PER_CELL / (rows * columns);
  index = index / TILES_PER_CELL - sheet * rows * columns;
  uint band_row = index / (BAND * columns) * BAND, band_rows = min((uint)BAND, rows - band_row);
  index -= band_row * columns;
  uint2 cell = (uint2)(band_row + index % band_rows, index / band_rows);

  tile t = {sheet / slices, sheet % slices, (long)cell.x * TILE_M, (long)cell.y * TILE_N};
  if (TRIANGULAR) {
    cell = layout.c.flags & LAYOUT_LOWER ? unfold(cell, columns) : unfold(cell, columns).yx;
    t.row = (long)cell.x * SQUARE + part * TILE_M % SQUARE;
    t.column = (long)cell.y * SQUARE + part * TILE_N % SQUARE;
  }
  long2 depths = (long2)(t.slice, t.slice + 1) * layout.slice_depth;
  if (STEPPED)
    depths = is_stepped(layout.a.flags) ? stair_of(layout.a.flags, t.row, layout.a.columns)
                                        : stair_of(layout.b.flags, t.column, layout.a.columns);
  t.first_depth = depths.x;
  t.depth = t.row < layout.c.rows && t.column < layout.c.columns ? min(depths.y, layout.a.columns) - depths.x : 0;
  return t;
}

/* The row and depth of the index-th chunk of an operand's step, `rows` by TILE_K. Chunks go along a line, but on to the
 * next line after at most `span` of them. Sizes are powers of two, so the place of a work-item's first chunk and the
 * places of multiples of the group's size add up. */
INLINE int2 chunk_place(uint index, int chunk_length, uint span, int rows, bool deep) {
  uint lines = deep ? rows : TILE_K;
  span = LESSER(span, (uint)(deep ? TILE_K : rows) / chunk_length);
  int2 place = (int2)(index / span % lines, (index / span / lines * span + index % span) * chunk_length);
  return deep ? place : place.yx;
}

/* A work-item's sums for BLOCK_COLUMNS adjacent columns, in rows that are evenly spaced. */
typedef struct {
  number sums[BLOCK_ROWS][BLOCK_COLUMNS];
} block;

/* A block's row as it lies in C, and as the widest words that can move it. Narrow elements are held in pairs, since
 * compilers keep a union of parts smaller than a register in memory. */
#define RUN_BYTES (BLOCK_COLUMNS * OUTPUT_BYTES)
#if RUN_BYTES >= 16
typedef uint4 output_word;
#elif RUN_BYTES == 8
typedef uint2 output_word;
#else
typedef uint output_word;
#endif
#define RUN_WORDS (RUN_BYTES / (int)sizeof(output_word))

typedef union {
  output_word words[RUN_WORDS];
#if OUTPUT_IS_NARROW
  uint pairs[BLOCK_COLUMNS / 2];
#else
  number numbers[BLOCK_COLUMNS];
#endif
} output_run;

#if OUTPUT_IS_NARROW
INLINE output_element run_element(output_run run, int j) { return run.pairs[j / 2] >> j % 2 * 16; }

INLINE uint narrow_pair(float first, float second) {
#if NVIDIA_SM >= 80
  return to_narrow_pair(first, second);
#else
  return to_output(first) | (uint)to_output(second) << 16;
#endif
}
#else
INLINE output_element run_element(output_run run, int j) { return run.numbers[j]; }
#endif

INLINE output_run make_run(const number numbers[BLOCK_COLUMNS]) {
  output_run run;
  UNROLL
  for (int j = 0; j < BLOCK_COLUMNS; j += OUTPUT_IS_NARROW ? 2 : 1)
#if OUTPUT_IS_NARROW
    run.pairs[j / 2] = narrow_pair(numbers[j], numbers[j + 1]);
#else
    run.numbers[j] = numbers[j];
#endif
  return run;
}

INLINE void load_run(number numbers[BLOCK_COLUMNS], global const output_element *address) {
  output_run run;
  UNROLL
  for (int w = 0; w < RUN_WORDS; w++)
    run.words[w] = ((global const output_word *)address)[w];
  UNROLL
  for (int j = 0; j < BLOCK_COLUMNS; j++)
    numbers[j] = from_output(run_element(run, j));
}

INLINE void store_run(global output_element *address, output_run run) {
  UNROLL
  for (int w = 0; w < RUN_WORDS; w++)
    ((global output_word *)address)[w] = run.words[w];
}

INLINE void finish_by_elements(destination d, long row, int row_step, long column, block b) {
  block old;
  UNROLL
  for (int e = 0; e < BLOCK_ROWS * BLOCK_COLUMNS; e++) {
    int i = e / BLOCK_COLUMNS, j = e % BLOCK_COLUMNS;
    old.sums[i][j] = old_value(d, row + i * row_step, column + j);
  }
  UNROLL
  for (int e = 0; e < BLOCK_ROWS * BLOCK_COLUMNS; e++) {
    int i = e / BLOCK_COLUMNS, j = e % BLOCK_COLUMNS;
    finish_over(d, row + i * row_step, column + j, b.sums[i][j], old.sums[i][j]);
  }
}

INLINE void finish_by_words(destination d, long row, int row_step, long column, block b) {
  block old = {0};
  if (!is_zero(d.beta)) {
    UNROLL
    for (int i = 0; i < BLOCK_ROWS; i++)
      load_run(old.sums[i], address_in(d, row, column) + i * row_step * d.row_stride);
  }
  UNROLL
  for (int e = 0; e < BLOCK_ROWS * BLOCK_COLUMNS; e++) {
    int i = e / BLOCK_COLUMNS, j = e % BLOCK_COLUMNS;
    b.sums[i][j] = finished_value(d, row + i * row_step, column + j, b.sums[i][j], old.sums[i][j]);
  }
  UNROLL
  for (int i = 0; i < BLOCK_ROWS; i++)
    store_run(address_in(d, row, column) + i * row_step * d.row_stride, make_run(b.sums[i]));
}

/* Whether the runs that start in this column, in rows this far apart, are aligned words. */
INLINE bool is_in_words(destination d, long row, int row_step, long column) {
  size_t addresses = (size_t)address_in(d, row, column) | row_step * d.row_stride * OUTPUT_BYTES;
  return d.column_stride == 1 && addresses % sizeof(output_word) == 0;
}

INLINE bool is_only_written(destination d) { return is_zero(d.beta) && !is_zero(d.alpha); }

INLINE void finish_block(destination d, long row, int row_step, long column, block b) {
  int height = (BLOCK_ROWS - 1) * row_step + 1;
  if (!block_is_interior(d, row, height, column, BLOCK_COLUMNS) || !is_in_words(d, row, row_step, column)) {
    if (block_is_wanted(d, row, height, column, BLOCK_COLUMNS))
      finish_by_elements(d, row, row_step, column, b);
  } else if (!IS_COMPLEX && is_only_written(d)) {
    /* The commonest case gets straight code of its own, in which the epilogue's tests fold away. */
    d.beta = 0;
    finish_by_words(d, row, row_step, column, b);
  } else {
    finish_by_words(d, row, row_step, column, b);
  }
}
