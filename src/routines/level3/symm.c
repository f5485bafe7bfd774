/* SYMM and HEMM: a product whose loader mirrors one operand's stored triangle. */
#include "gemm/multiply.h"
#include "side.h"

static kiln_status multiply_mirrored(routine *r, uint32_t mirror, kiln_side side, kiln_scalar alpha, kiln_matrix a,
                                     kiln_matrix b, kiln_scalar beta, kiln_matrix c) {
  int64_t order = order_on_side(r, side, &c);
  routine_writes_matrix(r, KILN_OPERAND_C, &c, type_or_wider(r->type, c.type), c.rows, c.columns, WANT_DENSE);
  routine_reads_matrix(r, KILN_OPERAND_A, &a, r->type, order, order, WANT_TRIANGLE);
  routine_reads_matrix(r, KILN_OPERAND_B, &b, r->type, c.rows, c.columns, WANT_DENSE);
  routine_reads_scalar(r, KILN_OPERAND_ALPHA, &alpha);
  routine_reads_scalar(r, KILN_OPERAND_BETA, &beta);
  a.flags |= mirror;
  gemm_problem p = {
      .alpha = alpha, .beta = beta, .a = side == KILN_LEFT ? a : b, .b = side == KILN_LEFT ? b : a, .c = c};
  while (routine_attempt(r))
    multiply(r, &p);
  return routine_end(r);
}

kiln_status kiln_symm(kiln_side side, kiln_scalar alpha, kiln_matrix a, kiln_matrix b, kiln_scalar beta, kiln_matrix c,
                      cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "symm", a.type, queue, wait_count, wait_list, done);
  return multiply_mirrored(&r, VIEW_SYMMETRIC, side, alpha, a, b, beta, c);
}

kiln_status kiln_hemm(kiln_side side, kiln_scalar alpha, kiln_matrix a, kiln_matrix b, kiln_scalar beta, kiln_matrix c,
                      cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "hemm", a.type, queue, wait_count, wait_list, done);
  return multiply_mirrored(&r, VIEW_HERMITIAN, side, alpha, a, b, beta, c);
}
