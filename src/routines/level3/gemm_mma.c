/* The mma engine, for NVIDIA's sm_80 and later. */
#include "tensor_cores.h"

enum { TILINGS = 3 };

/* All stay within 48 KiB of local memory, the most that OpenCL can have before sm_90a. */
static const tiling narrow_tilings[] = {
    {128, 128, 32, 64, 64, 3, 2, 1450, 450, 1000, FEATURE_MMA},
    {64, 64, 64, 32, 32, 3, 4, 1050, 400, 1000, FEATURE_MMA},
    {32, 32, 128, 16, 16, 3, 4, 550, 330, 1000, FEATURE_MMA},
};
static const tiling split_tilings[] = {
    {128, 128, 16, 64, 64, 2, 2, 280, 1100, 1000, FEATURE_MMA},
    {64, 64, 16, 32, 32, 4, 4, 250, 450, 1000, FEATURE_MMA},
};
static const tiling double_tilings[] = {
    {64, 64, 16, 32, 32, 3, 3, 200, 500, 1000, FEATURE_MMA},
    {32, 32, 16, 16, 16, 4, 6, 145, 300, 1000, FEATURE_MMA},
};
static const tiling complex_double_tilings[] = {
    {64, 64, 8, 32, 32, 3, 2, 54, 750, 1000, FEATURE_MMA},
    {32, 32, 8, 16, 16, 4, 4, 50, 350, 1000, FEATURE_MMA},
};

static tile_plan plan(const routine *r, const product *p) {
  tiling_family family = {&mma_engine, split_tilings, COUNT_OF(split_tilings), r->type == KILN_C32 ? 2 : 1, 2500, NULL};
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
