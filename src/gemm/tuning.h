/* What the GPU engines' tunable families share: the classes of shapes that a profile has values for. */
#pragma once
#include "engine.h"

/* An engine sees C by rows, so a column-major C with few columns, which users call tall, has few rows here. */
typedef enum { LARGE, MEDIUM, SMALL, FEW_ROWS, FEW_COLUMNS } gemm_class;

/* A family's .classes and .check. */
// clang-format off
#define GEMM_CLASSES {[LARGE] = {"large", "gemm -s 3072"},            \
                      [MEDIUM] = {"medium", "gemm -s 768"},           \
                      [SMALL] = {"small", "gemm -s 32 -b 2000"},      \
                      [FEW_ROWS] = {"tall", "gemm -s 4096x16x4096"},  \
                      [FEW_COLUMNS] = {"wide", "gemm -s 16x4096x4096"}}
// clang-format on
#define GEMM_CHECK "gemm -s 259x131x67,136x264x40 --beta 1"

/* The profile's values for a problem, or null. */
const parameter_values *tuning_for(const device *d, const tunable_family *family, const gemm_problem *p);

/* The tiling that an engine plans for a typical problem of a class, on the device without its profile. It is all zeros
 * if the engine has none for the type. */
tiling typical_tiling(const device *d, const gemm_engine *e, kiln_type type, gemm_class shapes);
