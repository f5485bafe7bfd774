/* How the GPU engines choose a tiling, by a model of its time, and launch it.
 *
 * The model's constants are measured on an H100. Other GPUs differ mostly by a common factor, which changes no choice.
 */
#pragma once
#include "engine.h"

typedef struct {
  int rows, columns, depth;    /* of a tile and its step */
  int part_rows, part_columns; /* what one work-item or warp computes */
  int teams;                   /* that share a step's depths */
  int stages;                  /* steps held in local memory */
  int resident;                /* groups that a compute unit runs at once */
  /* In nanoseconds: what a step and a whole tile add to a busy compute unit's work, and how long they take a group that
   * has the unit to itself. */
  float step_cost, tile_cost, step_latency, tile_latency;
  feature relies_on;
} tiling;

/* An engine's tilings for one type. */
typedef struct {
  const engine *engine;
  const tiling *tilings;
  int count;
  double step_scale; /* how much longer this type's steps take than the table says */
  bool (*fits)(int max_group_size, int64_t local_bytes, kiln_type type,
               const tiling *t); /* null if every tiling does */
  bool loads_singly;             /* the product at hand, although the table is for whole chunks */
  bool loads_mirrored;           /* the product at hand has a mirrored operand, which is not packed first */
} tiling_family;

typedef struct {
  tiling tiling;
  int64_t slices;
  double nanoseconds;
} tile_plan;

/* The classes of shapes that a profile tunes the GPU engines for, and a family's .classes and .check. Outputs are in
 * row-major order by now, so a column-major C with few columns has few rows. */
typedef enum { LARGE, MEDIUM, SMALL, FEW_ROWS, FEW_COLUMNS } product_class;
product_class class_of(const routine *r, const product *p);

#define PRODUCT_CLASSES                                                                                                \
  {                                                                                                                    \
    [LARGE] = {"large", "gemm -s 3072"}, [MEDIUM] = {"medium", "gemm -s 768"},                                         \
    [SMALL] = {"small", "gemm -s 32 -b 2000"}, [FEW_ROWS] = {"tall", "gemm -s 4096x16x4096"}, [FEW_COLUMNS] = {        \
      "wide",                                                                                                          \
      "gemm -s 16x4096x4096"                                                                                           \
    }                                                                                                                  \
  }
#define PRODUCT_CHECK "gemm -s 259x131x67,136x264x40 --beta 1"

/* The tiling that the model prefers for a typical shape of a class. */
tiling typical_tiling(const device *d, kiln_type type, const tiling_family *family, product_class shapes);

/* The fastest way for a product whose output is in row-major order, with a profile's tiling if there is one and it can
 * run. */
tile_plan plan_tiles(const routine *r, const product *p, const tiling_family *family, const tiling *tuned);

tile_grid grid_of(const product *p, const tiling *t);

/* The time to move bytes to or from the device's memory, and that a launch adds to the one before it. */
double transfer_nanoseconds(int compute_units, double bytes);
enum { LAUNCH_NANOSECONDS = 4600 };

/* Whether an operand's neighbours in memory lie along its depth. Those lines are its rows, and else its columns. */
bool is_deep(const kiln_matrix *operand);

/* Whether an operand's lines are contiguous, and all start on a multiple of this many elements. */
bool has_aligned_lines(const kiln_matrix *operand, int64_t elements);

/* Adds A_DEEP, B_DEEP and A_MIRRORED. */
void define_operand_forms(program *kernel, const product *p);
