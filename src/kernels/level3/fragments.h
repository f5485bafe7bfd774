/* The epilogue of a warp's sums, WARP_M by WARP_N real numbers in rows of warp.h's fragments. For C32 the odd
 * columns are the imaginary sums. For C64 a fragment has 8 rows, and their imaginary sums as its other 8.
 *
 * A lane holds only two adjacent sums of a row, which for F32 and less would make for narrow stores. So where a warp is
 * wide enough, a strip of 16 by 64 at a time passes through its own piece of local memory, and each lane takes 16 bytes
 * of C's rows from there. */
#pragma once
#include "level3/stages.h"
#include "nvidia/hopper.h"

#define FRAGMENTS_DOWN (WARP_M / (TYPE == C64 ? 8 : 16))
#define FRAGMENTS_ACROSS (WARP_N / 8)
#define SUMS (FRAGMENTS_DOWN * FRAGMENTS_ACROSS * 4)

#define STRIP_ROWS 16
#define STRIP_REALS 64

#define USES_STRIPS (!IS_DOUBLE && WARP_N >= STRIP_REALS)

/* Narrow results that are only written are rounded first, and pass WRITTEN_COLUMNS at a time, in padded rows. With
 * ASYNC_STORES the copy engine takes them from there while the warp goes on. */
#ifndef ASYNC_STORES
#define ASYNC_STORES 0
#endif
#define WRITTEN_COLUMNS (ASYNC_STORES ? WARP_N : STRIP_REALS)
#define WRITTEN_PITCH (WRITTEN_COLUMNS / 2 + 4)

/* The local memory that each warp needs. */
#define STRIP_FLOATS (USES_STRIPS ? STRIP_ROWS * GREATER(STRIP_REALS, OUTPUT_IS_NARROW * WRITTEN_PITCH) : 4)

#if USES_STRIPS
#define BLOCK_ROWS (OUTPUT_IS_NARROW ? 2 : 4)
#define BLOCK_COLUMNS (16 / OUTPUT_BYTES)
#else
#define BLOCK_ROWS (WARP_M / 8)
#define BLOCK_COLUMNS (TYPE == C32 ? 1 : 2)
#endif
#include "level3/tiles.h"

#if USES_STRIPS
#define RUN_REALS (BLOCK_COLUMNS * PARTS)
#define LANES_ACROSS (STRIP_REALS / RUN_REALS)
#define LANES_DOWN (WARP_SIZE / LANES_ACROSS)

/* Groups of four sums trade places from row to row, so that neither writing nor reading has bank conflicts. */
INLINE local float *strip_address(local float *strip, int row, int column) {
  return strip + row * STRIP_REALS + (column ^ (row % 4 * 8 ^ column / 32 * 4));
}

/* Where a lane's pair-th pair of sums lies in a strip. */
INLINE int2 pair_place(int pair) { return (int2)(lane_id() / 4 + pair % 2 * 8, pair / 2 * 8 + lane_id() % 4 * 2); }

/* Waits until all that the warp last put in its strip has been read. */
INLINE void await_strip(void) {
#if ASYNC_STORES
  await_store_sources();
#endif
  sync_warp();
}

INLINE void finish_strip(destination d, local float *strip, long row, long column, const float *sums) {
  if (!block_is_wanted(d, row, STRIP_ROWS, column, STRIP_REALS / PARTS))
    return;
  int lane = lane_id();
  await_strip();
  UNROLL
  for (int pair = 0; pair < STRIP_REALS / 4; pair++)
    *(local float2 *)strip_address(strip, pair_place(pair).x, pair_place(pair).y) =
        (float2)(sums[2 * pair], sums[2 * pair + 1]);
  sync_warp();

  int first_real = lane % LANES_ACROSS * RUN_REALS;
  NO_UNROLL
  for (int pass = 0; pass < STRIP_ROWS; pass += BLOCK_ROWS * LANES_DOWN) {
    int first_row = pass + lane / LANES_ACROSS;
    union {
      block sums;
      float4 quads[BLOCK_ROWS][RUN_REALS / 4];
    } part;
    UNROLL
    for (int i = 0; i < BLOCK_ROWS; i++) {
      UNROLL
      for (int quad = 0; quad < RUN_REALS / 4; quad++)
        part.quads[i][quad] = *(local float4 *)strip_address(strip, first_row + i * LANES_DOWN, first_real + 4 * quad);
    }
    finish_block(d, row + first_row, LANES_DOWN, column + first_real / PARTS, part.sums);
  }
}

#if OUTPUT_IS_NARROW
INLINE uint rounded_pair(destination d, long row, long column, const float *sums, int pair) {
  row += pair_place(pair).x;
  column += pair_place(pair).y;
  return to_narrow_pair(finished_value(d, row, column, sums[2 * pair], 0),
                        finished_value(d, row, column + 1, sums[2 * pair + 1], 0));
}

INLINE void write_strip(destination d, local uint *strip, long row, long column, const float *sums) {
  int lane = lane_id();
  await_strip();
  UNROLL
  for (int first = 0; first < WRITTEN_COLUMNS / 4; first += 4) {
    uint pairs[4];
    UNROLL
    for (int p = 0; p < 4; p++)
      pairs[p] = rounded_pair(d, row, column, sums, first + p);
#if ASYNC_STORES
    store_matrices(shared_address(strip + lane % 16 * WRITTEN_PITCH + lane / 16 * 4 + 2 * first),
                   (uint4)(pairs[0], pairs[1], pairs[2], pairs[3]));
#else
    UNROLL
    for (int p = 0; p < 4; p++)
      strip[pair_place(first + p).x * WRITTEN_PITCH + pair_place(first + p).y / 2] = pairs[p];
#endif
  }
#if ASYNC_STORES
  publish_to_copy_engine();
  sync_warp();
  if (lane < STRIP_ROWS)
    start_store(address_in(d, row + lane, column), shared_address(strip + lane * WRITTEN_PITCH), WRITTEN_COLUMNS * 2);
#else
  sync_warp();
  global output_element *first = address_in(d, row + lane / 8, column) + lane % 8 * 8;
  UNROLL
  for (int i = 0; i < STRIP_ROWS; i += 4)
    *(global uint4 *)(first + i * d.row_stride) =
        *(local uint4 *)(strip + (i + lane / 8) * WRITTEN_PITCH + lane % 8 * 4);
#endif
}
#endif

INLINE void finish_fragments(destination d, local float *strip, long row, long column, const float *sums) {
#if OUTPUT_IS_NARROW
  if (block_is_interior(d, row, WARP_M, column, WARP_N) && is_in_words(d, row, 1, column) && is_only_written(d)) {
    d.beta = 0;
    UNROLL
    for (int j = 0; j < FRAGMENTS_DOWN * WARP_N; j += WRITTEN_COLUMNS)
      write_strip(d, (local uint *)strip, row + j / WARP_N * STRIP_ROWS, column + j % WARP_N, sums + j / 2);
    return;
  }
#endif
  UNROLL
  for (int j = 0; j < FRAGMENTS_DOWN * WARP_N; j += STRIP_REALS)
    finish_strip(d, strip, row + j / WARP_N * STRIP_ROWS, column + j % WARP_N / PARTS, sums + j / 2);
}

#else
INLINE void finish_fragments(destination d, local float *strip, long row, long column, const real *sums) {
  UNROLL
  for (int j = 0; j < FRAGMENTS_ACROSS; j++) {
    block part;
    UNROLL
    for (int e = 0; e < BLOCK_ROWS * BLOCK_COLUMNS; e++) {
      int i = e / BLOCK_COLUMNS, rows = TYPE == C64 ? 1 : 2;
      const real *sum = sums + (i / rows * FRAGMENTS_ACROSS + j) * 4 + i % rows * 2 + e % BLOCK_COLUMNS;
      part.sums[i][e % BLOCK_COLUMNS] = make_number(sum[0], sum[TYPE == C64 ? 2 : PARTS - 1]);
    }
    finish_block(d, row + lane_id() / 4, 8, column + (4 * j + lane_id() % 4) * BLOCK_COLUMNS, part);
  }
}
#endif
