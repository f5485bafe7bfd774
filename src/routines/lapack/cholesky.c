/* POTRF, POTRS and POSV. */
#include "panels.h"

typedef struct {
  panel_plan panels;
  kiln_vector info;
} cholesky;

/* Factors a block of columns that starts on the diagonal, at column `first` of the matrix. */
static void factor_columns(routine *r, const cholesky *f, kiln_matrix a, int64_t first);

/* Factors one block after another, and subtracts each from the columns on its right. */
static void factor_in_blocks(routine *r, const cholesky *f, kiln_matrix a, int64_t first) {
  while (a.columns > f->panels.width) {
    int64_t width = block_width(r, &f->panels, a.columns), rest = a.columns - width;
    factor_columns(r, f, columns_of(a, 0, width), first);
    kiln_matrix below = block_of(a, width, 0, a.rows - width, width);
    a = block_from(a, width, width);
    first += width;
    subtract_product(r, below, adjoint_of(rows_of(below, 0, rest)), kiln_lower(a));
  }
  factor_columns(r, f, a, first);
}

static void factor_columns(routine *r, const cholesky *f, kiln_matrix a, int64_t first) {
  if (a.rows > a.columns && !takes_rows_below(r, &f->panels, a.rows)) {
    kiln_matrix diagonal = rows_of(a, 0, a.columns);
    factor_columns(r, f, diagonal, first);
    solve_on_right(r, adjoint_of(kiln_lower(diagonal)), block_from(a, a.columns, 0));
  } else if (a.columns > f->panels.width) {
    factor_in_blocks(r, f, a, first);
  } else {
    launch_panel(r, &f->panels, a, (argument[]){vector_arg(&f->info), long_arg(first)}, 2);
  }
}

/* The transpose of an upper triangle is the lower one of conj(A), and its factor is the transpose of U. */
static void factor(routine *r, kiln_matrix triangle, kiln_vector info) {
  kiln_matrix a = block_from(triangle.flags & KILN_UPPER ? kiln_transpose(triangle) : triangle, 0, 0);
  if (is_empty(&a))
    find_first_zero(r, a, info);
  else
    factor_columns(r, &(cholesky){plan_panels(r, CHOLESKY, &a), info}, a, 0);
}

static void solve(routine *r, kiln_matrix triangle, kiln_matrix b) {
  kiln_matrix lower = triangle.flags & KILN_UPPER ? adjoint_of(triangle) : triangle;
  solve_on_left(r, lower, b);
  solve_on_left(r, adjoint_of(lower), b);
}

static void check_factor(routine *r, kiln_matrix *a, kiln_vector *info) {
  check_factor_type(r, a);
  routine_writes_matrix(r, KILN_OPERAND_A, a, r->type, a->rows, a->columns, WANT_TRIANGLE);
  check_info(r, info);
  r->plans_from_views = true;
}

kiln_status kiln_potrf(kiln_matrix a, kiln_vector info, cl_command_queue queue, cl_uint wait_count,
                       const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "potrf", a.type, queue, wait_count, wait_list, done);
  check_factor(&r, &a, &info);
  while (routine_attempt(&r))
    factor(&r, a, info);
  return routine_end(&r);
}

kiln_status kiln_potrs(kiln_matrix a, kiln_matrix b, cl_command_queue queue, cl_uint wait_count,
                       const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "potrs", a.type, queue, wait_count, wait_list, done);
  check_factor_type(&r, &a);
  routine_writes_matrix(&r, KILN_OPERAND_B, &b, r.type, a.rows, b.columns, WANT_DENSE);
  routine_reads_matrix(&r, KILN_OPERAND_A, &a, r.type, a.rows, a.columns, WANT_TRIANGLE);
  while (routine_attempt(&r))
    solve(&r, a, b);
  return routine_end(&r);
}

kiln_status kiln_posv(kiln_matrix a, kiln_matrix b, kiln_vector info, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "posv", a.type, queue, wait_count, wait_list, done);
  check_factor(&r, &a, &info);
  routine_writes_matrix(&r, KILN_OPERAND_B, &b, r.type, a.rows, b.columns, WANT_DENSE);
  while (routine_attempt(&r)) {
    factor(&r, a, info);
    solve(&r, a, b);
  }
  return routine_end(&r);
}
