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

extern const tunable_family gemm_mma_family;

static const tensor_cores cores = {&mma_engine,
                                   &gemm_mma_family,
                                   FEATURE_MMA,
                                   TABLE(narrow_tilings),
                                   TABLE(split_tilings),
                                   TABLE(double_tilings),
                                   TABLE(complex_double_tilings)};

static bool applies(const device *d, kiln_type type) { return tensor_cores_apply(&cores, d, type); }
static parameter_values defaults(const device *d, kiln_type type, int shapes) {
  return tensor_cores_defaults(&cores, d, type, shapes);
}
static const char *objection(kiln_type type, const parameter_values *size) {
  return tensor_cores_objection(&cores, type, size);
}

const tunable_family gemm_mma_family = {
    "gemm_mma", TILE_SIZE_PARAMETERS, PRODUCT_CLASSES, PRODUCT_CHECK, "wgmma", applies, defaults, objection};

static void run(routine *r, const product *p) {
  tile_plan chosen = tensor_cores_plan(&cores, r, p);
  const tiling *t = &chosen.tiling;
  product sliced = slice_product(r, p, chosen.slices, chosen.depth);
  program kernel = tensor_core_program(r, &sliced, t, gemm_mma_source, "mma");
  tile_grid tiles = grid_of(&sliced, &chosen);
  launch_product(r, &kernel, (grid){tiles.tiles, multiplying_items(t)}, &sliced, &STRUCT_ARG(tiles), 1);
  finish_slices(r, p, &sliced);
}

static bool accepts(const routine *r, const product *p) { return tensor_cores_accept(&cores, r, p); }
static double estimate(const routine *r, const product *p) { return tensor_cores_estimate(&cores, r, p); }

static void multiply_with_mma(routine *r, const product *p) {
  multiply_packed(r, p, packing_for_tensor_cores(r, p), run);
}

const engine mma_engine = {"mma", TILINGS, accepts, estimate, multiply_with_mma};
