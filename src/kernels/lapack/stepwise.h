/* A panel of up to WIDTH columns that stays in global memory, with its rows shared among groups that never wait for
 * each other. So it runs on any GPU, at any height.
 *
 * Each column needs something from all the rows: LU the greatest element, and QR some sums. The groups leave their
 * parts of that in notes, and the end of the launch makes them visible. Launch `step` therefore finishes the column
 * before `step` from the last launch's notes, and then writes the notes for column `step`. A group reads no rows of A
 * but its own. */
#pragma once
#include "kernels/lapack/columns.h"
#include "kernels/lapack/constants.h"

/* For each note, the host reserves WIDTH numbers and 16 bytes more. */
typedef struct {
  number row[WIDTH];
  long label; /* LU's position of the row, or the exponent by which QR has scaled it */
} note;

#define STEP_PARAMETERS , global note *notes, int groups, long notes_offset, int step
#define OWN_SHARE() share_of(layout.rows, (global note *)((global ulong *)notes + notes_offset), groups)

/* A group's part of one batch member's panel. The first group has all the rows that meet the diagonal. */
typedef struct {
  long member, height, top, bottom;
  int groups, rank;
  global note *notes;
} share;

INLINE share share_of(long rows, global note *notes, int groups) {
  uint group = get_group_id(0), member = group / groups, rank = group % groups;
  long height = (quotient(rows - 1, groups) / WIDTH + 1) * WIDTH, top = rank * height;
  return (share){member, height, top, min(top + height, rows), groups, rank, notes + 2L * member * (groups + 1)};
}

/* Steps alternate between two sets of notes, so that none is overwritten while another group reads it. */
INLINE global note *note_of(share s, int rank, int step) { return s.notes + step % 2 * (s.groups + 1) + rank; }

/* The note after the last group's has the row in which a column meets the diagonal. */
INLINE global number *diagonal_row(share s, int step) { return note_of(s, s.groups, step)->row; }

INLINE void copy_row(block a, long row, int columns, global number *target) {
  if (OWN_ID < columns)
    target[OWN_ID] = *at(a, row, OWN_ID);
}

/* Shares a group's rows from `first` on among its work-items, each of which always gets the same ones. */
#define FOR_OWN_ROWS_FROM(i, s, first) FOR_OWN(i, (s).top, (s).bottom) if ((i) >= (first))

/* Subtracts factor times `weights` from row i, right of column j, and stores the factor in column j. Several loads come
 * before the first store, since the compiler could not move them there. */
INLINE void update_row(block a, long i, int j, int columns, number factor, local const number *weights) {
  enum { AT_ONCE = 64 / sizeof(number) };
  for (int left = j + 1; left < columns; left += AT_ONCE) {
    number held[AT_ONCE];
    FOR_COUNT(c, AT_ONCE) { held[c] = left + c < columns ? *at(a, i, left + c) : 0; }
    FOR_COUNT(c, AT_ONCE) {
      if (left + c < columns)
        *at(a, i, left + c) = multiply_add(-factor, weights[left + c], held[c]);
    }
  }
  *at(a, i, j) = factor;
}
