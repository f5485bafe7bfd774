/* What the tensor-core engines share: all but their tilings and their kernels. */
#pragma once
#include "packing.h"

typedef struct {
  const tiling *tilings;
  int count;
} tiling_table;
#define TABLE(tilings)                                                                                                 \
  { tilings, COUNT_OF(tilings) }

typedef struct {
  const engine *engine;
  const tunable_family *tunable; /* or null */
  feature feature;
  tiling_table narrow, f32, c32, f64, c64;
  bool gathers; /* any operand as it lies, and resolves its structure and conjugation */
} tensor_cores;

/* F32 and C32 are split, and other operands must be in aligned lines. */
packing packing_for_tensor_cores(const routine *r, const product *p);

/* For an engine: whether it has tilings for a product, and whether the operands can be packed for them too. */
bool tensor_cores_take(const tensor_cores *cores, const routine *r, const product *p);
bool tensor_cores_accept(const tensor_cores *cores, const routine *r, const product *p);
double tensor_cores_least(const routine *r, const product *p);
double tensor_cores_estimate(const tensor_cores *cores, const routine *r, const product *p);
tile_plan tensor_cores_plan(const tensor_cores *cores, const routine *r, const product *p);

/* For a tunable family. A profile picks one of the engine's tilings by its size. */
#define TILE_SIZE_PARAMETERS                                                                                           \
  {                                                                                                                    \
    {"rows", 16, 256, 0}, { "columns", 16, 256, 0 }                                                                    \
  }
bool tensor_cores_apply(const tensor_cores *cores, const device *d, kiln_type type);
parameter_values tensor_cores_defaults(const tensor_cores *cores, const device *d, kiln_type type, int shapes);
const char *tensor_cores_objection(const tensor_cores *cores, kiln_type type, const parameter_values *size);

/* Starts a program with the options of kernels/level3/stages.h. */
program tensor_core_program(const tensor_cores *cores, const routine *r, const product *p, const tiling *t,
                            const char *source);

/* Plans and launches a kernel whose only other parameter is the tile_grid. */
void launch_group_per_tile(const tensor_cores *cores, routine *r, const product *p, const char *source);

/* The work-items of a tiling's multiplying warps. */
static inline int multiplying_items(const tiling *t) {
  return 32 * (t->rows / t->part_rows) * (t->columns / t->part_columns);
}
