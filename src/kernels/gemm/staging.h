/* A block of accumulators that is staged in local memory, so that a GPU can store it in another order than it was
 * computed in.
 *
 * The kernel defines staged_offset(), which keeps each aligned 16 bytes of a row together. Each of TEAMS teams may have
 * laid out accumulators of its own, TEAM_NUMBERS apart. */
#pragma once
#include "kernels/gemm/problem.h"

#ifndef TEAMS
#define TEAMS 1
#define TEAM_NUMBERS 0
#endif

INLINE uint staged_offset(uint row, uint column);

typedef struct {
  local const number *acc;
  long row, column;  /* of its corner, which lies within C */
  int rows, columns; /* constant powers of two */
} staged_block;

/* For a conjugated C64 A, warp_step.h sums the conjugate. */
INLINE number staged_at(staged_block p, int row, int column) {
  number sum = p.acc[staged_offset(row, column)];
  UNROLL
  for (int team = 1; team < TEAMS; team++)
    sum += p.acc[team * TEAM_NUMBERS + staged_offset(row, column)];
  return conjugate_if(TYPE == C64 && CONJUGATES & 1, sum);
}
