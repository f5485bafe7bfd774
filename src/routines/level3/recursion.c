#include "recursion.h"
#include "routines/extra/omatcopy.h"
#include "side.h"

static kiln_matrix rows_of(kiln_matrix m, row_range rows) {
  return kiln_block(m, rows.first, 0, rows.count, m.columns);
}

static kiln_matrix block_of(kiln_matrix a, row_range rows, row_range columns) {
  a.flags &= ~(uint32_t)VIEW_STRUCTURE;
  return kiln_block(a, rows.first, columns.first, rows.count, columns.count);
}

triangular within_rows(const triangular *t, row_range rows) {
  triangular part = {t->diagonal, t->alpha, block_of(t->a, rows, rows), rows_of(t->b, rows), rows_of(t->partial, rows)};
  part.a.flags = t->a.flags;
  return part;
}

void apply_blocks(routine *r, const triangular *t, row_range rows, bool scales) {
  triangular part = within_rows(t, rows);
  bool solves = t->diagonal.solves;
  const kiln_matrix *source = solves ? &part.partial : &part.b, *target = solves ? &part.b : &part.partial;
  apply_diagonal(r, t->diagonal, &(diagonal_operands){&t->alpha, scales, &part.a, source, target, NULL});
}

halves halve(const triangular *t, row_range rows, int64_t count) {
  row_range top = {rows.first, count}, bottom = {rows.first + count, rows.count - count};
  return t->a.flags & KILN_LOWER ? (halves){top, bottom} : (halves){bottom, top};
}

gemm_problem between_halves(const triangular *t, halves h, kiln_scalar alpha, kiln_scalar beta) {
  return (gemm_problem){.alpha = alpha,
                        .beta = beta,
                        .a = block_of(t->a, h.dependent, h.independent),
                        .b = rows_of(t->b, h.independent),
                        .c = rows_of(t->partial, h.dependent)};
}

/* A solve needs the independent half's results, and a product must read that half before it is overwritten. */
void apply_recursively(routine *r, const triangular *t, row_range rows, bool scales) {
  if (rows.count <= t->diagonal.order) {
    apply_blocks(r, t, rows, scales);
    return;
  }
  halves h = halve(t, rows, round_up(rows.count / 2, t->diagonal.order));
  kiln_scalar one = kiln_real(1);
  bool solves = t->diagonal.solves;
  gemm_problem between = between_halves(t, h, solves ? kiln_real(-1) : t->alpha, solves && scales ? t->alpha : one);
  apply_recursively(r, t, solves ? h.independent : h.dependent, scales);
  multiply(r, &between);
  apply_recursively(r, t, solves ? h.dependent : h.independent, !solves);
}

int64_t columns_that_fit(const routine *r, const triangular *t) {
  int64_t room = routine_scratch_room(r) / 2 / type_size(type_arithmetic(r->type));
  int64_t columns = room / r->batches / round_up(t->b.rows, SCRATCH_LINE) / SCRATCH_LINE * SCRATCH_LINE;
  return min64(columns, t->b.columns);
}

triangular columns_from(const triangular *t, int64_t first, int64_t width) {
  triangular part = *t;
  part.b = part.partial = kiln_block(t->b, 0, first, t->b.rows, min64(width, t->b.columns - first));
  return part;
}

bool is_for_level_2(const routine *r, const kiln_matrix *b) {
  enum { LEAST_ORDER = 128 };
  return b->columns <= (r->device->is_cpu ? 2 : 1) && b->rows >= LEAST_ORDER;
}

void check_triangle_and_b(routine *r, kiln_side side, kiln_scalar *alpha, kiln_matrix *a, kiln_matrix *b) {
  int64_t order = order_on_side(r, side, b);
  routine_writes_matrix(r, KILN_OPERAND_B, b, r->type, b->rows, b->columns, WANT_DENSE);
  routine_reads_matrix(r, KILN_OPERAND_A, a, r->type, order, order, WANT_TRIANGULAR);
  routine_reads_scalar(r, KILN_OPERAND_ALPHA, alpha);
  if (side == KILN_RIGHT) {
    transpose_view(a);
    transpose_view(b);
  }
}
