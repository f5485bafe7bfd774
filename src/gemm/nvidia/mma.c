/* The mma engine, for NVIDIA's sm_80 and later. */
#include "tensor_cores.h"

enum { TILINGS = 4 };

/* All stay within 48 KiB of local memory, the most that OpenCL can have before sm_90a. */
static const tiling narrow_tilings[] = {
    {128, 128, 32, 64, 64, 1, 3, 2, 322, 2330, 301, 4490, FEATURE_MMA},
    {64, 64, 64, 32, 32, 1, 3, 4, 245, 753, 262, 2390, FEATURE_MMA},
    {32, 32, 128, 16, 16, 1, 3, 12, 237, 545, 298, 955, FEATURE_MMA},
    {16, 32, 128, 16, 16, 1, 4, 4, 208, 396, 304, 1160, FEATURE_MMA},
};
static const tiling single_tilings[] = {
    {128, 128, 16, 64, 64, 1, 2, 2, 834, 2730, 1020, 4840, FEATURE_MMA},
    {64, 64, 16, 32, 32, 1, 4, 4, 259, 760, 374, 2540, FEATURE_MMA},
};
static const tiling complex_single_tilings[] = {
    {64, 64, 16, 32, 32, 1, 2, 2, 830, 1820, 1150, 4330, FEATURE_MMA},
    {32, 32, 16, 16, 16, 1, 4, 3, 242, 404, 329, 2520, FEATURE_MMA},
};
static const tiling double_tilings[] = {
    {64, 64, 16, 32, 32, 1, 3, 3, 312, 600, 395, 1250, FEATURE_MMA},
    {32, 32, 16, 16, 16, 1, 4, 6, 113, 288, 173, 830, FEATURE_MMA},
    {64, 32, 16, 32, 16, 1, 4, 3, 181, 365, 223, 1040, FEATURE_MMA},
};
static const tiling complex_double_tilings[] = {
    {64, 64, 8, 32, 32, 1, 3, 3, 614, 2500, 619, 3950, FEATURE_MMA},
    {32, 32, 8, 16, 16, 1, 4, 4, 173, 698, 126, 1590, FEATURE_MMA},
    {64, 32, 8, 32, 16, 1, 4, 2, 301, 1620, 300, 2290, FEATURE_MMA},
    {16, 16, 16, 8, 8, 1, 4, 6, 170, 300, 147, 941, FEATURE_MMA},
};

extern const tunable_family gemm_mma_family;

static const tensor_cores cores = {.engine = &mma_engine,
                                   .tunable = &gemm_mma_family,
                                   .feature = FEATURE_MMA,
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

const tunable_family gemm_mma_family = {
    "gemm_mma", TILE_SIZE_PARAMETERS, PRODUCT_CLASSES, PRODUCT_CHECK, "wgmma", applies, defaults, objection};

static void run(routine *r, const product *p) { launch_group_per_tile(&cores, r, p, gemm_mma_source); }
static bool accepts(const routine *r, const product *p) { return tensor_cores_accept(&cores, r, p); }
static double estimate(const routine *r, const product *p) { return tensor_cores_estimate(&cores, r, p); }

static void multiply_with_mma(routine *r, const product *p) {
  multiply_packed(r, p, packing_for_tensor_cores(r, p), run);
}

const engine mma_engine = {"mma", TILINGS, accepts, estimate, multiply_with_mma, tensor_cores_least};
