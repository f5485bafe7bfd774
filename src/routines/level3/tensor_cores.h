/* What the two tensor-core engines share: all but their tilings and their launches. */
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
  const tunable_family *tunable;
  feature feature;
  tiling_table narrow, split, f64, c64;
} tensor_cores;

/* F32 and C32 are split, and other operands must be in aligned lines. */
packing packing_for_tensor_cores(const routine *r, const product *p);

/* For an engine. */
bool tensor_cores_accept(const tensor_cores *cores, const routine *r, const product *p);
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
program tensor_core_program(const routine *r, const product *p, const tiling *t, const char *source,
                            const char *variant);

/* The work-items of a tiling's multiplying warps. */
static inline int multiplying_items(const tiling *t) {
  return 32 * (t->rows / t->part_rows) * (t->columns / t->part_columns);
}
