/* The measured costs of the GPU engines' tilings, which the cost model starts from. */
#pragma once
#include "gemm/tiling.h"

/* In nanoseconds. The first two are what a step of the main loop, and the start and epilogue of a tile, add to a busy
 * compute unit's work. The latencies are how long those take a group that has the unit to itself, and count only where
 * several groups can share a unit. */
typedef struct {
  int step, tile, step_latency, tile_latency;
} tiling_cost;

typedef struct {
  const char *engine, *table;
  int rows, columns, depth;
  tiling_cost cost;
} measured_tiling;

/* Ending with one that has no engine. */
extern const measured_tiling h100_costs[];

/* The measured cost of a tiling, or else an estimate from its size. */
tiling_cost cost_of(const device *d, const char *engine, const tiling_table *table, const tiling *t);
