/* The wgmma engine, for NVIDIA's sm_90. */
#include "tensor_cores.h"

enum { TILINGS = 5, PRODUCER_ITEMS = 128, TENSOR_MAP_WORDS = 32, MOST_RESIDENT = 2 };

static const tiling narrow_tilings[] = {
    {128, 256, 64, 16, 256, 1, 3, 1, 760, 3490, 0, 0, FEATURE_WGMMA},
    {128, 128, 64, 16, 128, 1, 6, 1, 432, 2500, 0, 0, FEATURE_WGMMA},
    {128, 64, 64, 16, 64, 1, 8, 1, 336, 1870, 0, 0, FEATURE_WGMMA},
    {64, 128, 64, 16, 128, 1, 4, 2, 328, 2360, 49, 664, FEATURE_WGMMA},
    {64, 64, 64, 16, 64, 1, 6, 2, 208, 1800, 37, 1900, FEATURE_WGMMA},
};
static const tiling single_tilings[] = {
    {128, 128, 32, 16, 128, 1, 4, 1, 964, 3210, 0, 0, FEATURE_WGMMA},
    {128, 64, 64, 16, 64, 1, 2, 1, 1070, 1470, 0, 0, FEATURE_WGMMA},
};
static const tiling complex_single_tilings[] = {
    {64, 64, 32, 8, 64, 1, 4, 1, 960, 2560, 0, 0, FEATURE_WGMMA},
    {64, 32, 64, 8, 32, 1, 2, 1, 1110, 1540, 0, 0, FEATURE_WGMMA},
};
static const tiling double_tilings[] = {
    {128, 128, 16, 32, 64, 1, 6, 1, 1180, 4240, 0, 0, FEATURE_WGMMA},
    {128, 64, 16, 32, 32, 1, 8, 1, 614, 2450, 0, 0, FEATURE_WGMMA},
};
static const tiling complex_double_tilings[] = {
    {64, 128, 16, 16, 64, 1, 4, 1, 2330, 6920, 0, 0, FEATURE_WGMMA},
};

extern const tunable_family gemm_wgmma_family;

static const tensor_cores cores = {.engine = &wgmma_engine,
                                   .tunable = &gemm_wgmma_family,
                                   .feature = FEATURE_WGMMA,
                                   .narrow = TABLE(narrow_tilings),
                                   .f32 = TABLE(single_tilings),
                                   .c32 = TABLE(complex_single_tilings),
                                   .f64 = TABLE(double_tilings),
                                   .c64 = TABLE(complex_double_tilings)};

static bool applies(const device *d, kiln_type type) { return tensor_cores_apply(&cores, d, type); }
static parameter_values defaults(const device *d, kiln_type type, int shapes) {
  return tensor_cores_defaults(&cores, d, type, shapes);
}
static const char *objection(kiln_type type, const parameter_values *size) {
  return tensor_cores_objection(&cores, type, size);
}

const tunable_family gemm_wgmma_family = {
    "gemm_wgmma", TILE_SIZE_PARAMETERS, PRODUCT_CLASSES, PRODUCT_CHECK, NULL, applies, defaults, objection};

static void run(routine *r, const product *p) {
  int64_t units = r->device->compute_units;
  kiln_vector maps = routine_scratch(r, KILN_I32, units * MOST_RESIDENT * 2 * TENSOR_MAP_WORDS);
  tile_plan chosen = tensor_cores_plan(&cores, r, p);
  const tiling *t = &chosen.tiling;
  product sliced = slice_product(r, p, chosen.slices, t->depth);
  program kernel = tensor_core_program(&cores, r, &sliced, t, gemm_wgmma_source);
  kernel.needs_sm90a = true;
  tile_grid tiles = grid_of(&sliced, t);
  /* As few groups as need no more rounds, so that those of each round are the same band of tiles. */
  int64_t rounds = divide_up(tiles.tiles, t->resident * units);
  grid size = {divide_up(tiles.tiles, rounds), multiplying_items(t) + PRODUCER_ITEMS};
  launch_product(r, &kernel, size, &sliced, (argument[]){STRUCT_ARG(tiles), buffer_arg(SCRATCH), long_arg(maps.offset)},
                 3);
  finish_slices(r, p, &sliced);
}

static bool accepts(const routine *r, const product *p) { return tensor_cores_accept(&cores, r, p); }
static double estimate(const routine *r, const product *p) { return tensor_cores_estimate(&cores, r, p); }

static void multiply_with_wgmma(routine *r, const product *p) {
  multiply_packed(r, p, packing_for_tensor_cores(r, p), run);
}

const engine wgmma_engine = {"wgmma", TILINGS, accepts, estimate, multiply_with_wgmma, tensor_cores_least};
