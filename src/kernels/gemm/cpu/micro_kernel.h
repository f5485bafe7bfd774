/* The micro-kernel: a tile of C in vector registers, TILE_VECTORS of them down each column. */
#pragma once
#include "kernels/gemm/cpu/pairs.h"
#include "kernels/gemm/cpu/plan.h"

#define TILE_ROWS (TILE_VECTORS * VECTOR_ELEMENTS)
#define TILE_COLUMNS (TILE_BROADCASTS / PARTS)
#define LINE_VECTORS (CACHE_LINE_BYTES / (int)sizeof(vec))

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
  vec at[TILE_COLUMNS][TILE_VECTORS];
} tile;

/* Over a tile's columns, and the vectors down each. */
#define FOR_EACH_VECTOR(j, v)                                                                                          \
  UNROLL                                                                                                               \
  for (int j = 0; (j) < TILE_COLUMNS; (j)++)                                                                           \
    UNROLL                                                                                                             \
  for (int v = 0; (v) < TILE_VECTORS; (v)++)

/* Sums the products of A's vectors with each part of B's numbers. Columns past the last repeat it. */
INLINE void accumulate(vec acc[TILE_BROADCASTS][TILE_VECTORS], int vectors, panel a, panel b, int columns, int depths,
                       stream ahead) {
  global const real *b_parts[TILE_BROADCASTS];
  UNROLL
  for (int x = 0; x < TILE_BROADCASTS; x++)
    b_parts[x] = (global const real *)(b.start + min(x / PARTS, columns - 1) * b.row_stride) + x % PARTS;
  global const number *a_column = a.start;
  long b_index = 0;
  NO_UNROLL
  for (int p = depths; p > 0; p--, a_column += a.depth_stride, b_index += b.depth_stride * PARTS) {
    vec a_vectors[TILE_VECTORS];
    UNROLL
    for (int v = 0; v < TILE_VECTORS; v++)
      a_vectors[v] = v < vectors ? load_numbers(a_column + v * VECTOR_ELEMENTS) : 0;
    UNROLL
    for (int v = 0; v < TILE_VECTORS; v += LINE_VECTORS)
      if (v < vectors)
        PREFETCH(ahead.start + v * sizeof(vec));
    ahead.start += ahead.step;
    UNROLL
    for (int x = 0; x < TILE_BROADCASTS; x++) {
      vec b_part = b_parts[x][b_index];
      UNROLL
      for (int v = 0; v < TILE_VECTORS; v++)
        if (v < vectors)
          acc[x][v] = add_packed_product(a_vectors[v], b_part, acc[x][v]);
    }
  }
}

/* Complex products and conjugation cost nothing in the loop: the parts' accumulators are put together only after it. */
INLINE tile multiply_tile(int vectors, panel a, panel b, int columns, int depths, stream ahead) {
  vec acc[TILE_BROADCASTS][TILE_VECTORS] = {0};
  if (vectors == TILE_VECTORS)
    accumulate(acc, TILE_VECTORS, a, b, columns, depths, ahead);
  else if (TILE_VECTORS > 3 && vectors == 3)
    accumulate(acc, 3, a, b, columns, depths, ahead);
  else if (TILE_VECTORS > 2 && vectors == 2)
    accumulate(acc, 2, a, b, columns, depths, ahead);
  else
    accumulate(acc, 1, a, b, columns, depths, ahead);
  tile t;
  real sign = a.conjugate == b.conjugate ? 1 : -1;
  FOR_EACH_VECTOR(j, v) {
#if IS_COMPLEX
    t.at[j][v] =
        conjugate_vector_if(a.conjugate, fma(alternate(-sign, sign), swap_parts(acc[2 * j + 1][v]), acc[2 * j][v]));
#else
    t.at[j][v] = acc[j][v];
#endif
  }
  return t;
}
