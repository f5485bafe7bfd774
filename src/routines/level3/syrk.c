/* SYRK, HERK, SYR2K and HER2K: one or two products into a triangle. */
#include "gemm/cost_model.h"
#include "gemm/multiply.h"
#include "gemm/split_k.h"

/* Checks the operands of C = alpha A B^T + beta C, or of alpha A B^H + beta C. Without a B, A stands for it. */
static gemm_problem check_update(routine *r, uint32_t mirror, kiln_scalar alpha, kiln_matrix a, kiln_matrix *b,
                                 kiln_scalar beta, kiln_matrix c) {
  bool is_hermitian = mirror == VIEW_HERMITIAN;
  routine_writes_matrix(r, KILN_OPERAND_C, &c, type_or_wider(r->type, c.type), c.rows, c.columns, WANT_TRIANGLE);
  routine_reads_matrix(r, KILN_OPERAND_A, &a, r->type, c.rows, a.columns, WANT_DENSE);
  if (b)
    routine_reads_matrix(r, KILN_OPERAND_B, b, r->type, c.rows, a.columns, WANT_DENSE);
  (is_hermitian && !b ? routine_reads_real_scalar : routine_reads_scalar)(r, KILN_OPERAND_ALPHA, &alpha);
  (is_hermitian ? routine_reads_real_scalar : routine_reads_scalar)(r, KILN_OPERAND_BETA, &beta);
  gemm_problem p = {.alpha = alpha, .beta = beta, .a = a, .b = kiln_transpose(b ? *b : a), .c = c};
  if (is_hermitian && type_is_complex(r->type)) {
    p.b = kiln_conjugate(p.b);
    p.c.flags |= VIEW_HERMITIAN;
  }
  return p;
}

static kiln_status update_rank_k(routine *r, gemm_problem p) {
  while (routine_attempt(r))
    multiply(r, &p);
  return routine_end(r);
}

/* The product that adds the transpose, or the adjoint, of what this one adds. */
static gemm_problem counterpart(const gemm_problem *p) {
  gemm_problem other = {.alpha = p->alpha, .beta = kiln_real(1), .c = p->c};
  bool is_hermitian = p->c.flags & VIEW_HERMITIAN;
  other.a = is_hermitian ? kiln_adjoint(p->b) : kiln_transpose(p->b);
  other.b = is_hermitian ? kiln_adjoint(p->a) : kiln_transpose(p->a);
  if (is_hermitian)
    other.alpha = scalar_conjugate(p->alpha);
  return other;
}

/* The part of a product that gives one block of its triangle. */
static gemm_problem part_of(const gemm_problem *p, int64_t row, int64_t column, int64_t size) {
  gemm_problem part = *p;
  int64_t rows = min64(size, p->c.rows - row), columns = min64(size, p->c.columns - column);
  part.a = kiln_block(p->a, row, 0, rows, gemm_depth(p));
  part.b = kiln_block(p->b, 0, column, gemm_depth(p), columns);
  part.c.flags = 0;
  part.c = kiln_block(part.c, row, column, rows, columns);
  part.c.flags = row == column ? p->c.flags : 0;
  return part;
}

/* Treats two products as the split-K parts of one that is twice as deep, so that their sum is rounded once. */
static void add_as_split_k(routine *r, gemm_problem first, gemm_problem second) {
  gemm_problem joined = first;
  joined.a.columns *= 2;
  joined.accumulator = type_arithmetic(r->type);
  WITH_TEMPORARY_SCRATCH (r) {
    gemm_problem partial = begin_split_k(r, &joined, gemm_depth(&first));
    kiln_matrix second_c = kiln_at(partial.c, split_k_stride(&joined));
    multiply(r, &(gemm_problem){.alpha = kiln_real(1), .a = first.a, .b = first.b, .c = partial.c});
    multiply(r, &(gemm_problem){.alpha = kiln_real(1), .a = second.a, .b = second.b, .c = second_c});
    end_split_k(r, &joined, &partial);
  }
}

/* The order of the blocks of C whose two F32 products fit half the scratch, or 0 if too little does. */
static int64_t order_that_fits(const routine *r, const gemm_problem *p) {
  enum { LEAST_ORDER = 32 };
  int64_t elements = routine_scratch_room(r) / (4 * type_size(KILN_F32)) / gemm_members(p), order = p->c.rows;
  while (order * order > elements && order > LEAST_ORDER)
    order = divide_up(order, 2);
  return order * order <= elements ? order : 0;
}

static void add_in_two_passes(routine *r, const gemm_problem *p) {
  gemm_problem other = counterpart(p);
  int64_t order = needs_product(p) && type_is_16_bit(p->c.type) ? order_that_fits(r, p) : 0;
  if (order == 0) {
    multiply(r, p);
    if (needs_product(p))
      multiply(r, &other);
    return;
  }
  for (int64_t row = 0; row < p->c.rows; row += order)
    for (int64_t column = 0; column < p->c.columns; column += order)
      if (p->c.flags & KILN_LOWER ? column <= row : row <= column)
        add_as_split_k(r, part_of(p, row, column, order), part_of(&other, row, column, order));
}

/* Returns false, having done nothing, unless one pass can add both products, and sooner than two passes. The adjoint
 * takes the conjugate of alpha, so the two can share only an alpha that is known to be real. */
static bool add_in_one_pass(routine *r, const gemm_problem *p) {
  bool is_adjoint = p->c.flags & VIEW_HERMITIAN;
  if (!needs_product(p) || (is_adjoint && (!scalar_on_host(&p->alpha) || p->alpha.imaginary != 0)))
    return false;
  gemm_problem one = *p, both = *p;
  both.counterpart = is_adjoint ? COUNTERPART_ADJOINT : COUNTERPART_TRANSPOSE;
  gemm_plan plan = plan_product(r, &both);
  double beyond_a_launch = plan.nanoseconds - launch_nanoseconds(r->device);
  if (beyond_a_launch > 0 && beyond_a_launch > 2 * plan_product(r, &one).nanoseconds)
    return false;
  emit_product(r, &both, &plan);
  return true;
}

static kiln_status update_rank_2k(routine *r, gemm_problem p) {
  while (routine_attempt(r))
    if (!add_in_one_pass(r, &p))
      add_in_two_passes(r, &p);
  return routine_end(r);
}

kiln_status kiln_syrk(kiln_scalar alpha, kiln_matrix a, kiln_scalar beta, kiln_matrix c, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "syrk", a.type, queue, wait_count, wait_list, done);
  return update_rank_k(&r, check_update(&r, VIEW_SYMMETRIC, alpha, a, NULL, beta, c));
}

kiln_status kiln_herk(kiln_scalar alpha, kiln_matrix a, kiln_scalar beta, kiln_matrix c, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "herk", a.type, queue, wait_count, wait_list, done);
  return update_rank_k(&r, check_update(&r, VIEW_HERMITIAN, alpha, a, NULL, beta, c));
}

kiln_status kiln_syr2k(kiln_scalar alpha, kiln_matrix a, kiln_matrix b, kiln_scalar beta, kiln_matrix c,
                       cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "syr2k", a.type, queue, wait_count, wait_list, done);
  return update_rank_2k(&r, check_update(&r, VIEW_SYMMETRIC, alpha, a, &b, beta, c));
}

kiln_status kiln_her2k(kiln_scalar alpha, kiln_matrix a, kiln_matrix b, kiln_scalar beta, kiln_matrix c,
                       cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "her2k", a.type, queue, wait_count, wait_list, done);
  return update_rank_2k(&r, check_update(&r, VIEW_HERMITIAN, alpha, a, &b, beta, c));
}
