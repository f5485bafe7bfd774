#include "tensor_cores.h"

packing packing_for_tensor_cores(const routine *r, const product *p) {
  if (!type_is_16_bit(r->type) && !type_is_double(r->type))
    return (packing){true, true, true};
  kiln_matrix b = operand_b(p);
  int64_t chunk = 16 / type_size(r->type);
  return (packing){!has_aligned_lines(&p->a, chunk), !has_aligned_lines(&b, chunk), false};
}

static tiling_family family_for(const tensor_cores *cores, kiln_type type) {
  tiling_table table = type_is_16_bit(type) ? cores->narrow : type == KILN_F32 ? cores->f32 : cores->c32;
  if (type_is_double(type))
    table = type == KILN_F64 ? cores->f64 : cores->c64;
  return (tiling_family){cores->engine, table.tilings, table.count, .step_scale = 1};
}

static bool take_type(const tensor_cores *cores, const device *d, unsigned features, kiln_type type) {
  bool is_fast = type_is_double(type) ? d->has_fast_f64_mma : type_is_16_bit(type) || features & FEATURE_SPLIT;
  return features & cores->feature && is_fast && family_for(cores, type).count > 0;
}

/* Null if there is no such tiling. */
static const tiling *tiling_sized(const tiling_family *family, const parameter_values *size) {
  for (const tiling *t = family->tilings; t < family->tilings + family->count; t++)
    if (t->rows == size->of[0] && t->columns == size->of[1])
      return t;
  return NULL;
}

/* The kernels count rows and depths in 32 bits. */
bool tensor_cores_take(const tensor_cores *cores, const routine *r, const product *p) {
  enum { LONGEST_SIDE = 1 << 27 };
  return take_type(cores, r->device, r->features, r->type) &&
         max64(product_depth(p), max64(p->c.rows, p->c.columns)) <= LONGEST_SIDE;
}

/* A listed member could start anywhere. */
bool tensor_cores_accept(const tensor_cores *cores, const routine *r, const product *p) {
  return tensor_cores_take(cores, r, p) && !p->items.buffer && !p->counterpart &&
         packing_fits(r, p, packing_for_tensor_cores(r, p));
}

tile_plan tensor_cores_plan(const tensor_cores *cores, const routine *r, const product *p) {
  tiling_family family = family_for(cores, r->type);
  family.loads_mirrored = cores->gathers && has_mirror(p);
  const parameter_values *size =
      find_tuning(&r->device->profile, (tuning_key){cores->tunable, r->type, (int)class_of(r, p)});
  return plan_tiles(r, p, &family, size ? tiling_sized(&family, size) : NULL);
}

/* Planning to pack takes a quarter of a small call's time on the host. */
double tensor_cores_least(const routine *r, const product *p) {
  enum { SHORTEST_PRODUCT_NANOSECONDS = 1500 };
  packing how = packing_for_tensor_cores(r, p);
  return how.a || how.b ? LAUNCH_NANOSECONDS + SHORTEST_PRODUCT_NANOSECONDS : 0;
}

double tensor_cores_estimate(const tensor_cores *cores, const routine *r, const product *p) {
  return tensor_cores_plan(cores, r, p).nanoseconds + packing_nanoseconds(r, p, packing_for_tensor_cores(r, p));
}

bool tensor_cores_apply(const tensor_cores *cores, const device *d, kiln_type type) {
  return take_type(cores, d, d->features, type);
}

parameter_values tensor_cores_defaults(const tensor_cores *cores, const device *d, kiln_type type, int shapes) {
  tiling_family family = family_for(cores, type);
  tiling t = typical_tiling(d, type, &family, (product_class)shapes);
  return (parameter_values){{t.rows, t.columns}};
}

const char *tensor_cores_objection(const tensor_cores *cores, kiln_type type, const parameter_values *size) {
  tiling_family family = family_for(cores, type);
  return tiling_sized(&family, size) ? NULL : "the engine has no tiling of these rows and columns for the type";
}

program tensor_core_program(const tensor_cores *cores, const routine *r, const product *p, const tiling *t,
                            const char *source) {
  program kernel = product_program(r, p, source, cores->engine->name);
  kernel.relies_on = t->relies_on;
  define(&kernel, "TILE_M", t->rows);
  define(&kernel, "TILE_N", t->columns);
  define(&kernel, "TILE_K", t->depth);
  define(&kernel, "WARP_M", t->part_rows);
  define(&kernel, "WARP_N", t->part_columns);
  define(&kernel, "STAGES", t->stages);
  if (type_is_complex(r->type) && !cores->gathers)
    define(&kernel, "CONJUGATES", (int)((p->a.flags & KILN_CONJUGATE) + 2 * (p->b.flags & KILN_CONJUGATE)));
  define_operand_forms(&kernel, p);
  return kernel;
}

void launch_group_per_tile(const tensor_cores *cores, routine *r, const product *p, const char *source) {
  tile_plan chosen = tensor_cores_plan(cores, r, p);
  product sliced = slice_product(r, p, chosen.slices, chosen.tiling.depth);
  program kernel = tensor_core_program(cores, r, &sliced, &chosen.tiling, source);
  tile_grid tiles = grid_of(&sliced, &chosen.tiling);
  launch_product(r, &kernel, (grid){tiles.tiles, multiplying_items(&chosen.tiling)}, &sliced,
                 (argument[]){STRUCT_ARG(tiles)}, 1);
  finish_slices(r, p, &sliced);
}
