/* What the two tensor-core engines share. */
#pragma once
#include "packing.h"

/* F32 and C32 are split, and other operands must be in aligned lines. */
packing packing_for_tensor_cores(const routine *r, const product *p);

/* Whether these features let an engine, named by its own feature, take a type on the device. */
bool has_tensor_cores(const device *d, unsigned features, feature of_engine, kiln_type type);

/* A profile picks one of an engine's tilings by its size. The result is null if there is no such tiling. */
#define TILE_SIZE_PARAMETERS                                                                                           \
  {                                                                                                                    \
    {"rows", 16, 256, 0}, { "columns", 16, 256, 0 }                                                                    \
  }
const tiling *tiling_sized(const tiling_family *family, const parameter_values *size);

/* Whether a product is within the limits that both engines have. */
bool suits_tensor_cores(const routine *r, const product *p);

/* Starts a program with the options of kernels/level3/stages.h. */
program tensor_core_program(const routine *r, const product *p, const tiling *t, const char *source,
                            const char *variant);

/* The work-items of a tiling's multiplying warps. */
static inline int multiplying_items(const tiling *t) {
  return 32 * (t->rows / t->part_rows) * (t->columns / t->part_columns);
}
