/* The mma engine, for NVIDIA's sm_80 and later. */
#include "tensor_cores.h"

enum { TILINGS = 3 };

/* All stay within 48 KiB of local memory, the most that OpenCL can have before sm_90a. */
static const tiling narrow_tilings[] = {
    {128, 128, 32, 64, 64, 3, 6, 318, 1160, 285, 2830, FEATURE_MMA},
    {64, 64, 64, 32, 32, 3, 3, 263, 279, 229, 3100, FEATURE_MMA},
    {32, 32, 128, 16, 16, 3, 3, 251, 117, 296, 1630, FEATURE_MMA},
};
static const tiling split_tilings[] = {
    {128, 128, 16, 64, 64, 2, 3, 873, 3160, 1050, 5750, FEATURE_MMA},
    {64, 64, 16, 32, 32, 4, 4, 259, 762, 434, 2810, FEATURE_MMA},
};
static const tiling double_tilings[] = {
    {64, 64, 16, 32, 32, 3, 3, 323, 903, 342, 1690, FEATURE_MMA},
    {32, 32, 16, 16, 16, 4, 4, 105, 168, 181, 1610, FEATURE_MMA},
};
static const tiling complex_double_tilings[] = {
    {64, 64, 8, 32, 32, 3, 2, 621, 4430, 542, 3870, FEATURE_MMA},
    {32, 32, 8, 16, 16, 4, 6, 158, 798, 188, 1890, FEATURE_MMA},
};

static tile_plan plan(const routine *r, const product *p) {
  tiling_family family = {&mma_engine, split_tilings, COUNT_OF(split_tilings), r->type == KILN_C32 ? 2 : 1, 1, NULL};
  if (type_is_narrow(r->type))
    USE_TILINGS(family, narrow_tilings);
  else if (r->type == KILN_F64)
    USE_TILINGS(family, double_tilings);
  else if (r->type == KILN_C64)
    USE_TILINGS(family, complex_double_tilings);
  return plan_tiles(r, p, &family);
}

static void run(routine *r, const product *p) {
  tile_plan chosen = plan(r, p);
  const tiling *t = chosen.tiling;
  product sliced = slice_product(r, p, chosen.slices, chosen.depth);
  program kernel = tensor_core_program(r, &sliced, t, gemm_mma_source, "mma");
  tile_grid tiles = grid_of(&sliced, &chosen);
  launch_product(r, &kernel, (grid){tiles.tiles, multiplying_items(t)}, &sliced, &STRUCT_ARG(tiles), 1);
  finish_slices(r, p, &sliced);
}

static bool accepts(const routine *r, const product *p) {
  return routine_can(r, FEATURE_MMA) && suits_tensor_cores(r, p);
}

static double estimate(const routine *r, const product *p) {
  return plan(r, p).nanoseconds + packing_nanoseconds(r, p, packing_for_tensor_cores(r, p));
}

static void multiply_with_mma(routine *r, const product *p) {
  multiply_packed(r, p, packing_for_tensor_cores(r, p), run);
}

const engine mma_engine = {"mma", TILINGS, accepts, estimate, multiply_with_mma};
