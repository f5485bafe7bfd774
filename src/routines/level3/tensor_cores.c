#include "tensor_cores.h"

packing packing_for_tensor_cores(const routine *r, const product *p) {
  if (!type_is_narrow(r->type) && !type_is_double(r->type))
    return (packing){true, true, true};
  kiln_matrix b = operand_b(p);
  int64_t chunk = 16 / type_size(r->type);
  return (packing){!has_aligned_lines(&p->a, chunk), !has_aligned_lines(&b, chunk), false};
}

/* The kernels count rows and depths in 32 bits, and a listed member could start anywhere. */
bool suits_tensor_cores(const routine *r, const product *p) {
  enum { LONGEST_SIDE = 1 << 27 };
  packing how = packing_for_tensor_cores(r, p);
  if (p->items || max64(product_depth(p), max64(p->c.rows, p->c.columns)) > LONGEST_SIDE)
    return false;
  if (type_is_double(r->type) && !r->device->has_fast_f64_mma)
    return false;
  return (!how.split || routine_can(r, FEATURE_SPLIT)) && packing_fits(r, p, how);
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
