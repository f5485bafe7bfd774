/* The epilogue of a thin tile on a GPU, whose depth TEAMS teams have shared. Each leaves its accumulators in local
 * memory, column by column. */
#pragma once
#include "kernels/gemm/tiles.h"

/* The padding puts the teams' shares of an element in different banks. */
#define SHARE_PITCH(columns) (TILE_M * (columns) + 1)

INLINE uint share_offset(uint team, uint row, uint column, int columns) {
  return team * SHARE_PITCH(columns) + column * TILE_M + row;
}

/* Called by the whole group. Adds up the shares of these columns in a fixed order, and stores them. */
INLINE void store_shares(destination d, local const number *shares, long row, int column, int columns, int group_size) {
  NO_UNROLL
  for (uint index = get_local_id(0); index < TILE_M * columns; index += group_size) {
    number sum = 0;
#pragma unroll 8
    for (int team = 0; team < TEAMS; team++)
      sum += shares[team * SHARE_PITCH(columns) + index];
    store_element(d, row + index % TILE_M, column + index / TILE_M, sum);
  }
}
