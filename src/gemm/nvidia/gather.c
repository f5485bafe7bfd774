/* The gather engine, for NVIDIA's sm_80 and later: tensor cores on operands that the other two would have to pack. */
#include "tensor_cores.h"

enum { TILINGS = 4 };

static const tiling narrow_tilings[] = {
    {128, 128, 32, 32, 64, 1, 2, 1, 866, 2780, 0, 0, FEATURE_MMA},
    {64, 64, 32, 32, 32, 1, 2, 4, 298, 425, 463, 2130, FEATURE_MMA},
    {32, 32, 64, 16, 16, 1, 2, 4, 275, 290, 520, 893, FEATURE_MMA},
    {32, 32, 16, 32, 32, 1, 2, 12, 70, 114, 506, 1990, FEATURE_MMA},
};
static const tiling double_tilings[] = {
    {64, 64, 16, 32, 32, 1, 2, 3, 390, 665, 561, 811, FEATURE_MMA},
    {32, 32, 32, 16, 16, 1, 2, 4, 300, 381, 378, 663, FEATURE_MMA},
    {64, 32, 16, 32, 16, 1, 2, 4, 244, 453, 412, 523, FEATURE_MMA},
};
static const tiling complex_double_tilings[] = {
    {32, 32, 8, 16, 16, 1, 2, 4, 206, 617, 310, 1490, FEATURE_MMA},
    {16, 16, 16, 8, 8, 1, 2, 8, 160, 253, 253, 864, FEATURE_MMA},
};

static const tensor_cores cores = {.engine = &gather_engine,
                                   .feature = FEATURE_MMA,
                                   .narrow = TABLE(narrow_tilings),
                                   .f64 = TABLE(double_tilings),
                                   .c64 = TABLE(complex_double_tilings),
                                   .gathers = true};

static void run(routine *r, const product *p) { launch_group_per_tile(&cores, r, p, gemm_gather_source); }
static bool accepts(const routine *r, const product *p) { return tensor_cores_take(&cores, r, p); }
static double estimate(const routine *r, const product *p) { return tensor_cores_plan(&cores, r, p).nanoseconds; }

const engine gather_engine = {"gather", TILINGS, accepts, estimate, run, NULL};
