/* The epilogue for the interior of an aligned C, where a work-item moves 16 bytes of a row at a time. */
#pragma once
#include "kernels/gemm/nvidia/ptx/warp.h"
#include "kernels/gemm/store_columns.h"

/* A work-item's sums for a run of adjacent columns, in rows that are evenly spaced. */
#define BLOCK_ROWS (OUTPUT_IS_16_BIT ? 2 : 4)
#define BLOCK_COLUMNS (16 / OUTPUT_BYTES)

typedef struct {
  number sums[BLOCK_ROWS][BLOCK_COLUMNS];
} block;

/* A block's row as it lies in C. Narrow elements are held in pairs, since compilers keep a union of parts smaller than
 * a register in memory. */
typedef union {
  uint4 word;
#if OUTPUT_IS_16_BIT
  uint pairs[BLOCK_COLUMNS / 2];
#else
  number numbers[BLOCK_COLUMNS];
#endif
} output_run;

INLINE void load_run(number numbers[BLOCK_COLUMNS], global const output_element *address) {
  output_run run = {*(global const bytes_16 *)address};
  UNROLL
  for (int j = 0; j < BLOCK_COLUMNS; j++)
#if OUTPUT_IS_16_BIT
    numbers[j] = from_output(run.pairs[j / 2] >> j % 2 * 16);
#else
    numbers[j] = run.numbers[j];
#endif
}

#if OUTPUT_IS_16_BIT
INLINE uint narrow_pair(float first, float second) {
#if NVIDIA_SM >= 80
  return to_narrow_pair(first, second);
#else
  return to_output_pair(first, second);
#endif
}
#endif

INLINE void store_run(global output_element *address, const number numbers[BLOCK_COLUMNS]) {
  output_run run;
  UNROLL
  for (int j = 0; j < BLOCK_COLUMNS; j += OUTPUT_IS_16_BIT ? 2 : 1)
#if OUTPUT_IS_16_BIT
    run.pairs[j / 2] = narrow_pair(numbers[j], numbers[j + 1]);
#else
    run.numbers[j] = numbers[j];
#endif
  *(global bytes_16 *)address = run.word;
}

INLINE void finish_block(destination d, long row, int row_step, long column, block b) {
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
    store_run(address_in(d, row, column) + i * row_step * d.row_stride, b.sums[i]);
}

/* Whether a part of C is interior, and its rows start with whole words. */
INLINE bool lies_in_runs(destination d, long row, int rows, long column, int columns) {
  size_t addresses = (size_t)address_in(d, row, column) | d.row_stride * OUTPUT_BYTES;
  return block_is_interior(d, row, rows, column, columns) && d.column_stride == 1 && addresses % sizeof(uint4) == 0;
}

/* The commonest case gets straight code of its own: with a constant beta, the epilogue's tests fold away. */
INLINE bool is_only_written(destination d) { return !IS_COMPLEX && is_zero(d.beta) && !is_zero(d.alpha); }

INLINE destination without_beta(destination d) {
  d.beta = 0;
  return d;
}

INLINE block read_block(part p, int row, int row_step, int column) {
  union {
    block whole;
    uint4 words[BLOCK_ROWS][BLOCK_COLUMNS / WIDEST];
  } b;
  UNROLL
  for (int i = 0; i < BLOCK_ROWS; i++) {
    UNROLL
    for (int j = 0; j < BLOCK_COLUMNS; j += WIDEST)
      b.words[i][j / WIDEST] = *(local const uint4 *)(p.sums + sum_offset(row + i * row_step, column + j));
  }
  return b.whole;
}

/* Called by each of some workers. Runs pay where elements are small, and there is a block for everyone. */
INLINE void finish_part(destination d, part p, uint worker, int workers) {
  int across = p.columns / BLOCK_COLUMNS, step = p.rows / BLOCK_ROWS;
  if (IS_DOUBLE || TEAMS > 1 || across * step < workers || !lies_in_runs(d, p.row, p.rows, p.column, p.columns)) {
    finish_columns(d, p, worker, workers);
    return;
  }
  NO_UNROLL
  for (uint index = worker; index < across * step; index += workers) {
    int row = index / across, column = index % across * BLOCK_COLUMNS;
    block b = read_block(p, row, step, column);
    if (is_only_written(d))
      finish_block(without_beta(d), p.row + row, step, p.column + column, b);
    else
      finish_block(d, p.row + row, step, p.column + column, b);
  }
}
