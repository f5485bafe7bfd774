#include "gemm/multiply.h"

static const uint32_t BIAS_FLAGS = KILN_BIAS_PER_ROW | KILN_BIAS_PER_COLUMN;

/* A later release's struct is longer. It is taken as long as the fields that this release lacks are zero. */
static void check_options(routine *r, const kiln_gemm_options *options) {
  if (options->size < sizeof *options) {
    routine_fail(r, KILN_INVALID_VALUE, KILN_OPERAND_OPTIONS, "has size %u; set it to sizeof(kiln_gemm_options)",
                 options->size);
    return;
  }
  bool has_unknown = options->reserved || options->flags & ~(KILN_NO_SPLIT | BIAS_FLAGS);
  for (size_t byte = sizeof *options; byte < options->size && !has_unknown; byte++)
    has_unknown = ((const unsigned char *)options)[byte] != 0;
  if (has_unknown)
    routine_fail(r, KILN_INVALID_VALUE, KILN_OPERAND_OPTIONS, "has a flag or a field that this version does not know");
  else if ((options->flags & BIAS_FLAGS) == BIAS_FLAGS)
    routine_fail(r, KILN_INVALID_VALUE, KILN_OPERAND_OPTIONS, "asks for a bias both per row and per column");
  else if (options->bias.buffer && !(options->flags & BIAS_FLAGS))
    routine_fail(r, KILN_INVALID_VALUE, KILN_OPERAND_OPTIONS,
                 "has a bias, but neither KILN_BIAS_PER_ROW nor KILN_BIAS_PER_COLUMN");
  else if (options->activation < KILN_IDENTITY || options->activation > KILN_GELU)
    routine_fail(r, KILN_INVALID_VALUE, KILN_OPERAND_OPTIONS, "has the unknown activation %d", options->activation);
  else if (options->activation != KILN_IDENTITY && type_is_complex(r->type))
    routine_fail(r, KILN_TYPE_MISMATCH, KILN_OPERAND_OPTIONS, "has an activation, which %s does not take",
                 type_name(r->type));
}

static void apply_options(routine *r, gemm_problem *p, const kiln_gemm_options *options) {
  check_options(r, options);
  if (!routine_ok(r))
    return;
  if (options->flags & KILN_NO_SPLIT)
    r->features &= ~(unsigned)FEATURE_SPLIT;
  p->activation = options->activation;
  if (options->flags & BIAS_FLAGS) {
    bool per_row = options->flags & KILN_BIAS_PER_ROW;
    kiln_vector bias = options->bias;
    routine_reads_vector(r, KILN_OPERAND_BIAS, &bias, p->c.type, per_row ? p->c.rows : p->c.columns);
    p->bias = per_row ? kiln_as_column(bias) : kiln_transpose(kiln_as_column(bias));
  }
}

kiln_status kiln_gemm_ex(kiln_scalar alpha, kiln_matrix a, kiln_matrix b, kiln_scalar beta, kiln_matrix c,
                         const kiln_gemm_options *options, cl_command_queue queue, cl_uint wait_count,
                         const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "gemm", a.type, queue, wait_count, wait_list, done);
  gemm_problem p = {.alpha = alpha, .beta = beta, .a = a, .b = b, .c = c};
  check_gemm_operands(&r, &p, WANT_DENSE);
  if (options)
    apply_options(&r, &p, options);
  while (routine_attempt(&r))
    multiply(&r, &p);
  return routine_end(&r);
}

kiln_status kiln_gemm(kiln_scalar alpha, kiln_matrix a, kiln_matrix b, kiln_scalar beta, kiln_matrix c,
                      cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  return kiln_gemm_ex(alpha, a, b, beta, c, NULL, queue, wait_count, wait_list, done);
}
