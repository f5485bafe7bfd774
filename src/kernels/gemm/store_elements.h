/* The epilogue for any part of C. Neighbours take adjacent columns, so a GPU moves whole lines of memory whatever their
 * alignment, and a work-item finds once which rows of its column are wanted. */
#pragma once
#include "kernels/gemm/staging.h"

/* Evenly spaced rows of one column, which a work-item has under way together. */
#define LONGEST_SHARE (64 / NUMBER_BYTES)

typedef struct {
  int row, step, count, column;
  int first, end; /* of the column's wanted rows */
  int diagonal;   /* the row on C's diagonal */
} share;

INLINE share make_share(destination d, staged_block p, int row, int step, int count, int column) {
  int diagonal = clamp(p.column + column - p.row, -1L, (long)p.rows);
  int end = p.column + column < d.columns ? min(d.rows - p.row, (long)p.rows) : 0;
  share s = {row, step, count, column, 0, end, diagonal};
  if (TRIANGULAR && d.flags & LAYOUT_LOWER)
    s.first = max(diagonal, 0);
  else if (TRIANGULAR)
    s.end = min(s.end, diagonal + 1);
  return s;
}

INLINE bool is_wanted(share s, int e) {
  return (!TRIANGULAR || e * s.step >= s.first - s.row) && e * s.step < s.end - s.row;
}

/* A load waits for the stores before it, so all that is read comes first. */
INLINE void store_share(destination d, staged_block p, share s, const bool is_whole) {
  global output_element *start = address_in(d, p.row + s.row, p.column + s.column);
  global const output_element *address = addend_address(d, p.row + s.row, p.column + s.column);
  output_element elements[LONGEST_SHARE] = {0};
  if (!is_zero(d.beta)) {
    UNROLL
    for (int e = 0; e < LONGEST_SHARE; e++, address += s.step * addend_of(d).row_stride)
      if (e < s.count && (is_whole || is_wanted(s, e)))
        elements[e] = *address;
  }
  UNROLL
  for (int e = 0, row = s.row; e < LONGEST_SHARE; e++, row += s.step)
    if (e < s.count)
      elements[e] = to_output(element_result(d, p.row + (is_whole ? row : min(row, s.end - 1)), p.column + s.column,
                                             row == s.diagonal, staged_at(p, row, s.column), from_output(elements[e])));
  UNROLL
  for (int e = 0; e < LONGEST_SHARE; e++, start += s.step * d.row_stride)
    if (e < s.count && (is_whole || is_wanted(s, e)))
      *start = elements[e];
}

INLINE void store_by_elements(destination d, staged_block p, uint worker, int workers) {
  int count = LESSER(GREATER(p.rows * p.columns / workers, 1), LESSER(p.rows, LONGEST_SHARE)), step = p.rows / count;
  NO_UNROLL
  for (uint index = worker; index < step * p.columns; index += workers) {
    share s = make_share(d, p, index / p.columns, step, count, index % p.columns);
    /* A long share that is all wanted is worth code without tests. */
    if (count > 4 && is_wanted(s, 0) && is_wanted(s, count - 1))
      store_share(d, p, s, true);
    else if (s.first < s.end)
      store_share(d, p, s, false);
  }
}
