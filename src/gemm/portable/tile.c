/* The tile engine, for any GPU. */
#include "gemm/nvidia/packing.h"

enum { TILINGS = 7, MANY_MIRRORED_ROWS = 512 };

/* By the size of a number. The last of each suits the smallest devices. */
static const tiling single_tilings[] = {
    {128, 128, 8, 16, 8, 1, 2, 2, 660, 1960, 550, 3860, FEATURE_LARGE_TILES},
    {64, 64, 16, 8, 4, 1, 2, 12, 397, 558, 424, 1600, FEATURE_LARGE_TILES},
    {32, 32, 16, 4, 4, 1, 2, 12, 128, 169, 432, 1100, FEATURE_LARGE_TILES},
    {64, 16, 64, 8, 4, 8, 2, 12, 548, 1130, 229, 1390, FEATURE_LARGE_TILES},
    {16, 64, 64, 4, 8, 8, 2, 4, 539, 1090, 284, 1370, FEATURE_LARGE_TILES},
    {16, 32, 64, 4, 4, 8, 2, 4, 294, 667, 196, 1170, FEATURE_LARGE_TILES},
    {16, 16, 32, 2, 2, 1, 2, 12, 135, 121, 334, 853, FEATURE_NONE},
};
static const tiling double_tilings[] = {
    {128, 128, 8, 8, 8, 1, 2, 1, 1380, 9000, 0, 0, FEATURE_LARGE_TILES},
    {64, 64, 8, 4, 4, 1, 2, 8, 396, 1610, 268, 692, FEATURE_LARGE_TILES},
    {64, 16, 32, 4, 4, 4, 2, 4, 448, 1270, 353, 930, FEATURE_LARGE_TILES},
    {16, 64, 32, 4, 4, 4, 2, 4, 449, 1130, 339, 862, FEATURE_LARGE_TILES},
    {16, 32, 32, 4, 4, 4, 2, 12, 229, 611, 245, 1060, FEATURE_LARGE_TILES},
    {16, 16, 16, 2, 2, 1, 2, 12, 71, 163, 248, 840, FEATURE_NONE},
};
static const tiling quadruple_tilings[] = {
    {64, 64, 8, 8, 4, 1, 2, 2, 1450, 3120, 1700, 5000, FEATURE_LARGE_TILES},
    {64, 16, 16, 4, 2, 2, 2, 3, 888, 1150, 837, 1230, FEATURE_LARGE_TILES},
    {16, 64, 16, 2, 4, 2, 2, 3, 876, 1070, 797, 1260, FEATURE_LARGE_TILES},
    {16, 16, 32, 2, 2, 4, 2, 12, 515, 674, 528, 1010, FEATURE_LARGE_TILES},
    {16, 16, 8, 2, 2, 1, 2, 12, 134, 160, 496, 860, FEATURE_NONE},
};

static int group_size(const tiling *t) { return t->teams * t->rows * t->columns / (t->part_rows * t->part_columns); }

/* The numbers in the kernel's widest access to local memory. It pads each line there by as many. */
static int widest_run(kiln_type type) { return 16 / type_size(type_arithmetic(type)); }

static int local_numbers(kiln_type type, const tiling *t) {
  return t->stages * t->depth * (t->rows + t->columns + 2 * widest_run(type));
}

static bool fits(int max_group_size, int64_t local_bytes, kiln_type type, const tiling *t) {
  return group_size(t) <= max_group_size && local_numbers(type, t) * type_size(type_arithmetic(type)) <= local_bytes;
}

static tiling_family family_for(kiln_type type) {
  tiling_family family = {&tile_engine, single_tilings, COUNT_OF(single_tilings), type == KILN_C32 ? 1.7 : 1,
                          .fits = fits};
  if (type_size(type) >= 8) {
    family.tilings = type == KILN_C64 ? quadruple_tilings : double_tilings;
    family.count = type == KILN_C64 ? COUNT_OF(quadruple_tilings) : COUNT_OF(double_tilings);
  }
  return family;
}

/* ---- Tuning ---- */

enum { ROWS, COLUMNS, DEPTH, ITEM_ROWS, ITEM_COLUMNS, TEAMS, IMAGES };

/* The costs are those of a typical tiling for its work, which is close enough to choose the slices by. */
static tiling tiling_with(const parameter_values *values) {
  const int *v = values->of;
  tiling t = {v[ROWS],         v[COLUMNS], v[DEPTH],    v[ITEM_ROWS],
              v[ITEM_COLUMNS], v[TEAMS],   .stages = 2, .relies_on = FEATURE_LARGE_TILES};
  t.resident = (int)clamp64(768 / group_size(&t), 2, 12);
  t.step_cost = (float)(t.rows * t.columns * t.depth) / 150;
  t.tile_cost = (float)(t.rows * t.columns) / 10;
  t.step_latency = t.step_cost + 400;
  t.tile_latency = 1500;
  return t;
}

static parameter_values defaults(const device *d, kiln_type type, int shapes) {
  tiling_family family = family_for(type);
  tiling t = typical_tiling(d, type, &family, (product_class)shapes);
  return (parameter_values){{t.rows, t.columns, t.depth, t.part_rows, t.part_columns, t.teams, false}};
}

/* What gemm_tile.cl relies on, and a bound on its registers. */
static const char *objection(kiln_type type, const parameter_values *values) {
  int down = values->of[ROWS] / values->of[ITEM_ROWS], across = values->of[COLUMNS] / values->of[ITEM_COLUMNS];
  if (down < 4 || across < 4 || down * across < 32)
    return "a team must have 32 or more work-items, and at least 4 each way";
  tiling t = tiling_with(values);
  if (group_size(&t) > 1024 || t.part_rows * t.part_columns * type_size(type_arithmetic(type)) > 512)
    return "a group may have at most 1024 work-items, and each at most 512 bytes of sums";
  if (t.teams > t.depth)
    return "the depth is too small for so many teams";
  return NULL;
}

const tunable_family gemm_tile_family = {"gemm_tile",
                                         {[ROWS] = {"rows", 8, 256, 0},
                                          [COLUMNS] = {"columns", 8, 256, 0},
                                          [DEPTH] = {"depth", 4, 128, 0},
                                          [ITEM_ROWS] = {"item_rows", 2, 16, 0},
                                          [ITEM_COLUMNS] = {"item_columns", 2, 16, 0},
                                          [TEAMS] = {"teams", 1, 8, 0},
                                          [IMAGES] = {"images", 0, 1, 1}},
                                         PRODUCT_CLASSES,
                                         PRODUCT_CHECK,
                                         "wgmma,mma",
                                         is_gpu_that_takes,
                                         defaults,
                                         objection};

static const parameter_values *tuning_for(const routine *r, const product *p) {
  return find_tuning(&r->device->profile, (tuning_key){&gemm_tile_family, r->type, (int)class_of(r, p)});
}

/* ---- Launches ---- */

/* The kernel's wide loads take 16 bytes' worth of numbers, and have no part outside the operand. */
static bool has_whole_chunks(const kiln_matrix *operand) {
  int64_t chunk = widest_run(operand->type);
  return has_aligned_lines(operand, chunk) && (is_deep(operand) ? operand->columns : operand->rows) % chunk == 0;
}

/* In a counterpart the operands trade places. */
static bool loads_chunks(const product *p) {
  kiln_matrix b = operand_b(p);
  return !p->items.buffer && has_whole_chunks(&p->a) && has_whole_chunks(&b) &&
         (!p->counterpart || is_deep(&p->a) == is_deep(&b));
}

static tile_plan plan(const routine *r, const product *p, bool packs_mirror) {
  tiling_family family = family_for(r->type);
  family.loads_singly = !loads_chunks(p) && !packs_mirror;
  family.loads_mirrored = has_mirror(p) && !packs_mirror;
  const parameter_values *values = tuning_for(r, p);
  if (!values)
    return plan_tiles(r, p, &family, NULL);
  tiling tuned = tiling_with(values);
  return plan_tiles(r, p, &family, &tuned);
}

/* Has the kernel read both operands through images if the profile says so and both allow it. Returns how many. */
static size_t add_images(routine *r, const product *p, program *kernel, argument *images) {
  const parameter_values *values = tuning_for(r, p);
  int texel_bytes = widest_run(r->type) * type_size(r->type);
  cl_mem a = values && values->of[IMAGES] ? routine_image(r, p->a.buffer, texel_bytes) : NULL;
  cl_mem b = a ? routine_image(r, p->b.buffer, texel_bytes) : NULL;
  if (!b)
    return 0;
  define(kernel, "IMAGES", 1);
  kernel->relies_on = FEATURE_IMAGES;
  images[0] = buffer_arg(a);
  images[1] = buffer_arg(b);
  return 2;
}

static void run(routine *r, const product *p) {
  tile_plan chosen = plan(r, p, false);
  const tiling *t = &chosen.tiling;
  product sliced = slice_product(r, p, chosen.slices, t->depth);
  program kernel = product_program(r, &sliced, gemm_tile_source, "tile");
  kernel.relies_on = t->relies_on;
  define(&kernel, "TILE_M", t->rows);
  define(&kernel, "TILE_N", t->columns);
  define(&kernel, "TILE_K", t->depth);
  define(&kernel, "ITEM_M", t->part_rows);
  define(&kernel, "ITEM_N", t->part_columns);
  define(&kernel, "TEAMS", t->teams);
  bool aligned = loads_chunks(p);
  define(&kernel, "ALIGNED", aligned);
  define_operand_forms(&kernel, p);

  tile_grid tiles = grid_of(&sliced, t);
  argument others[3];
  others[0] = STRUCT_ARG(tiles);
  size_t images = aligned && !p->counterpart ? add_images(r, p, &kernel, others + 1) : 0;
  launch_product(r, &kernel, (grid){tiles.tiles, group_size(t)}, &sliced, others, 1 + images);
  finish_slices(r, p, &sliced);
}

static bool accepts(const routine *r, const product *p) {
  (void)r;
  return p->stairs != STAIRS_WITH_DIAGONAL;
}

/* The kernel reads a mirrored operand an element at a time, so a large one is better written out in full first. */
static packing packing_for(const routine *r, const product *p) {
  packing how = {p->a.flags & VIEW_MIRRORED, p->b.flags & VIEW_MIRRORED, false};
  bool pays = has_mirror(p) && min64(p->c.rows, p->c.columns) >= MANY_MIRRORED_ROWS && packing_fits(r, p, how);
  return pays ? how : (packing){0};
}

static double estimate(const routine *r, const product *p) {
  packing how = packing_for(r, p);
  return plan(r, p, how.a || how.b).nanoseconds + packing_nanoseconds(r, p, how);
}

static void multiply_in_tiles(routine *r, const product *p) { multiply_packed(r, p, packing_for(r, p), run); }

const engine tile_engine = {"tile", TILINGS, accepts, estimate, multiply_in_tiles, NULL};
