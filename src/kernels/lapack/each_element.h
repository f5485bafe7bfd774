/* Walks the elements of a batch of matrices, along their rows if `by_rows` and else down their columns. A work-item
 * takes SPAN adjacent ones. */
#pragma once
#include "kernels/lapack/block.h"

typedef struct {
  long member, row, column;
} position;

INLINE position first_position(matrix_layout a, bool by_rows) {
  long rest = (long)get_global_id(0) * SPAN;
  long along = take_digit(&rest, by_rows ? a.columns : a.rows), line = take_digit(&rest, by_rows ? a.rows : a.columns);
  return by_rows ? (position){rest, line, along} : (position){rest, along, line};
}

INLINE position next_position(position p, matrix_layout a, bool by_rows) {
  if (by_rows ? ++p.column < a.columns : ++p.row < a.rows)
    return p;
  if (by_rows)
    return p.row + 1 < a.rows ? (position){p.member, p.row + 1, 0} : (position){p.member + 1, 0, 0};
  return p.column + 1 < a.columns ? (position){p.member, 0, p.column + 1} : (position){p.member + 1, 0, 0};
}

#define FOR_EACH_POSITION(p, a, by_rows, members)                                                                      \
  position p = first_position(a, by_rows);                                                                             \
  for (int step = 0; step < SPAN && (p).member < (members); step++, (p) = next_position(p, a, by_rows))
