/* The GEMM engines. Choosing one, and its variant, is a pure function of the product and the device. */
#pragma once
#include "problem.h"

typedef struct {
  const char *name;
  int variants; /* its tilings or paths */

  /* Whether it can compute the product in this pass of the routine. */
  bool (*accepts)(const routine *r, const product *p);

  /* The nanoseconds that it would then take. Null if it should be chosen whenever it accepts. */
  double (*estimate)(const routine *r, const product *p);

  /* C is not empty and is in row-major order, the depth is not 0, and alpha is not known to be zero. */
  void (*multiply)(routine *r, const product *p);

  /* Less than any estimate could be, and quick to tell. Null for 0. */
  double (*least)(const routine *r, const product *p);
} engine;

extern const engine cpu_engine, wgmma_engine, mma_engine, gather_engine, tile_engine;

/* Ending with null. The tile engine accepts everything but STAIRS_WITH_DIAGONAL. */
extern const engine *const engines[];

/* What a test forces on every product that the engine accepts. An engine ignores a variant that it cannot run. */
typedef struct {
  const engine *engine; /* null to force nothing */
  int variant;          /* -1 leaves the choice to the engine */
  int slices;           /* 0 leaves the choice to the engine */
} engine_choice;

extern engine_choice forced_choice;
