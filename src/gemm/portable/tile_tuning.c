/* The tile engine's parameters in a profile. */
#include "gemm/tuning.h"
#include "tile.h"

tiling tiling_with(const parameter_values *values) {
  const int *v = values->of;
  tiling t = {v[TILE_ROWS],    v[TILE_COLUMNS], v[TILE_DEPTH],          v[ITEM_ROWS],
              v[ITEM_COLUMNS], .stages = 2,     .teams = v[TILE_TEAMS], .relies_on = FEATURE_LARGE_TILES};
  t.resident = (int)clamp64(768 / tile_group_size(&t), 2, 12);
  return t;
}

static parameter_values defaults(const device *d, kiln_type type, int shapes) {
  tiling t = typical_tiling(d, &tile_engine, type, (gemm_class)shapes);
  return (parameter_values){{t.rows, t.columns, t.depth, t.part_rows, t.part_columns, t.teams, false}};
}

/* What gemm_tile.cl relies on, and a bound on its registers. */
static const char *objection(kiln_type type, const parameter_values *values) {
  int down = values->of[TILE_ROWS] / values->of[ITEM_ROWS],
      across = values->of[TILE_COLUMNS] / values->of[ITEM_COLUMNS];
  if (down < 4 || across < 4 || down * across < 32)
    return "a team must have 32 or more work-items, and at least 4 each way";
  tiling t = tiling_with(values);
  if (tile_group_size(&t) > 1024 || t.part_rows * t.part_columns * type_size(type_arithmetic(type)) > 512)
    return "a group may have at most 1024 work-items, and each at most 512 bytes of accumulators";
  if (t.teams > t.depth)
    return "the depth is too small for so many teams";
  return NULL;
}

const tunable_family gemm_tile_family = {"gemm_tile",
                                         {[TILE_ROWS] = {"rows", 8, 256, 0},
                                          [TILE_COLUMNS] = {"columns", 8, 256, 0},
                                          [TILE_DEPTH] = {"depth", 4, 128, 0},
                                          [ITEM_ROWS] = {"item_rows", 2, 16, 0},
                                          [ITEM_COLUMNS] = {"item_columns", 2, 16, 0},
                                          [TILE_TEAMS] = {"teams", 1, 8, 0},
                                          [TILE_IMAGES] = {"images", 0, 1, 1}},
                                         GEMM_CLASSES,
                                         GEMM_CHECK,
                                         "wgmma,mma",
                                         is_gpu_that_takes,
                                         defaults,
                                         objection};
