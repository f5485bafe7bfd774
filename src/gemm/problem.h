/* The general product that all of level 3 comes down to, and what its engines share. */
#pragma once
#include "core/routine.h"
#include "kernels/gemm/problem_layout.h"

/* C = activation(alpha A B + beta C + bias), on operands that the core has checked and normalised.
 *
 * A or B may be a triangle marked VIEW_SYMMETRIC or VIEW_HERMITIAN. C may be a triangle, and if it is marked
 * VIEW_HERMITIAN its diagonal is real. All views have the same batch counts. */
typedef struct {
  kiln_scalar alpha, beta;
  kiln_matrix a, b, c;
  kiln_matrix bias; /* the size of C with a stride of 0, or without a buffer */
  kiln_activation activation;
  int counterpart; /* a COUNTERPART of product_layout.h, set by multiply_with_counterpart() */
  int stairs;      /* the STAIRS of product_layout.h, set by multiply_stepped() and multiply_triangle() */
  uploaded items;  /* without a buffer, or a product_item for each batch member, whose scalars replace alpha and beta */
  bool transposed; /* A and B have traded places since the items were written */
  int64_t slice_depth; /* 0, except in the result of slice_product() */
} product;

/* Checks the scalars, dense A and B, and a C of this structure, under those names. */
void check_product(routine *r, product *p, unsigned wanted_c);

static inline int64_t product_depth(const product *p) { return p->a.columns; }

/* Whether A B may count, as far as the host can tell. */
static inline bool has_sums(const product *p) {
  return product_depth(p) > 0 && (p->items.buffer || !scalar_equals(&p->alpha, 0));
}

/* Records the launches of a product on the engine that suits it. The scratch that it reserves is free again after. */
void multiply(routine *r, const product *p);

/* multiply() with only the stairs of a triangle A that lie off its diagonal. C's rows beside no such stair are left
 * alone. Returns false, having done nothing, unless a GPU can do so in one piece. */
bool multiply_stepped(routine *r, const product *p);

/* multiply() with all of a triangle A, where C may be B. Returns false, having done nothing, unless both can be split
 * in one piece, and that ends sooner than multiply_stepped() and this much more for the diagonal. */
bool multiply_triangle(routine *r, const product *p, double diagonal_nanoseconds);

/* multiply() of A B plus its transpose, or plus its adjoint if C is marked VIEW_HERMITIAN. Returns false, having done
 * nothing, unless one pass can do so, and sooner than two. */
bool multiply_with_counterpart(routine *r, const product *p);

/* ---- For engines ---- */

static inline bool has_mirror(const product *p) { return (p->a.flags | p->b.flags) & VIEW_MIRRORED; }

static inline int64_t product_terms(const product *p) { return p->counterpart ? 2 : 1; }
static inline int64_t product_members(const product *p) { return batch_members(p->c.batch); }

static inline int64_t product_slices(const product *p) {
  return p->slice_depth ? divide_up(product_depth(p), p->slice_depth) : 1;
}

/* Kernels see both operands as rows by depth. */
static inline kiln_matrix operand_a(const product *p) { return p->a; }

static inline kiln_matrix operand_b(const product *p) {
  kiln_matrix b = p->b;
  transpose_view(&b);
  return b;
}

/* The same product as C^T = B^T A^T. */
product transpose_product(const product *p);

/* Whether C's elements are closer together along a row than down a column. */
bool has_row_major_output(const product *p);

/* The product or its transpose, whichever has that. */
product with_row_major_output(const product *p);

/* Cuts a product along its depth into at most this many slices, each a multiple of `granule` deep. The result writes
 * each slice's plain sums to scratch, in row-major order. It is the product itself if there is no room for two. */
product slice_product(routine *r, const product *p, int64_t slices, int64_t granule);

/* Adds up what the result of slice_product() wrote, and applies the whole product's epilogue. */
void finish_slices(routine *r, const product *whole, const product *sliced);

/* Applies the epilogue alone, as if alpha were zero. */
void finish_without_sums(routine *r, const product *p);

/* Starts a program with the options of kernels/level3/product.h. */
program product_program(const routine *r, const product *p, const char *source, const char *variant);

/* Launches a kernel whose parameters are PRODUCT_PARAMETERS and then any others. */
void launch_product(routine *r, const program *kernel, grid size, const product *p, const argument *others,
                    size_t count);
