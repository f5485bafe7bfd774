/* The families that a profile can tune. Each is defined beside the code that uses its values. */
#include "runtime/tunable.h"
#include <stddef.h>

extern const tunable_family gemm_cpu_family, gemm_tile_family, gemm_wgmma_family, gemm_mma_family, reduce_family,
    map_family, gemv_across_family, gemv_along_family, gemv_cpu_family;

const tunable_family *const tunable_families[] = {
    &gemm_cpu_family,   &gemm_wgmma_family, &gemm_tile_family, &gemm_mma_family, &gemv_across_family,
    &gemv_along_family, &gemv_cpu_family,   &reduce_family,    &map_family,      NULL};
