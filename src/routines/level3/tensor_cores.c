#include "tensor_cores.h"

packing packing_for_tensor_cores(const routine *r, const product *p) {
  if (!type_is_narrow(r->type) && !type_is_double(r->type))
    return (packing){true, true, true};
  kiln_matrix b = operand_b(p);
  int64_t chunk = 16 / type_size(r->type);
  return (packing){!has_aligned_lines(&p->a, chunk), !has_aligned_lines(&b, chunk), false};
}

bool has_tensor_cores(const device *d, unsigned features, feature of_engine, kiln_type type) {
  bool takes_type = type_is_double(type) ? d->has_fast_f64_mma : type_is_narrow(type) || features & FEATURE_SPLIT;
  return features & of_engine && takes_type;
}

const tiling *tiling_sized(const tiling_family *family, const parameter_values *size) {
  for (const tiling *t = family->tilings; t < family->tilings + family->count; t++)
    if (t->rows == size->of[0] && t->columns == size->of[1])
      return t;
  return NULL;
}

/* The kernels count rows and depths in 32 bits, and a listed member could start anywhere. */
bool suits_tensor_cores(const routine *r, const product *p) {
  enum { LONGEST_SIDE = 1 << 27 };
  return !p->items && max64(product_depth(p), max64(p->c.rows, p->c.columns)) <= LONGEST_SIDE &&
         packing_fits(r, p, packing_for_tensor_cores(r, p));
}

program tensor_core_program(const routine *r, const product *p, const tiling *t, const char *source,
                            const char *variant) {
  program kernel = product_program(r, p, source, variant);
  kernel.relies_on = t->relies_on;
  define(&kernel, "TILE_M", t->rows);
  define(&kernel, "TILE_COLUMNS", t->columns);
  define(&kernel, "TILE_K", t->depth);
  define(&kernel, "WARP_M", t->part_rows);
  define(&kernel, "WARP_N", t->part_columns);
  define(&kernel, "STAGES", t->stages);
  if (type_is_double(r->type))
    define(&kernel, "CONJUGATES", (int)((p->a.flags & KILN_CONJUGATE) + 2 * (p->b.flags & KILN_CONJUGATE)));
  define_depth_directions(&kernel, p);
  return kernel;
}
