/* A square of numbers in a CPU's vector registers, a vector for each column. */
#pragma once
#include "common/lanes.h"
#include "level3/transfer.h"

/* A CPU takes long to compile, so large functions are kept to one copy and rare loops to their plain form. Without the
 * width, a compiler may split AVX-512 vectors in two. */
#define SHARED static __attribute__((noinline, min_vector_width(512)))
#define PLAIN_LOOP _Pragma("clang loop unroll(disable) vectorize(disable)")

/* The numbers at the even or the odd places of `low`, and then those of `high`. */
INLINE lanes every_other(lanes low, lanes high, bool odd) {
#if LANE_ELEMENTS == 1
  return odd ? high : low;
#elif IS_COMPLEX
  lanes v;
  v.lo.even = odd ? low.even.odd : low.even.even;
  v.lo.odd = odd ? low.odd.odd : low.odd.even;
  v.hi.even = odd ? high.even.odd : high.even.even;
  v.hi.odd = odd ? high.odd.odd : high.odd.even;
  return v;
#else
  return odd ? (lanes)(low.odd, high.odd) : (lanes)(low.even, high.even);
#endif
}

INLINE void transpose_square(lanes square[LANE_ELEMENTS]) {
  UNROLL
  for (int round = 1; round < LANE_ELEMENTS; round *= 2) {
    lanes before[LANE_ELEMENTS];
    UNROLL
    for (int i = 0; i < LANE_ELEMENTS; i++)
      before[i] = square[i];
    UNROLL
    for (int i = 0; i < LANE_ELEMENTS; i++)
      square[i] = every_other(before[2 * i % LANE_ELEMENTS], before[2 * i % LANE_ELEMENTS + 1], 2 * i >= LANE_ELEMENTS);
  }
}

/* Loads a block of at most a square's size, with any strides. The rest of the square is zero. */
INLINE void load_square(lanes square[LANE_ELEMENTS], global const source_element *from, long row_stride,
                        long column_stride, int rows, int columns) {
  bool by_columns = row_stride == 1 && rows == LANE_ELEMENTS;
  if (by_columns || (column_stride == 1 && columns == LANE_ELEMENTS)) {
    int lines = by_columns ? columns : rows;
    long line_stride = by_columns ? column_stride : row_stride;
    UNROLL
    for (int i = 0; i < LANE_ELEMENTS; i++)
      square[i] = i < lines ? load_lanes_as(from + i * line_stride, SOURCE_TYPE) : 0;
    if (!by_columns)
      transpose_square(square);
    return;
  }
  lane_parts parts[LANE_ELEMENTS] = {0};
  PLAIN_LOOP
  for (int j = 0; j < columns; j++) {
    PLAIN_LOOP
    for (int i = 0; i < rows; i++)
      parts[j].numbers[i] = load_source(from + i * row_stride + j * column_stride);
  }
  UNROLL
  for (int j = 0; j < LANE_ELEMENTS; j++)
    square[j] = parts[j].whole;
}

/* Stores a square's first rows and columns, and leaves it undefined. */
INLINE void store_square(lanes square[LANE_ELEMENTS], global target_element *to, long row_stride, long column_stride,
                         int rows, int columns) {
  bool by_columns = row_stride == 1 && rows == LANE_ELEMENTS;
  if (!CHANGES_PRECISION && (by_columns || (column_stride == 1 && columns == LANE_ELEMENTS))) {
    int lines = by_columns ? columns : rows;
    long line_stride = by_columns ? column_stride : row_stride;
    if (!by_columns)
      transpose_square(square);
    UNROLL
    for (int i = 0; i < LANE_ELEMENTS; i++)
      if (i < lines)
        store_lanes_as(to + i * line_stride, square[i], OUTPUT_TYPE);
    return;
  }
  lane_parts parts[LANE_ELEMENTS];
  UNROLL
  for (int j = 0; j < LANE_ELEMENTS; j++)
    parts[j].whole = square[j];
  PLAIN_LOOP
  for (int j = 0; j < columns; j++) {
    PLAIN_LOOP
    for (int i = 0; i < rows; i++)
      store_target(to + i * row_stride + j * column_stride, parts[j].numbers[i]);
  }
}
