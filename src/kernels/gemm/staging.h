/* A part of C's sums on their way through local memory, which lets a GPU store them in another order than it made them.
 *
 * The kernel defines sum_offset(), which keeps each aligned 16 bytes of a row together. Each of TEAMS teams may have
 * laid out sums of its own, TEAM_NUMBERS apart. */
#pragma once
#include "kernels/gemm/problem.h"

#ifndef TEAMS
#define TEAMS 1
#define TEAM_NUMBERS 0
#endif

INLINE uint sum_offset(uint row, uint column);

typedef struct {
  local const number *sums;
  long row, column;  /* of its corner, which lies within C */
  int rows, columns; /* constant powers of two */
} part;

/* For a conjugated C64 A, warp_step.h sums the conjugate. */
INLINE number sum_at(part p, int row, int column) {
  number sum = p.sums[sum_offset(row, column)];
  UNROLL
  for (int team = 1; team < TEAMS; team++)
    sum += p.sums[team * TEAM_NUMBERS + sum_offset(row, column)];
  return conjugate_if(TYPE == C64 && CONJUGATES & 1, sum);
}
