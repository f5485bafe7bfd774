#include "recursion.h"
#include "routines/extra/omatcopy.h"
#include "routines/level2/solve.h"
#include "triangular.h"

/* A 16-bit B is updated as F32 in scratch, so that each unknown is rounded only once. */
static void solve_through_scratch(routine *r, triangular t) {
  kiln_scalar one = kiln_real(1);
  t.partial = scratch_matrix(r, type_arithmetic(r->type), &t.b, lies_by_rows(&t.b));
  copy_matrix(r, "copy", &one, t.b, t.partial);
  apply_recursively(r, &t, all_rows(&t), true);
}

static void solve_by_blocks(routine *r, const triangular *t) {
  int64_t width = type_is_16_bit(r->type) && t->b.rows > t->diagonal.order ? columns_that_fit(r, t) : 0;
  if (scalar_equals(&t->alpha, 0))
    apply_blocks(r, t, all_rows(t), true);
  else if (width == 0)
    apply_recursively(r, t, all_rows(t), true);
  else
    for (int64_t first = 0; first < t->b.columns; first += width)
      WITH_TEMPORARY_SCRATCH (r)
        solve_through_scratch(r, columns_from(t, first, width));
}

void solve_triangle(routine *r, kiln_scalar alpha, kiln_matrix a, kiln_matrix b) {
  if (is_empty(&b))
    return;
  /* Level 2's solve has no alpha. */
  if (!is_for_level_2(r, &b) || !scalar_equals(&alpha, 1)) {
    solve_by_blocks(r, &(triangular){plan_diagonal(r, true, &b), alpha, a, b, b});
    return;
  }
  for (int64_t j = 0; j < b.columns; j++) {
    kiln_vector x = kiln_column(b, j);
    solve_vector(r, &a, &x);
  }
}

kiln_status kiln_trsm(kiln_side side, kiln_scalar alpha, kiln_matrix a, kiln_matrix b, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "trsm", a.type, queue, wait_count, wait_list, done);
  check_triangle_and_b(&r, side, &alpha, &a, &b);
  while (routine_attempt(&r))
    solve_triangle(&r, alpha, a, b);
  return routine_end(&r);
}
