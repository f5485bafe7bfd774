#include "gemm/multiply.h"
#include <string.h>

static const uint32_t BIAS_FLAGS = KILN_BIAS_PER_ROW | KILN_BIAS_PER_COLUMN;

/* The first release's struct ended before the addend, and a later release's may be longer. Fields that the caller's
 * lacks are zero, and those that this release lacks must be. */
static kiln_gemm_options read_options(routine *r, const kiln_gemm_options *given) {
  kiln_gemm_options options = {0};
  if (given->size != offsetof(kiln_gemm_options, addend) && given->size < sizeof options) {
    routine_fail(r, KILN_INVALID_VALUE, KILN_OPERAND_OPTIONS, "has size %u; set it to sizeof(kiln_gemm_options)",
                 given->size);
    return options;
  }
  memcpy(&options, given, (size_t)min64(given->size, sizeof options));
  bool has_unknown = options.reserved || options.flags & ~(KILN_NO_SPLIT | BIAS_FLAGS);
  for (size_t byte = sizeof options; byte < given->size && !has_unknown; byte++)
    has_unknown = ((const unsigned char *)given)[byte] != 0;
  if (has_unknown)
    routine_fail(r, KILN_INVALID_VALUE, KILN_OPERAND_OPTIONS, "has a flag or a field that this version does not know");
  return options;
}

static void check_options(routine *r, const kiln_gemm_options *options) {
  if ((options->flags & BIAS_FLAGS) == BIAS_FLAGS)
    routine_fail(r, KILN_INVALID_VALUE, KILN_OPERAND_OPTIONS, "asks for a bias both per row and per column");
  else if (options->bias.buffer && !(options->flags & BIAS_FLAGS))
    routine_fail(r, KILN_INVALID_VALUE, KILN_OPERAND_OPTIONS,
                 "has a bias, but neither KILN_BIAS_PER_ROW nor KILN_BIAS_PER_COLUMN");
  else if (options->activation < KILN_IDENTITY || options->activation > KILN_SILU)
    routine_fail(r, KILN_INVALID_VALUE, KILN_OPERAND_OPTIONS, "has the unknown activation %d", options->activation);
  else if (options->activation != KILN_IDENTITY && type_is_complex(r->type))
    routine_fail(r, KILN_TYPE_MISMATCH, KILN_OPERAND_OPTIONS, "has an activation, which %s does not take",
                 type_name(r->type));
}

static void add_bias(routine *r, gemm_problem *p, kiln_vector bias, bool per_row) {
  type_choice types = type_arithmetic(r->type) == KILN_F32 ? TYPES_SUMMED_IN_F32 : r->type;
  routine_reads_vector(r, KILN_OPERAND_BIAS, &bias, types, per_row ? p->c.rows : p->c.columns);
  p->bias = per_row ? kiln_as_column(bias) : kiln_transpose(kiln_as_column(bias));
}

/* The addend may be the very same view as C, since each element is read before it is written. */
static void add_addend(routine *r, gemm_problem *p, kiln_matrix addend) {
  r->elementwise = true;
  routine_reads_matrix(r, KILN_OPERAND_ADDEND, &addend, p->c.type, p->c.rows, p->c.columns, WANT_DENSE);
  if (scalar_equals(&p->beta, 0) || memcmp(&addend, &p->c, sizeof addend) == 0)
    return;
  p->addend = addend;
  routine_overwrites(r, KILN_OPERAND_C);
}

static void apply_options(routine *r, gemm_problem *p, const kiln_gemm_options *given) {
  kiln_gemm_options options = read_options(r, given);
  check_options(r, &options);
  if (!routine_ok(r))
    return;
  if (options.flags & KILN_NO_SPLIT)
    r->features &= ~(unsigned)EMULATED_PRECISIONS;
  p->activation = options.activation;
  if (options.flags & BIAS_FLAGS)
    add_bias(r, p, options.bias, options.flags & KILN_BIAS_PER_ROW);
  if (options.addend.buffer || options.addend.type)
    add_addend(r, p, options.addend);
}

kiln_status kiln_gemm_ex(kiln_scalar alpha, kiln_matrix a, kiln_matrix b, kiln_scalar beta, kiln_matrix c,
                         const kiln_gemm_options *options, cl_command_queue queue, cl_uint wait_count,
                         const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "gemm", types_of_product(a.type, b.type, c.type).routine, queue, wait_count, wait_list, done);
  gemm_problem p = {.alpha = alpha, .beta = beta, .a = a, .b = b, .c = c};
  check_mixable_operands(&r, &p);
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
