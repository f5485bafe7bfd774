/* Moves a block on a CPU: as vectors if its two ends lie alike, as squares if they lie across each other, and else an
 * element at a time. */
#pragma once
#include "kernels/gemm/cpu/square.h"
#include "kernels/gemm/transfer.h"

/* A block of the source or the target of transfer.h, or of plain numbers. Which one must be a constant. */
typedef struct {
  global const void *start;
  long row_stride, column_stride;
  bool is_plain;
} block_end;

typedef struct {
  block_end from, to;
  int rows, columns;
  number factor;
  bool conjugates;
} move;

INLINE block_end transposed_end(block_end e) { return (block_end){e.start, e.column_stride, e.row_stride, e.is_plain}; }

INLINE move transposed_move(move m) {
  return (move){transposed_end(m.from), transposed_end(m.to), m.columns, m.rows, m.factor, m.conjugates};
}

#define ADDRESS_IN(end, type, i, j) ((global type *)(end).start + (i) * (end).row_stride + (j) * (end).column_stride)

INLINE void move_element(move m, int i, int j) {
  number n =
      m.from.is_plain ? *ADDRESS_IN(m.from, number, i, j) : load_source(ADDRESS_IN(m.from, source_element, i, j));
  n = scale(m.factor, conjugate_if(m.conjugates, n));
  if (m.to.is_plain)
    *ADDRESS_IN(m.to, number, i, j) = n;
  else
    store_target(ADDRESS_IN(m.to, target_element, i, j), n);
}

INLINE vec take_vector(move m, int i, int j) {
  vec v = m.from.is_plain ? load_numbers(ADDRESS_IN(m.from, number, i, j))
                          : load_vector_as(ADDRESS_IN(m.from, source_element, i, j), SOURCE_TYPE);
  return scale_vector(m.factor, conjugate_vector_if(m.conjugates, v));
}

INLINE void put_vector(move m, int i, int j, vec v) {
  if (m.to.is_plain)
    store_numbers(ADDRESS_IN(m.to, number, i, j), v);
  else
    store_vector_as(ADDRESS_IN(m.to, target_element, i, j), v, OUTPUT_TYPE);
}

/* A column's last vector overlaps the one before it. It is taken first, since the two ends may be one. */
INLINE void move_vectors(move m) {
  m.from.row_stride = m.to.row_stride = 1;
  int last = m.rows - VECTOR_ELEMENTS;
  PLAIN_LOOP
  for (int j = 0; j < m.columns; j++) {
    vec tail = take_vector(m, last, j);
    PLAIN_LOOP
    for (int i = 0; i < last; i += VECTOR_ELEMENTS)
      put_vector(m, i, j, take_vector(m, i, j));
    put_vector(m, last, j, tail);
  }
}

INLINE void move_square(move m, int i, int j) {
  vec square[VECTOR_ELEMENTS];
  UNROLL
  for (int x = 0; x < VECTOR_ELEMENTS; x++)
    square[x] = take_vector(m, i + x, j);
  transpose_square(square);
  UNROLL
  for (int x = 0; x < VECTOR_ELEMENTS; x++)
    put_vector(m, i, j + x, square[x]);
}

/* Goes along the longer side first. The last squares overlap those before them. */
INLINE void move_squares(move m) {
  m.from.column_stride = m.to.row_stride = 1;
  PLAIN_LOOP
  for (int line = 0; line < min(m.rows, m.columns); line += VECTOR_ELEMENTS) {
    PLAIN_LOOP
    for (int place = 0; place < max(m.rows, m.columns); place += VECTOR_ELEMENTS)
      move_square(m, min(m.rows < m.columns ? line : place, m.rows - VECTOR_ELEMENTS),
                  min(m.rows < m.columns ? place : line, m.columns - VECTOR_ELEMENTS));
  }
}

INLINE void move_elements(move m) {
  m = m.rows < m.columns ? transposed_move(m) : m;
  PLAIN_LOOP
  for (int j = 0; j < m.columns; j++) {
    PLAIN_LOOP
    for (int i = 0; i < m.rows; i++)
      move_element(m, i, j);
  }
}

INLINE void move_block(move m) {
  m = m.to.row_stride != 1 ? transposed_move(m) : m;
  bool stores_vectors = !CHANGES_PRECISION && m.to.row_stride == 1 && m.rows >= VECTOR_ELEMENTS;
  if (stores_vectors && m.from.row_stride == 1)
    move_vectors(m);
  else if (stores_vectors && m.from.column_stride == 1 && m.columns >= VECTOR_ELEMENTS)
    move_squares(m);
  else
    move_elements(m);
}
