/* TRMM. The recursion works in place, but takes many launches one after another. A GPU has quicker ways, which rest on
 * a block-triangular product: one whose depth grows with each block of rows. */
#include "gemm/cost_model.h"
#include "recursion.h"
#include "routines/extra/omatcopy.h"
#include "routines/level2/matrix_vector.h"
#include "triangular.h"
#include <math.h>

static gemm_problem block_triangular(const triangular *t, triangle_blocks blocks, kiln_scalar alpha, double beta) {
  return (gemm_problem){
      .alpha = alpha, .beta = kiln_real(beta), .a = t->a, .b = t->b, .c = t->partial, .blocks = blocks};
}

/* Returns false, having done nothing, if no engine has a plan. */
static bool multiply_off_diagonal(routine *r, const triangular *t, kiln_scalar alpha, double beta) {
  gemm_problem p = block_triangular(t, OFF_DIAGONAL_BLOCKS, alpha, beta);
  gemm_plan plan = plan_product(r, &p);
  if (plan.engine)
    emit_product(r, &p, &plan);
  return plan.engine;
}

/* An engine that takes all the blocks works on packed copies of both operands, so its product can overwrite B. Returns
 * false, having done nothing, if there is no such plan or the diagonal kernel would end sooner. */
static bool multiply_at_once(routine *r, const triangular *t) {
  if (t->b.rows <= TRIANGLE_BLOCK / 2)
    return false;
  gemm_problem whole = block_triangular(t, ALL_BLOCKS, t->alpha, 0), rest = whole;
  gemm_plan plan = plan_product(r, &whole);
  if (!plan.engine)
    return false;
  double in_two_steps = diagonal_nanoseconds(r, t->diagonal, &t->b);
  rest.blocks = OFF_DIAGONAL_BLOCKS;
  if (t->b.rows > TRIANGLE_BLOCK)
    in_two_steps += launch_nanoseconds(r->device) + plan_product(r, &rest).nanoseconds;
  if (plan.nanoseconds > in_two_steps)
    return false;
  emit_product(r, &whole, &plan);
  return true;
}

/* The blocks off the diagonal go to scratch. The diagonal kernel adds them to its own, and overwrites B. */
static bool multiply_in_two_steps(routine *r, triangular t) {
  t.partial = scratch_matrix(r, type_arithmetic(r->type), &t.b, true);
  if (!multiply_off_diagonal(r, &t, kiln_real(1), 0))
    return false;
  apply_diagonal(r, t.diagonal, &(diagonal_operands){&t.alpha, true, &t.a, &t.b, &t.b, &t.partial});
  return true;
}

/* The products between all pairs of halves of one size, as one batch where B has a batch dimension to spare. */
static void multiply_level(routine *r, const triangular *t, int64_t half) {
  int64_t rows = t->b.rows;
  for (int64_t first = 0, pairs; first + half < rows; first += pairs * 2 * half) {
    gemm_problem p =
        between_halves(t, halve(t, (row_range){first, min64(2 * half, rows - first)}, half), t->alpha, kiln_real(1));
    pairs = t->b.batch[1].count == 1 ? max64((rows - first) / (2 * half), 1) : 1;
    if (pairs > 1) {
      p.a = kiln_batched_outer(p.a, pairs, 2 * half * (p.a.row_stride + p.a.column_stride));
      p.b = kiln_batched_outer(p.b, pairs, 2 * half * p.b.row_stride);
      p.c = kiln_batched_outer(p.c, pairs, 2 * half * p.c.row_stride);
    }
    multiply(r, &p);
  }
}

/* With the result in scratch, B stays as it is, so the recursion's products may go in any order: level by level. Once
 * the halves reach the size of a block, one block-triangular product can take all the levels that are left. */
static void multiply_by_levels(routine *r, triangular t) {
  t.partial = scratch_matrix(r, type_arithmetic(r->type), &t.b, lies_by_rows(&t.b));
  apply_blocks(r, &t, all_rows(&t), true);
  for (int64_t half = t.diagonal.order; half < t.b.rows; half *= 2) {
    if (half == TRIANGLE_BLOCK && t.diagonal.order < half && multiply_off_diagonal(r, &t, t.alpha, 1))
      break;
    multiply_level(r, &t, half);
  }
  kiln_scalar one = kiln_real(1);
  copy_matrix(r, "copy", &one, t.partial, t.b);
}

static void multiply_through_scratch(routine *r, triangular t) {
  bool is_done = false;
  if (!t.diagonal.on_cpu && t.diagonal.order == TRIANGLE_BLOCK)
    WITH_TEMPORARY_SCRATCH (r)
      is_done = multiply_in_two_steps(r, t);
  if (!is_done)
    WITH_TEMPORARY_SCRATCH (r)
      multiply_by_levels(r, t);
}

/* Scratch spares a 16-bit B all roundings but the last, and spares a GPU most of its launches. */
static bool scratch_pays(const routine *r, const triangular *t) {
  enum { FILLING_COLUMNS = 16 };
  int64_t blocks = divide_up(t->b.rows, t->diagonal.order);
  bool fills_device = r->batches * t->b.columns > FILLING_COLUMNS * r->device->compute_units;
  return blocks > 1 && (type_is_16_bit(r->type) || (!r->device->is_cpu && (blocks > 4 || !fills_device)));
}

static void multiply_by_blocks(routine *r, const triangular *t);

/* The time of the block-triangular product that would take most of the work. */
static double blocks_nanoseconds(const routine *r, const triangular *t) {
  gemm_problem whole = block_triangular(t, ALL_BLOCKS, t->alpha, 0),
               rest = block_triangular(t, OFF_DIAGONAL_BLOCKS, t->alpha, 0);
  double at_once = plan_product(r, &whole).nanoseconds;
  return at_once < INFINITY ? at_once : plan_product(r, &rest).nanoseconds;
}

/* The quickest formats take only dense operands, and the half of the work that lies between the triangle's halves is
 * dense. Returns false, having done nothing, unless the three parts should end clearly sooner than the whole. */
static bool multiply_in_halves(routine *r, const triangular *t) {
  enum { LEAST_ORDER = 8 * TRIANGLE_BLOCK };
  if (r->device->is_cpu || type_is_16_bit(r->type) || t->b.rows < LEAST_ORDER)
    return false;
  halves h = halve(t, all_rows(t), round_up(t->b.rows / 2, TRIANGLE_BLOCK));
  triangular dependent = within_rows(t, h.dependent), independent = within_rows(t, h.independent);
  gemm_problem between = between_halves(t, h, t->alpha, kiln_real(1));
  gemm_plan plan = plan_product(r, &between);
  double in_parts = blocks_nanoseconds(r, &dependent) + plan.nanoseconds + blocks_nanoseconds(r, &independent);
  if (!(in_parts < 0.95 * blocks_nanoseconds(r, t)))
    return false;
  multiply_by_blocks(r, &dependent);
  emit_product(r, &between, &plan);
  multiply_by_blocks(r, &independent);
  return true;
}

static void multiply_by_blocks(routine *r, const triangular *t) {
  if (scalar_equals(&t->alpha, 0)) {
    apply_blocks(r, t, all_rows(t), true);
    return;
  }
  if (multiply_in_halves(r, t) || multiply_at_once(r, t))
    return;
  int64_t width = scratch_pays(r, t) ? columns_that_fit(r, t) : 0;
  if (width == 0)
    apply_recursively(r, t, all_rows(t), true);
  for (int64_t first = 0; width > 0 && first < t->b.columns; first += width) {
    triangular part = columns_from(t, first, width);
    if (width == t->b.columns || !multiply_at_once(r, &part))
      multiply_through_scratch(r, part);
  }
}

void multiply_by_triangle(routine *r, kiln_scalar alpha, kiln_matrix a, kiln_matrix b) {
  if (is_empty(&b))
    return;
  if (!is_for_level_2(r, &b)) {
    multiply_by_blocks(r, &(triangular){plan_diagonal(r, false, &b), alpha, a, b, b});
    return;
  }
  for (int64_t j = 0; j < b.columns; j++) {
    kiln_vector x = kiln_column(b, j);
    multiply_vector(r, &(matrix_vector){.alpha = alpha, .a = a, .x = x, .y = x, .in_place = true});
  }
}

kiln_status kiln_trmm(kiln_side side, kiln_scalar alpha, kiln_matrix a, kiln_matrix b, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "trmm", a.type, queue, wait_count, wait_list, done);
  check_triangle_and_b(&r, side, &alpha, &a, &b);
  while (routine_attempt(&r))
    multiply_by_triangle(&r, alpha, a, b);
  return routine_end(&r);
}
