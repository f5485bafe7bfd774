/* The lists that the lower layers go through without naming any member. */
#include "gemm/cpu/blocks.h"
#include "gemm/nvidia/tensor_cores.h"
#include "gemm/portable/tile.h"
#include "gemm/residues/residues.h"
#include "gemm/thin/thin.h"
#include "level3/gemv_engine.h"

/* Of two plans that take equally long, the earlier engine's is kept. */
const gemm_engine *const gemm_engines[] = {
    &gemv_engine, &thin_cpu_engine, &cpu_engine, &thin_mma_engine, &thin_gpu_engine,
    &tile_engine, &gather_engine,   &mma_engine, &wgmma_engine,    &residue_engine,
    NULL};

extern const tunable_family reduce_family, map_family, gemv_across_family, gemv_along_family, gemv_cpu_family;

const tunable_family *const tunable_families[] = {
    &gemm_cpu_family,   &gemm_wgmma_family, &gemm_tile_family, &gemm_mma_family, &gemv_across_family,
    &gemv_along_family, &gemv_cpu_family,   &reduce_family,    &map_family,      NULL};
