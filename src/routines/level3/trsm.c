/* TRMM and TRSM: products off the diagonal, and a small kernel on it. The right side is the left one, transposed. */
#include "diagonal.h"
#include "gemm/problem.h"
#include "routines/extra/omatcopy.h"
#include "routines/level2/matrix_vector.h"
#include "routines/level2/solve.h"
#include "side.h"
#include "triangular.h"

typedef struct {
  diagonal_plan diagonal;
  kiln_scalar alpha;
  kiln_matrix a, b;
  kiln_matrix sums; /* where partial results of B's size are added up: B itself, or scratch */
} triangular;

/* Rows of B, or the same rows or columns of A. */
typedef struct {
  int64_t first, count;
} span;

static kiln_matrix rows_of(kiln_matrix m, span rows) { return kiln_block(m, rows.first, 0, rows.count, m.columns); }

static kiln_matrix block_of(kiln_matrix a, span rows, span columns) {
  a.flags &= ~(uint32_t)VIEW_STRUCTURE;
  return kiln_block(a, rows.first, columns.first, rows.count, columns.count);
}

/* Applies each diagonal block within these rows. A solve goes from the sums to B, and a product the other way. */
static void apply_blocks(routine *r, const triangular *t, span rows, bool scales) {
  kiln_matrix a = block_of(t->a, rows, rows), b = rows_of(t->b, rows), sums = rows_of(t->sums, rows);
  a.flags = t->a.flags;
  apply_diagonal(r, t->diagonal, &t->alpha, scales, &a, t->diagonal.solves ? &sums : &b,
                 t->diagonal.solves ? &b : &sums, NULL);
}

/* Two adjacent spans, of which the dependent one takes terms from the other. */
typedef struct {
  span independent, dependent;
} halves;

static halves split_at(const triangular *t, span rows, int64_t count) {
  span top = {rows.first, count}, bottom = {rows.first + count, rows.count - count};
  return t->a.flags & KILN_LOWER ? (halves){top, bottom} : (halves){bottom, top};
}

static product terms_between(const triangular *t, halves h, kiln_scalar alpha, kiln_scalar beta) {
  return (product){.alpha = alpha,
                   .beta = beta,
                   .a = block_of(t->a, h.dependent, h.independent),
                   .b = rows_of(t->b, h.independent),
                   .c = rows_of(t->sums, h.dependent)};
}

/* `scales` says that alpha has yet to be applied to these rows. */
static void apply_recursively(routine *r, const triangular *t, span rows, bool scales) {
  int64_t order = t->diagonal.order;
  if (rows.count <= order) {
    apply_blocks(r, t, rows, scales);
    return;
  }
  halves h = split_at(t, rows, round_up(rows.count / 2, order));
  kiln_scalar one = kiln_real(1);
  bool solves = t->diagonal.solves;
  product terms =
      solves ? terms_between(t, h, kiln_real(-1), scales ? t->alpha : one) : terms_between(t, h, t->alpha, one);
  apply_recursively(r, t, solves ? h.independent : h.dependent, scales);
  multiply(r, &terms);
  apply_recursively(r, t, solves ? h.dependent : h.independent, !solves);
}

/* All the terms outside the diagonal blocks of STAIR rows, if the device can take them in one product. */
static bool multiply_stairs(routine *r, const triangular *t, kiln_scalar alpha, kiln_scalar beta) {
  product p = {.alpha = alpha, .beta = beta, .a = t->a, .b = t->b, .c = t->sums};
  return multiply_stepped(r, &p);
}

/* Split operands are copies, so that one product can overwrite B. */
static bool multiply_at_once(routine *r, const triangular *t) {
  product p = {.alpha = t->alpha, .a = t->a, .b = t->b, .c = t->b};
  return !t->diagonal.solves && !r->device->is_cpu && t->b.rows > STAIR / 2 &&
         multiply_triangle(r, &p, diagonal_nanoseconds(r, t->diagonal, &t->b));
}

/* A product that leaves B alone may go in any order, so each level of the recursion becomes one batched launch. */
static void multiply_by_levels(routine *r, const triangular *t) {
  int64_t rows = t->b.rows;
  apply_blocks(r, t, (span){0, rows}, true);
  for (int64_t half = t->diagonal.order;
       half < rows && !(half == STAIR && multiply_stairs(r, t, t->alpha, kiln_real(1))); half *= 2)
    for (int64_t first = 0, pairs; first + half < rows; first += pairs * 2 * half) {
      halves h = split_at(t, (span){first, min64(2 * half, rows - first)}, half);
      product p = terms_between(t, h, t->alpha, kiln_real(1));
      pairs = t->b.batch[1].count == 1 ? max64((rows - first) / (2 * half), 1) : 1;
      if (pairs > 1) {
        p.a = kiln_batched_outer(p.a, pairs, 2 * half * (p.a.row_stride + p.a.column_stride));
        p.b = kiln_batched_outer(p.b, pairs, 2 * half * p.b.row_stride);
        p.c = kiln_batched_outer(p.c, pairs, 2 * half * p.c.row_stride);
      }
      multiply(r, &p);
    }
}

/* ---- Sums in scratch ---- */

/* How many of B's columns at a time are summed in scratch, or 0 to work in place. Scratch spares narrow types all
 * roundings but the last, and spares a GPU's product most of its launches. Half of it is left to the engines. */
static int64_t columns_in_scratch(const routine *r, const triangular *t) {
  enum { FILLING_COLUMNS = 16 };
  int64_t blocks = divide_up(t->b.rows, t->diagonal.order);
  bool fills_device = r->batches * t->b.columns > FILLING_COLUMNS * r->device->compute_units;
  bool spares_launches = !t->diagonal.solves && !r->device->is_cpu && (blocks > 4 || !fills_device);
  bool pays = blocks > 1 && (type_is_16_bit(r->type) || spares_launches);
  int64_t room = routine_scratch_room(r) / 2 / type_size(type_arithmetic(r->type));
  int64_t columns = room / r->batches / round_up(t->b.rows, SCRATCH_LINE) / SCRATCH_LINE * SCRATCH_LINE;
  return pays ? min64(columns, t->b.columns) : 0;
}

/* If the stairs are all that the diagonal blocks leave, they go first, and the blocks' kernel writes the result. */
static bool multiply_stairs_first(routine *r, triangular t) {
  if (t.diagonal.solves || t.diagonal.packs || t.diagonal.order != STAIR)
    return false;
  t.sums = scratch_matrix(r, type_arithmetic(r->type), &t.b, true);
  if (!multiply_stairs(r, &t, kiln_real(1), kiln_real(0)))
    return false;
  apply_diagonal(r, t.diagonal, &t.alpha, true, &t.a, &t.b, &t.b, &t.sums);
  return true;
}

static void apply_and_copy(routine *r, triangular t) {
  kiln_scalar one = kiln_real(1);
  t.sums = scratch_matrix(r, type_arithmetic(r->type), &t.b, lies_by_rows(&t.b));
  if (t.diagonal.solves) {
    copy_matrix(r, "copy", &one, t.b, t.sums);
    apply_recursively(r, &t, (span){0, t.b.rows}, true);
  } else {
    multiply_by_levels(r, &t);
    copy_matrix(r, "copy", &one, t.sums, t.b);
  }
}

static void apply_through_scratch(routine *r, const triangular *t) {
  int64_t scratch_used = r->scratch_used;
  if (!multiply_stairs_first(r, *t)) {
    r->scratch_used = scratch_used;
    apply_and_copy(r, *t);
  }
  r->scratch_used = scratch_used;
}

static void apply(routine *r, const triangular *t) {
  span all_rows = {0, t->b.rows};
  if (scalar_equals(&t->alpha, 0)) {
    apply_blocks(r, t, all_rows, true);
    return;
  }
  if (multiply_at_once(r, t))
    return;
  int64_t width = columns_in_scratch(r, t);
  if (width == 0)
    apply_recursively(r, t, all_rows, true);
  for (int64_t left = 0; width > 0 && left < t->b.columns; left += width) {
    triangular panel = *t;
    panel.b = kiln_block(t->b, 0, left, t->b.rows, min64(width, t->b.columns - left));
    if (width == t->b.columns || !multiply_at_once(r, &panel))
      apply_through_scratch(r, &panel);
  }
}

/* With so few columns a large triangle is bound by reading it, which level 2 does best. Its solve has no alpha. */
static bool apply_to_vectors(routine *r, bool solves, kiln_scalar alpha, const kiln_matrix *a, const kiln_matrix *b) {
  enum { LEAST_ORDER = 128 };
  if (b->columns > (r->device->is_cpu ? 2 : 1) || b->rows < LEAST_ORDER || (solves && !scalar_equals(&alpha, 1)))
    return false;
  for (int64_t j = 0; j < b->columns; j++) {
    kiln_vector x = kiln_column(*b, j);
    if (solves)
      solve_vector(r, a, &x);
    else
      multiply_vector(r, &(matrix_vector){.alpha = alpha, .a = *a, .x = x, .y = x, .in_place = true});
  }
  return true;
}

static void apply_triangle(routine *r, bool solves, kiln_scalar alpha, kiln_matrix a, kiln_matrix b) {
  if (!is_empty(&b) && !apply_to_vectors(r, solves, alpha, &a, &b))
    apply(r, &(triangular){plan_diagonal(r, solves, &b), alpha, a, b, b});
}

void solve_triangle(routine *r, kiln_scalar alpha, kiln_matrix a, kiln_matrix b) {
  apply_triangle(r, true, alpha, a, b);
}

void multiply_by_triangle(routine *r, kiln_scalar alpha, kiln_matrix a, kiln_matrix b) {
  apply_triangle(r, false, alpha, a, b);
}

static kiln_status run_triangular(routine *r, bool solves, kiln_side side, kiln_scalar alpha, kiln_matrix a,
                                  kiln_matrix b) {
  int64_t order = order_on_side(r, side, &b);
  routine_writes_matrix(r, KILN_OPERAND_B, &b, r->type, b.rows, b.columns, WANT_DENSE);
  routine_reads_matrix(r, KILN_OPERAND_A, &a, r->type, order, order, WANT_TRIANGULAR);
  routine_reads_scalar(r, KILN_OPERAND_ALPHA, &alpha);
  if (side == KILN_RIGHT) {
    a = kiln_transpose(a);
    b = kiln_transpose(b);
  }
  while (routine_attempt(r))
    apply_triangle(r, solves, alpha, a, b);
  return routine_end(r);
}

kiln_status kiln_trmm(kiln_side side, kiln_scalar alpha, kiln_matrix a, kiln_matrix b, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "trmm", a.type, queue, wait_count, wait_list, done);
  return run_triangular(&r, false, side, alpha, a, b);
}

kiln_status kiln_trsm(kiln_side side, kiln_scalar alpha, kiln_matrix a, kiln_matrix b, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "trsm", a.type, queue, wait_count, wait_list, done);
  return run_triangular(&r, true, side, alpha, a, b);
}
