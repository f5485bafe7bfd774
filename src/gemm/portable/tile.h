/* The tile engine multiplies with FMA instructions, from tiles in local memory. It runs on any GPU. */
#pragma once
#include "gemm/engine.h"

extern const gemm_engine tile_engine;

/* A profile gives any tiling, by these parameters. */
extern const tunable_family gemm_tile_family;
enum { TILE_ROWS, TILE_COLUMNS, TILE_DEPTH, ITEM_ROWS, ITEM_COLUMNS, TILE_TEAMS, TILE_IMAGES };

tiling tiling_with(const parameter_values *values);

static inline int tile_group_size(const tiling *t) {
  return t->teams * t->rows * t->columns / (t->part_rows * t->part_columns);
}
