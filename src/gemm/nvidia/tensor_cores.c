#include "tensor_cores.h"
#include "gemm/launch.h"
#include "gemm/tuning.h"

bool device_takes_table(const device *d, unsigned features, const tiling_table *table, kiln_type type) {
  unsigned needed = table->tilings->relies_on | table->format->relies_on;
  return table->types & TYPE_BIT(type) && !(needed & ~features) && has_mma_for(d, type) &&
         (!type_is_double(type) || d->has_fast_f64_mma);
}

const tiling *tiling_sized(const tiling_table *table, const parameter_values *size) {
  for (const tiling *t = table->tilings; t < table->tilings + table->count; t++)
    if (t->rows == size->of[0] && t->columns == size->of[1])
      return t;
  return NULL;
}

/* The wgmma engine's 16-bit tiles take all that the L2 cache can give, and lose up to a quarter of their speed on lines
 * that straddle its sectors. A copy costs less than that once each element is used often enough. */
static bool is_bound_by_sectors(const tiling_table *table, const gemm_problem *p) {
  enum { LEAST_SIDE = 6000 };
  return table->types == TYPES_OF_16_BITS && table->tilings->relies_on == FEATURE_WGMMA &&
         min64(p->c.rows, p->c.columns) >= LEAST_SIDE;
}

/* One term and three fill the same stages as two and two, and also make three products. So they take the tilings and
 * the costs of F16 terms. */
static const gemm_format *format_for(const tiling_table *table, const gemm_problem *p) {
  if (is_bound_by_sectors(table, p))
    return &sector_aligned_format;
  return table->format == &f16x2_format && is_mixed(p) ? &bf16x1x3_format : table->format;
}

/* Only a kernel that gathers its operands in place can follow a list, or read them a second time for a counterpart. */
static bool table_serves(const device *d, unsigned features, tiling_table table, const gemm_problem *p) {
  table.format = format_for(&table, p);
  return device_takes_table(d, features, &table, gemm_type(p)) && table.format->takes(p) &&
         (table.format == &in_place_format || (!p->items.buffer && !p->counterpart));
}

bool plan_tensor_cores(const device *d, const gemm_limits *limits, const gemm_problem *p, const tunable_family *family,
                       int64_t own_scratch_bytes, gemm_plan *plan) {
  enum { LONGEST_SIDE = 1 << 27 }; /* the kernels count rows and depths in 32 bits */
  if (max64(gemm_depth(p), max64(p->c.rows, p->c.columns)) > LONGEST_SIDE)
    return false;
  const parameter_values *size = family ? tuning_for(d, family, p) : NULL;
  gemm_limits own = *limits;
  bool found = false;
  for (const tiling_table *table = plan->engine->tables; table->name; table++) {
    if (!table_serves(d, limits->features, *table, p))
      continue;
    tiling_search search = {table, format_for(table, p), size ? tiling_sized(table, size) : NULL, own_scratch_bytes,
                            .loads_mirrored = table->format == &in_place_format && has_mirror(p)};
    found |= plan_tiles(d, &own, p, &search, plan);
    /* Variants are counted through all the tables. */
    if (own.variant != ANY_VARIANT && (own.variant -= table->count) < 0)
      break;
  }
  return found;
}

/* A tiling has room for two terms of each operand. Three on its longer side leave room for fewer stages, and so does
 * the epilogue of the widest warps if it has 16-bit results. */
static int stages_for(const gemm_problem *p, const tiling *t) {
  if (t->part_columns == 256 && type_is_16_bit(p->c.type))
    return 3;
  if (p->format != &bf16x1x3_format)
    return t->stages;
  int term_rows = p->a.type == KILN_BF16 ? t->rows + 3 * t->columns : 3 * t->rows + t->columns;
  return t->stages * 2 * (t->rows + t->columns) / term_rows;
}

program tensor_core_program(const routine *r, const gemm_problem *p, const gemm_plan *plan, const char *source) {
  const tiling *t = &plan->gpu.tiling;
  program kernel = tile_program(r, p, plan, source);
  define(&kernel, "FORMAT", p->format->code);
  define(&kernel, "WARP_M", t->part_rows);
  define(&kernel, "WARP_N", t->part_columns);
  define(&kernel, "STAGES", stages_for(p, t));
  if (p->format->code != FORMAT_PLAIN && !r->device->has_fast_f64_mma)
    define(&kernel, "HAS_SLOW_F64", 1);
  /* A gathering kernel conjugates as it loads. */
  if (type_is_complex(gemm_type(p)) && p->format != &in_place_format)
    define(&kernel, "CONJUGATES", (int)((p->a.flags & KILN_CONJUGATE) + 2 * (p->b.flags & KILN_CONJUGATE)));
  return kernel;
}

void launch_group_per_tile(routine *r, const program *kernel, const gemm_problem *p, const tiling *t) {
  tile_grid tiles = tiles_of(p, t);
  launch_gemm(r, kernel, (grid){tiles.tiles, multiplying_items(t)}, p, (argument[]){STRUCT_ARG(tiles)}, 1);
}
