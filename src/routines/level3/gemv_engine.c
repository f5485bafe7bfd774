#include "gemv_engine.h"
#include "routines/level2/matrix_vector.h"

/* The cpu engine reads both sides of a mirrored A and packs them. The further A outgrows the cache, the more columns
 * level 2 can take one by one in that time. */
static int64_t most_columns(const device *d, const kiln_matrix *a) {
  if (!d->is_cpu || !(a->flags & VIEW_MIRRORED))
    return 1;
  return clamp64(saturating_product(a->rows, a->rows) / (2 * d->l2_bytes / type_size(a->type)), 1, 8);
}

static bool is_thin(const device *d, const kiln_matrix *matrix, const kiln_matrix *vectors, int64_t count) {
  return count <= most_columns(d, matrix) && !(vectors->flags & VIEW_TRIANGLE);
}

static bool plan_gemv(const device *d, const gemm_limits *limits, const gemm_problem *p, gemm_plan *plan) {
  if (limits->variant > 0 || p->items.buffer || is_mixed(p) || has_fused_epilogue(p) || p->blocks || p->counterpart ||
      p->c.flags & VIEW_TRIANGLE)
    return false;
  plan->nanoseconds = 0;
  plan->transposes = !is_thin(d, &p->a, &p->b, p->c.columns);
  return !plan->transposes || is_thin(d, &p->b, &p->a, p->c.rows);
}

static void emit(routine *r, const gemm_problem *given, const gemm_plan *plan) {
  gemm_problem p = plan->transposes ? transpose_problem(given) : *given;
  for (int64_t j = 0; j < p.c.columns; j++)
    multiply_vector(r, &(matrix_vector){p.alpha, p.beta, p.a, kiln_column(p.b, j), kiln_column(p.c, j), false});
}

const gemm_engine gemv_engine = {"gemv", plan_gemv, emit, .tables = NULL};
