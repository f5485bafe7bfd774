#include "problem.h"

static void check_operands(routine *r, gemm_problem *p, unsigned wanted_c, type_choice b_types, type_choice c_types) {
  int64_t rows = p->c.rows, columns = p->c.columns, depth = gemm_depth(p);
  routine_writes_matrix(r, KILN_OPERAND_C, &p->c, c_types, rows, columns, wanted_c);
  routine_reads_matrix(r, KILN_OPERAND_A, &p->a, p->a.type, rows, depth, WANT_DENSE);
  routine_reads_matrix(r, KILN_OPERAND_B, &p->b, b_types, depth, columns, WANT_DENSE);
  routine_reads_scalar(r, KILN_OPERAND_ALPHA, &p->alpha);
  routine_reads_scalar(r, KILN_OPERAND_BETA, &p->beta);
}

void check_gemm_operands(routine *r, gemm_problem *p, unsigned wanted_c) {
  check_operands(r, p, wanted_c, r->type, type_or_wider(r->type, p->c.type));
}

mixable_types types_of_product(kiln_type a, kiln_type b, kiln_type c) {
  type_choice b_types = a == KILN_F32 ? TYPES_SUMMED_IN_F32 : either_type(a, type_arithmetic(a));
  bool mixes = a != b && type_fits(b, b_types);
  return (mixable_types){mixes ? KILN_F32 : a, b_types, type_or_wider(mixes && a == KILN_F32 ? b : a, c)};
}

void check_mixable_operands(routine *r, gemm_problem *p) {
  mixable_types types = types_of_product(p->a.type, p->b.type, p->c.type);
  check_operands(r, p, WANT_DENSE, types.b, types.c);
}

gemm_problem transpose_problem(const gemm_problem *p) {
  gemm_problem t = *p;
  t.a = p->b;
  t.b = p->a;
  transpose_view(&t.a);
  transpose_view(&t.b);
  transpose_view(&t.c);
  transpose_view(&t.addend);
  transpose_view(&t.bias);
  t.transposed = !p->transposed;
  return t;
}

bool is_k_major(const kiln_matrix *operand) {
  return operand->column_stride == 1 ||
         (operand->row_stride != 1 && abs64(operand->column_stride) <= abs64(operand->row_stride));
}

bool has_aligned_lines(const kiln_matrix *operand, int64_t elements) {
  bool k_major = is_k_major(operand);
  int64_t along = k_major ? operand->column_stride : operand->row_stride,
          between = k_major ? operand->row_stride : operand->column_stride;
  int64_t strides = operand->offset | between | operand->batch[0].stride | operand->batch[1].stride;
  return !(operand->flags & VIEW_MIRRORED) && along == 1 && strides >= 0 && (strides & (elements - 1)) == 0;
}
