/* Packs a product's operands into scratch for an engine, in as many panels as the scratch limit calls for. */
#pragma once
#include "gemm/tiling.h"

typedef struct {
  bool a, b;  /* which operands */
  bool split; /* both, as the BF16 pieces of kernels/level3/split_layout.h; else as aligned lines of their own type */
} packing;

/* Whether there is scratch for panels of a useful size, and PACKING_SPARE bytes more for the engine. */
enum { PACKING_SPARE = 128 << 10 };
bool packing_fits(const routine *r, const product *p, packing how);

bool packs_in_one_panel(const routine *r, const product *p, packing how);

double packing_nanoseconds(const routine *r, const product *p, packing how);

/* Calls `run` on each panel of the product, with its operands packed. */
void multiply_packed(routine *r, const product *p, packing how, void (*run)(routine *r, const product *panel));
