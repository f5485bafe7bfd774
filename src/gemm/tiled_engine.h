/* What the GPU engines share. Each has tables of tilings and a kernel. Planning searches a table with the cost model,
 * and emitting packs each panel, launches the kernel on it and adds up any split-K. */
#pragma once
#include "engine.h"

/* What an engine tells the search about its kernel and the problem at hand. */
typedef struct {
  const tiling_table *table;
  const gemm_format *format;           /* the table's, or another that gives the kernel the same kind of operands */
  const tiling *tuned;                 /* a profile's choice, or null */
  int64_t scratch_bytes;               /* that the kernel needs for itself */
  bool loads_elements, loads_mirrored; /* as in gemm_shape */

  /* Whether the device has room for a tiling. Null if it has for all. The table's last is used if none fits. */
  bool (*fits)(const device *d, kiln_type type, const tiling *t);
} tiling_search;

/* Replaces the plan's tiling and packing if the search finds a quicker way, and returns whether it did. The format
 * must take the problem. */
bool plan_tiles(const device *d, const gemm_limits *limits, const gemm_problem *p, const tiling_search *search,
                gemm_plan *plan);

/* Launches an engine's kernel on operands that are in its format. */
typedef void tile_launcher(routine *r, const gemm_problem *p, const gemm_plan *plan);

void emit_tiles(routine *r, const gemm_problem *p, const gemm_plan *plan, tile_launcher *launch_tiles);

/* Starts a program with the tile's size, and the operands' order in memory. */
program tile_program(const routine *r, const gemm_problem *p, const gemm_plan *plan, const char *source);

/* The tiles of a launch. */
tile_grid tiles_of(const gemm_problem *p, const tiling *t);

/* The engine's first table for a type, or null. */
const tiling_table *table_for(const gemm_engine *e, kiln_type type);
