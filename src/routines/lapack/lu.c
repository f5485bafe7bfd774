/* GETRF, GETRS and GESV. */
#include "look_ahead.h"
#include "routines/level1/laswp.h"

typedef struct {
  panel_plan panels;
  kiln_vector pivots, info;
} lu;

/* In these functions a view has all the rows of the matrix, so that pivots index it as they are. `first` is the row in
 * which the diagonal meets the first column. */

/* Applies some factored columns to others on their right. `unexchanged` are the columns that lack their pivots. */
static void apply_factors(routine *r, const lu *f, kiln_matrix factored, kiln_matrix right, kiln_matrix unexchanged,
                          int64_t first) {
  int64_t width = factored.columns;
  exchange_rows(r, unexchanged, first, kiln_slice(f->pivots, first, width), KILN_FORWARD, unexchanged.columns);
  solve_on_left(r, unit_lower(rows_of(factored, first, width)), rows_of(right, first, width));
  subtract_product(r, block_from(factored, first + width, 0), rows_of(right, first, width),
                   block_from(right, first + width, 0));
}

/* Applies the first `width` columns of A, which are factored, to any others. */
static void eliminate(routine *r, const lu *f, kiln_matrix a, int64_t width, int64_t first) {
  kiln_matrix right = block_from(a, 0, width);
  /* A team leaves the rows of its panel where they were. */
  bool is_panel_of_team = f->panels.tile.has_team && width <= f->panels.width;
  apply_factors(r, f, columns_of(a, 0, width), right, is_panel_of_team ? a : right, first);
}

/* The same, but it may leave the last columns to launches aside, and then returns true. */
static bool eliminate_ahead(routine *r, const lu *f, kiln_matrix a, int64_t width, int64_t first) {
  deferral late = plan_deferral(r, &f->panels, block_from(a, first, 0), width);
  eliminate(r, f, columns_of(a, 0, a.columns - late.columns), width, first);
  kiln_matrix last = block_from(a, 0, a.columns - late.columns);
  if (late.columns > 0)
    ASIDE (r, late.units)
      apply_factors(r, f, columns_of(a, 0, width), last, last, first);
  return late.columns > 0;
}

static void factor_panel(routine *r, const lu *f, kiln_matrix a, int64_t first) {
  kiln_matrix panel = block_from(a, first, 0);
  kiln_vector pivots = kiln_slice(f->pivots, first, diagonal_length(&panel));
  launch_panel(r, &f->panels, panel, (argument[]){vector_arg(&pivots), vector_arg(&f->info), long_arg(first)}, 3);
}

static void factor_columns(routine *r, const lu *f, kiln_matrix block, int64_t first);

/* Takes blocks of one width while that suits, and then the rest. The blocks get the later pivots in one launch. */
static void factor_in_blocks(routine *r, const lu *f, kiln_matrix a, int64_t first) {
  int64_t width = block_width(r, &f->panels, a.columns), done = 0;
  for (bool goes_on = true, is_forked = false; goes_on; done += width) {
    factor_columns(r, f, columns_of(a, done, width), first + done);
    if (is_forked)
      routine_join(r);
    int64_t rest = a.columns - done - width;
    goes_on = rest > f->panels.width && width % LASWP_STEP_MULTIPLE == 0 && block_width(r, &f->panels, rest) == width;
    if (goes_on)
      is_forked = eliminate_ahead(r, f, block_from(a, 0, done), width, first + done);
    else
      eliminate(r, f, block_from(a, 0, done), width, first + done);
  }
  factor_columns(r, f, block_from(a, 0, done), first + done);
  eliminate(r, f, block_from(a, 0, done), a.columns - done, first + done);
  exchange_rows(r, columns_of(a, 0, done), first + width, kiln_slice(f->pivots, first + width, a.columns - width),
                KILN_FORWARD, width);
}

static void factor_columns(routine *r, const lu *f, kiln_matrix block, int64_t first) {
  WITH_TEMPORARY_SCRATCH (r) {
    kiln_matrix a = with_contiguous_columns(r, block, first);
    (a.columns <= f->panels.width ? factor_panel : factor_in_blocks)(r, f, a, first);
    restore_block(r, a, block, first);
  }
}

static void factor_as_stored(routine *r, kiln_matrix a, kiln_vector pivots, kiln_vector info) {
  lu f = {plan_panels(r, LU, &a), pivots, info};
  define(&f.panels.program, "PIVOT_TYPE", pivots.type);
  f.panels.pivot_type = pivots.type;
  int64_t columns = a.columns <= f.panels.width ? a.columns : diagonal_length(&a);
  factor_columns(r, &f, columns_of(a, 0, columns), 0);
  if (columns <= a.rows)
    eliminate(r, &f, a, columns, 0);
}

/* Exchanging rows of a column-major matrix touches a cache line for each element. Once the matrix is far larger than a
 * GPU's cache, that costs more than transposing it there and back, which a square one allows in place. But a
 * panel that stays in memory is faster by columns. */
static bool is_faster_transposed(const routine *r, const kiln_matrix *a) {
  enum { LEAST_ORDER = 5000 };
  return !r->device->is_cpu && a->rows == a->columns && a->rows >= LEAST_ORDER && !lies_by_rows(a) &&
         choose_tile(r, LU, a, r->device->compute_units).columns > 0;
}

/* The terms of an update largely cancel, so plain arithmetic rounds only small partial sums. Residues round the terms
 * themselves, and leave several times the residual. That is worth it only where F64 is slow. */
static void factor(routine *r, kiln_matrix a, kiln_vector pivots, kiln_vector info) {
  unsigned features = r->features;
  if (r->device->has_fast_f64_mma)
    r->features &= ~(unsigned)FEATURE_RESIDUES;
  if (is_empty(&a)) {
    find_first_zero(r, a, info);
  } else if (is_faster_transposed(r, &a)) {
    transpose_in_place(r, a);
    factor_as_stored(r, kiln_transpose(a), pivots, info);
    transpose_in_place(r, a);
  } else {
    factor_as_stored(r, a, pivots, info);
  }
  r->features = features;
}

static void solve(routine *r, kiln_operation operation, kiln_matrix a, kiln_vector pivots, kiln_matrix b) {
  if (operation == KILN_NO_TRANSPOSE) {
    exchange_rows(r, b, 0, pivots, KILN_FORWARD, b.columns);
    solve_on_left(r, unit_lower(a), b);
    solve_on_left(r, kiln_upper(a), b);
    return;
  }
  a = operation == KILN_ADJOINT ? adjoint_of(a) : kiln_transpose(a);
  solve_on_left(r, kiln_lower(a), b);
  solve_on_left(r, kiln_unit_diagonal(kiln_upper(a)), b);
  exchange_rows(r, b, 0, pivots, KILN_BACKWARD, b.columns);
}

static void check_factors(routine *r, kiln_matrix *a, int64_t columns, kiln_vector *pivots, kiln_vector *info) {
  check_factor_type(r, a);
  routine_writes_matrix(r, KILN_OPERAND_A, a, r->type, a->rows, columns, WANT_DENSE);
  routine_writes_vector(r, KILN_OPERAND_PIVOTS, pivots, a->rows > INT32_MAX ? KILN_I64 : index_type(pivots->type),
                        diagonal_length(a));
  check_info(r, info);
  r->plans_from_views = true;
}

kiln_status kiln_getrf(kiln_matrix a, kiln_vector pivots, kiln_vector info, cl_command_queue queue, cl_uint wait_count,
                       const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "getrf", a.type, queue, wait_count, wait_list, done);
  check_factors(&r, &a, a.columns, &pivots, &info);
  while (routine_attempt(&r))
    factor(&r, a, pivots, info);
  return routine_end(&r);
}

kiln_status kiln_getrs(kiln_operation operation, kiln_matrix a, kiln_vector pivots, kiln_matrix b,
                       cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "getrs", a.type, queue, wait_count, wait_list, done);
  check_factor_type(&r, &a);
  check_operation(&r, operation);
  routine_writes_matrix(&r, KILN_OPERAND_B, &b, r.type, a.rows, b.columns, WANT_DENSE);
  routine_reads_matrix(&r, KILN_OPERAND_A, &a, r.type, a.rows, a.rows, WANT_DENSE);
  routine_reads_vector(&r, KILN_OPERAND_PIVOTS, &pivots, index_type(pivots.type), a.rows);
  while (routine_attempt(&r))
    solve(&r, operation, a, pivots, b);
  return routine_end(&r);
}

kiln_status kiln_gesv(kiln_matrix a, kiln_vector pivots, kiln_matrix b, kiln_vector info, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "gesv", a.type, queue, wait_count, wait_list, done);
  check_factors(&r, &a, a.rows, &pivots, &info);
  routine_writes_matrix(&r, KILN_OPERAND_B, &b, r.type, a.rows, b.columns, WANT_DENSE);
  while (routine_attempt(&r)) {
    factor(&r, a, pivots, info);
    solve(&r, KILN_NO_TRANSPOSE, a, pivots, b);
  }
  return routine_end(&r);
}
