/* The mma engine, for NVIDIA's sm_80 and later. */
#include "tensor_cores.h"

enum { TILINGS = 4 };

/* All stay within 48 KiB of local memory, the most that OpenCL can have before sm_90a. */
static const tiling narrow_tilings[] = {
    {128, 128, 32, 64, 64, 1, 3, 6, 323, 1150, 259, 3660, FEATURE_MMA},
    {64, 64, 64, 32, 32, 1, 3, 3, 261, 286, 258, 3120, FEATURE_MMA},
    {32, 32, 128, 16, 16, 1, 3, 6, 261, 220, 208, 3390, FEATURE_MMA},
    {16, 32, 128, 16, 16, 1, 4, 3, 190, 100, 330, 1600, FEATURE_MMA},
};
static const tiling split_tilings[] = {
    {128, 128, 16, 64, 64, 1, 2, 3, 870, 3180, 1050, 6020, FEATURE_MMA},
    {64, 64, 16, 32, 32, 1, 4, 4, 260, 668, 429, 3560, FEATURE_MMA},
};
static const tiling double_tilings[] = {
    {64, 64, 16, 32, 32, 1, 3, 3, 306, 925, 360, 1880, FEATURE_MMA},
    {32, 32, 16, 16, 16, 1, 4, 4, 104, 159, 187, 1590, FEATURE_MMA},
};
static const tiling complex_double_tilings[] = {
    {64, 64, 8, 32, 32, 1, 3, 2, 622, 4240, 523, 5330, FEATURE_MMA},
    {32, 32, 8, 16, 16, 1, 4, 2, 150, 718, 199, 1170, FEATURE_MMA},
};

static tiling_family family_for(kiln_type type) {
  tiling_family family = {&mma_engine, split_tilings, COUNT_OF(split_tilings), type == KILN_C32 ? 2 : 1, 1, NULL};
  if (type_is_narrow(type))
    USE_TILINGS(family, narrow_tilings);
  else if (type == KILN_F64)
    USE_TILINGS(family, double_tilings);
  else if (type == KILN_C64)
    USE_TILINGS(family, complex_double_tilings);
  return family;
}

static bool applies(const device *d, kiln_type type) { return has_tensor_cores(d, d->features, FEATURE_MMA, type); }

static parameter_values defaults(const device *d, kiln_type type, int shapes) {
  tiling_family family = family_for(type);
  tiling t = typical_tiling(d, type, &family, (product_class)shapes);
  return (parameter_values){{t.rows, t.columns}};
}

static const char *objection(kiln_type type, const parameter_values *values) {
  tiling_family family = family_for(type);
  return tiling_sized(&family, values) ? NULL : "the engine has no tiling of these rows and columns for the type";
}

const tunable_family gemm_mma_family = {
    "gemm_mma", TILE_SIZE_PARAMETERS, PRODUCT_CLASSES, PRODUCT_CHECK, "wgmma", applies, defaults, objection};

static tile_plan plan(const routine *r, const product *p) {
  tiling_family family = family_for(r->type);
  const parameter_values *tuned =
      find_tuning(&r->device->profile, (tuning_key){&gemm_mma_family, r->type, (int)class_of(r, p)});
  return plan_tiles(r, p, &family, tuned ? tiling_sized(&family, tuned) : NULL);
}

static void run(routine *r, const product *p) {
  tile_plan chosen = plan(r, p);
  const tiling *t = &chosen.tiling;
  product sliced = slice_product(r, p, chosen.slices, chosen.depth);
  program kernel = tensor_core_program(r, &sliced, t, gemm_mma_source, "mma");
  tile_grid tiles = grid_of(&sliced, &chosen);
  launch_product(r, &kernel, (grid){tiles.tiles, multiplying_items(t)}, &sliced, &STRUCT_ARG(tiles), 1);
  finish_slices(r, p, &sliced);
}

static bool accepts(const routine *r, const product *p) {
  return has_tensor_cores(r->device, r->features, FEATURE_MMA, r->type) && suits_tensor_cores(r, p);
}

static double estimate(const routine *r, const product *p) {
  return plan(r, p).nanoseconds + packing_nanoseconds(r, p, packing_for_tensor_cores(r, p));
}

static void multiply_with_mma(routine *r, const product *p) {
  multiply_packed(r, p, packing_for_tensor_cores(r, p), run);
}

const engine mma_engine = {"mma", TILINGS, accepts, estimate, multiply_with_mma};
