/* The tile engine, for any GPU. */
#include "packing.h"

enum { TILINGS = 7, MANY_MIRRORED_ROWS = 512 };

/* By the size of a number. The last of each suits the smallest devices. */
static const tiling single_tilings[] = {
    {128, 128, 8, 16, 8, 1, 2, 2, 682, 1860, 897, 1210, FEATURE_LARGE_TILES},
    {64, 64, 16, 8, 4, 1, 2, 4, 416, 360, 691, 162, FEATURE_LARGE_TILES},
    {32, 32, 16, 4, 4, 1, 2, 12, 135, 140, 650, 500, FEATURE_LARGE_TILES},
    {64, 16, 64, 8, 4, 8, 2, 2, 566, 1580, 713, 2830, FEATURE_LARGE_TILES},
    {16, 64, 64, 4, 8, 8, 2, 3, 505, 1240, 708, 2260, FEATURE_LARGE_TILES},
    {16, 32, 64, 4, 4, 8, 2, 3, 264, 464, 587, 1790, FEATURE_LARGE_TILES},
    {16, 16, 32, 2, 2, 1, 2, 12, 136, 63, 838, 920, FEATURE_NONE},
};
static const tiling double_tilings[] = {
    {128, 128, 8, 8, 8, 1, 2, 1, 1340, 4380, 0, 0, FEATURE_LARGE_TILES},
    {64, 64, 8, 4, 4, 1, 2, 3, 395, 1100, 500, 264, FEATURE_LARGE_TILES},
    {64, 16, 32, 4, 4, 4, 2, 2, 526, 1210, 552, 1940, FEATURE_LARGE_TILES},
    {16, 64, 32, 4, 4, 4, 2, 3, 469, 1400, 675, 1540, FEATURE_LARGE_TILES},
    {16, 32, 32, 4, 4, 4, 2, 6, 255, 591, 636, 731, FEATURE_LARGE_TILES},
    {16, 16, 16, 2, 2, 1, 2, 12, 108, 71, 539, 292, FEATURE_NONE},
};
static const tiling quadruple_tilings[] = {
    {64, 64, 8, 4, 4, 1, 2, 1, 1510, 3870, 0, 0, FEATURE_LARGE_TILES},
    {64, 16, 16, 4, 2, 2, 2, 3, 845, 1380, 739, 2660, FEATURE_LARGE_TILES},
    {16, 64, 16, 2, 4, 2, 2, 3, 820, 1370, 779, 3560, FEATURE_LARGE_TILES},
    {16, 16, 32, 2, 2, 4, 2, 3, 490, 1020, 875, 1110, FEATURE_LARGE_TILES},
    {16, 16, 8, 2, 2, 1, 2, 6, 114, 178, 534, 436, FEATURE_NONE},
};

static int group_size(const tiling *t) { return t->teams * t->rows / t->part_rows * (t->columns / t->part_columns); }

static bool fits(const routine *r, const tiling *t) {
  int line_bytes = (t->rows + t->columns) * type_size(type_arithmetic(r->type)) + 32;
  return group_size(t) <= r->device->max_group_size && t->stages * t->depth * line_bytes <= r->device->local_bytes;
}

static tile_plan plan(const routine *r, const product *p) {
  tiling_family family = {&tile_engine, single_tilings, COUNT_OF(single_tilings), 1, r->type == KILN_C32 ? 1.9 : 1,
                          fits};
  if (r->type == KILN_C64)
    USE_TILINGS(family, quadruple_tilings);
  else if (type_size(r->type) == 8)
    USE_TILINGS(family, double_tilings);
  return plan_tiles(r, p, &family);
}

/* The kernel's wide loads take 16 bytes' worth of numbers, and have no part outside the operand. */
static bool has_whole_chunks(const kiln_matrix *operand) {
  int64_t chunk = 16 / type_size(type_arithmetic(operand->type));
  return has_aligned_lines(operand, chunk) && (is_deep(operand) ? operand->columns : operand->rows) % chunk == 0;
}

static void run(routine *r, const product *p) {
  tile_plan chosen = plan(r, p);
  const tiling *t = chosen.tiling;
  product sliced = slice_product(r, p, chosen.slices, chosen.depth);
  kiln_matrix b = operand_b(p);
  program kernel = product_program(r, &sliced, gemm_tile_source, "tile");
  kernel.relies_on = t->relies_on;
  define(&kernel, "TILE_M", t->rows);
  define(&kernel, "TILE_N", t->columns);
  define(&kernel, "TILE_K", t->depth);
  define(&kernel, "ITEM_M", t->part_rows);
  define(&kernel, "ITEM_N", t->part_columns);
  define(&kernel, "TEAMS", t->teams);
  define(&kernel, "ALIGNED", !p->items && has_whole_chunks(&p->a) && has_whole_chunks(&b));
  define_depth_directions(&kernel, p);

  tile_grid tiles = grid_of(&sliced, &chosen);
  launch_product(r, &kernel, (grid){tiles.tiles, group_size(t)}, &sliced, &STRUCT_ARG(tiles), 1);
  finish_slices(r, p, &sliced);
}

static bool accepts(const routine *r, const product *p) {
  (void)r, (void)p;
  return true;
}

static double estimate(const routine *r, const product *p) { return plan(r, p).nanoseconds; }

/* The kernel reads a mirrored operand an element at a time, so a large one is better written out in full first. */
static void multiply_in_tiles(routine *r, const product *p) {
  packing how = {p->a.flags & VIEW_MIRRORED, p->b.flags & VIEW_MIRRORED, false};
  bool pays = (how.a || how.b) && min64(p->c.rows, p->c.columns) >= MANY_MIRRORED_ROWS && packing_fits(r, p, how);
  multiply_packed(r, p, pays ? how : (packing){0}, run);
}

const engine tile_engine = {"tile", TILINGS, accepts, estimate, multiply_in_tiles};
