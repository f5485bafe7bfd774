/* The micro-kernel: a tile of C in vector registers, TILE_VECTORS of them down each column. */
#pragma once
#include "level3/cpu_pack.h"
#include "level3/cpu_plan.h"

#define TILE_COLUMNS (TILE_BROADCASTS / PARTS)
#define LINE_VECTORS (64 / (int)sizeof(lanes))

/* OpenCL's own prefetch() does nothing on PoCL, and must not point outside a buffer. */
#if defined(__x86_64__) || defined(__aarch64__)
#define PREFETCH(address) __builtin_prefetch((const void *)(size_t)(address))
#else
#define PREFETCH(address) (void)(address)
#endif

/* What the micro-kernel reads of an operand: a packed panel, or the operand in place. A's rows are adjacent. */
typedef struct {
  global const number *start;
  long row_stride, depth_stride;
  bool conjugate;
} panel;

/* Memory that the micro-kernel prefetches on the side, moving on by some bytes at each depth. */
typedef struct {
  global const char *start;
  long step;
} stream;

typedef struct {
  lanes at[TILE_COLUMNS][TILE_VECTORS];
} tile;

/* Sums the products of A's vectors with each part of B's numbers. Columns past the last repeat it. */
INLINE void accumulate(lanes sums[TILE_BROADCASTS][TILE_VECTORS], int vectors, panel a, panel b, int columns,
                       int depths, stream ahead) {
  global const real *b_parts[TILE_BROADCASTS];
  UNROLL
  for (int x = 0; x < TILE_BROADCASTS; x++)
    b_parts[x] = (global const real *)(b.start + min(x / PARTS, columns - 1) * b.row_stride) + x % PARTS;
  global const number *a_column = a.start;
  long b_index = 0;
  NO_UNROLL
  for (int p = depths; p > 0; p--, a_column += a.depth_stride, b_index += b.depth_stride * PARTS) {
    lanes a_vectors[TILE_VECTORS];
    UNROLL
    for (int v = 0; v < TILE_VECTORS; v++)
      a_vectors[v] = v < vectors ? load_numbers(a_column + v * LANE_ELEMENTS) : 0;
    UNROLL
    for (int v = 0; v < TILE_VECTORS; v += LINE_VECTORS)
      PREFETCH(ahead.start + v * sizeof(lanes));
    ahead.start += ahead.step;
    UNROLL
    for (int x = 0; x < TILE_BROADCASTS; x++) {
      lanes b_part = b_parts[x][b_index];
      UNROLL
      for (int v = 0; v < TILE_VECTORS; v++)
        if (v < vectors)
          sums[x][v] = fma(a_vectors[v], b_part, sums[x][v]);
    }
  }
}

/* Complex products and conjugation cost nothing in the loop: the parts' sums are put together only after it. */
INLINE tile multiply_tile(int vectors, panel a, panel b, int columns, int depths, stream ahead) {
  lanes sums[TILE_BROADCASTS][TILE_VECTORS] = {0};
  if (vectors == TILE_VECTORS)
    accumulate(sums, TILE_VECTORS, a, b, columns, depths, ahead);
  else if (TILE_VECTORS > 3 && vectors == 3)
    accumulate(sums, 3, a, b, columns, depths, ahead);
  else if (TILE_VECTORS > 2 && vectors == 2)
    accumulate(sums, 2, a, b, columns, depths, ahead);
  else
    accumulate(sums, 1, a, b, columns, depths, ahead);
  tile t;
  real sign = a.conjugate == b.conjugate ? 1 : -1;
  UNROLL
  for (int j = 0; j < TILE_COLUMNS; j++) {
    UNROLL
    for (int v = 0; v < TILE_VECTORS; v++)
#if IS_COMPLEX
      t.at[j][v] =
          conjugate_lanes_if(a.conjugate, fma(alternate(-sign, sign), swap_parts(sums[2 * j + 1][v]), sums[2 * j][v]));
#else
      t.at[j][v] = sums[j][v];
#endif
  }
  return t;
}

/* Whether finish_lanes() can store into C. */
INLINE bool takes_lanes(destination d) {
  return d.row_stride == 1 && !is_zero(d.alpha) && (!BIASED || d.bias_row_stride == 0 || d.bias_row_stride == 1);
}

ACTIVATION_FUNCTION(activate_lanes, lanes)

/* finish() for a vector of interior elements. */
INLINE void finish_lanes(destination d, long row, long column, lanes sum) {
  global output_element *address = d.start + row + column * d.column_stride;
  lanes v = scale_lanes(d.alpha, sum);
  if (!is_zero(d.beta))
    v = scale_add_lanes(d.beta, load_output_lanes(address), v);
  if (BIASED) {
    global const output_element *bias = d.bias + row * d.bias_row_stride + column * d.bias_column_stride;
    number first = load_output(bias);
    lanes repeated = alternate(real_part(first), IS_COMPLEX ? imaginary_part(first) : real_part(first));
    v += conjugate_lanes_if(d.conjugate_bias, d.bias_row_stride ? load_output_lanes(bias) : repeated);
  }
  store_output_lanes(address, activate_lanes(v));
}

SHARED void finish_any_tile(const destination *target, long row, int vectors, long column, int columns, const tile *t) {
  destination d = *target;
  PLAIN_LOOP
  for (int j = 0; j < columns; j++) {
    PLAIN_LOOP
    for (int v = 0; v < vectors; v++) {
      long first = row + v * LANE_ELEMENTS;
      if (takes_lanes(d) && block_is_interior(d, first, LANE_ELEMENTS, column + j, 1)) {
        finish_lanes(d, first, column + j, t->at[j][v]);
      } else if (block_is_wanted(d, first, LANE_ELEMENTS, column + j, 1)) {
        lane_parts sums = {t->at[j][v]};
        PLAIN_LOOP
        for (int i = 0; i < min(d.rows - first, (long)LANE_ELEMENTS); i++)
          finish(d, first + i, column + j, sums.numbers[i]);
      }
    }
  }
}

/* The common case goes straight from the registers. It is unrolled, so it is kept to epilogues that are short. */
INLINE void finish_tile(const destination *d, long row, int vectors, long column, int columns, tile t) {
  bool is_short =
      !OUTPUT_IS_NARROW && ACTIVATION != GELU && imaginary_part(d->alpha) == 0 && imaginary_part(d->beta) == 0;
  if (is_short && takes_lanes(*d) && block_is_interior(*d, row, TILE_ROWS, column, TILE_COLUMNS)) {
    destination copy = *d;
    UNROLL
    for (int j = 0; j < TILE_COLUMNS; j++) {
      UNROLL
      for (int v = 0; v < TILE_VECTORS; v++)
        finish_lanes(copy, row + v * LANE_ELEMENTS, column + j, t.at[j][v]);
    }
  } else {
    tile spilled = t;
    finish_any_tile(d, row, vectors, column, columns, &spilled);
  }
}
