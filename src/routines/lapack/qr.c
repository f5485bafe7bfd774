/* GEQRF and GELS. */
#include "look_ahead.h"
#include "reflectors.h"

/* Factors a block of columns that starts on the diagonal, at column `first` of the matrix. */
static void factor_columns(routine *r, const panel_plan *panels, kiln_matrix block, kiln_vector tau, int64_t first);

static void factor_in_blocks(routine *r, const panel_plan *panels, kiln_matrix a, kiln_vector tau, int64_t first) {
  deferral late = {0};
  while (a.columns > panels->width && tau.length > 0) {
    int64_t width = min64(block_width(r, panels, a.columns), tau.length);
    kiln_vector own_tau = kiln_slice(tau, 0, width);
    factor_columns(r, panels, columns_of(a, 0, width), own_tau, first);
    if (late.columns > 0)
      routine_join(r);
    late = plan_deferral(r, panels, a, width);
    reflect(r, reflectors_in(a, own_tau), true, columns_of(a, width, a.columns - width - late.columns));
    if (late.columns > 0)
      ASIDE (r, late.units)
        reflect(r, reflectors_in(a, own_tau), true, block_from(a, 0, a.columns - late.columns));
    a = block_from(a, width, width);
    tau = kiln_slice(tau, width, tau.length - width);
    first += width;
  }
  if (tau.length > 0)
    launch_panel(r, panels, a, (argument[]){vector_arg(&tau), long_arg(first)}, 2);
}

static void factor_columns(routine *r, const panel_plan *panels, kiln_matrix block, kiln_vector tau, int64_t first) {
  WITH_TEMPORARY_SCRATCH (r) {
    kiln_matrix a = with_contiguous_columns(r, block, 0);
    factor_in_blocks(r, panels, a, tau, first);
    restore_block(r, a, block, 0);
  }
}

static void factor(routine *r, kiln_matrix a, kiln_vector tau) {
  if (is_empty(&a))
    return;
  panel_plan panels = plan_panels(r, QR, &a);
  factor_columns(r, &panels, a, tau, 0);
}

/* A = Q R, so X = R^-1 Q^H B. A wide A is R^T Q^T, so X = conj(Q) R^-T B. The conjugate of A has conjugate factors. */
static void solve(routine *r, kiln_matrix a, bool is_conjugated, kiln_vector tau, kiln_matrix b, kiln_vector info) {
  bool is_wide = a.rows < a.columns;
  kiln_matrix tall = is_wide ? kiln_transpose(a) : a;
  factor(r, tall, tau);
  find_first_zero(r, tall, info);
  reflectors q = reflectors_in(tall, tau);
  q = is_conjugated != is_wide ? conjugate_reflectors(q) : q;
  kiln_matrix triangle = kiln_upper(rows_of(is_conjugated ? conjugate_of(tall) : tall, 0, tall.columns));
  if (is_wide) {
    solve_on_left(r, kiln_transpose(triangle), rows_of(b, 0, tall.columns));
    clear(r, block_from(b, tall.columns, 0));
    reflect(r, q, false, b);
  } else {
    reflect(r, q, true, b);
    solve_on_left(r, triangle, rows_of(b, 0, tall.columns));
  }
}

static void check_factors(routine *r, kiln_matrix *a, kiln_vector *tau) {
  check_factor_type(r, a);
  routine_writes_matrix(r, KILN_OPERAND_A, a, r->type, a->rows, a->columns, WANT_DENSE);
  routine_writes_vector(r, KILN_OPERAND_TAU, tau, r->type, diagonal_length(a));
}

kiln_status kiln_geqrf(kiln_matrix a, kiln_vector tau, cl_command_queue queue, cl_uint wait_count,
                       const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "geqrf", a.type, queue, wait_count, wait_list, done);
  check_factors(&r, &a, &tau);
  r.plans_from_views = true;
  while (routine_attempt(&r))
    factor(&r, a, tau);
  return routine_end(&r);
}

kiln_status kiln_gels(kiln_matrix a, kiln_vector tau, kiln_matrix b, kiln_vector info, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "gels", a.type, queue, wait_count, wait_list, done);
  bool is_conjugated = a.flags & KILN_CONJUGATE;
  a.flags &= ~(uint32_t)KILN_CONJUGATE;
  check_factors(&r, &a, &tau);
  routine_writes_matrix(&r, KILN_OPERAND_B, &b, r.type, max64(a.rows, a.columns), b.columns, WANT_DENSE);
  check_info(&r, &info);
  while (routine_attempt(&r))
    solve(&r, a, is_conjugated, tau, b, info);
  return routine_end(&r);
}
