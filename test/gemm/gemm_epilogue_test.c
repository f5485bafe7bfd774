/* GEMM's scalars, its fused epilogue, and operands that share a buffer, on each engine. */
#include "support/products.h"
#include <math.h>

/* With interior tiles and edge tiles. */
enum { M = 264, N = 136, K = 72 };

static operands make_operands(kiln_type type, int depth, filling inputs, filling output, int members) {
  shape s = shrunk_product(M, N, depth);
  placement where = {.inner = members};
  forced_choice.split_k = 1;
  return (operands){make_matrix(INPUT, type, s.m, s.k, where, inputs),
                    make_matrix(INPUT, type, s.k, s.n, where, inputs),
                    make_matrix(OUTPUT, type, s.m, s.n, where, output)};
}

static void assert_and_free(operands *o) {
  assert_sample(&o->c);
  free_operands(o);
}

static void run_zero_scalars(kiln_type type, const void *data) {
  (void)data;
  sample zero = VALUES(type, 0);
  for (int on_device = 0; on_device < 2; on_device++)
    for (int beta = 0; beta <= 2; beta += 2)
      for (int depth = 0; depth <= K; depth += K) {
        describe_case("%s on %s, zero on device %d, beta %d, depth %d", type_name(type), forced_name(), on_device, beta,
                      depth);
        operands o = make_operands(type, depth, ALL_NAN, beta ? SMALL_INTEGERS : ALL_NAN, 1);
        kiln_scalar nothing = on_device ? kiln_times(kiln_real(3), vector_of(&zero)) : kiln_real(0);
        kiln_scalar alpha = depth ? nothing : kiln_real(INFINITY);
        assert_succeeds(kiln_gemm(alpha, o.a.view, o.b.view, beta ? kiln_real(beta) : nothing, o.c.view, ON_QUEUE));
        expect_product(0, &o.a, &o.b, beta, &o.c, true);
        assert_and_free(&o);
      }
  free_sample(&zero);
}

static void a_zero_scalar_or_depth_hides_its_operands(void **state) {
  (void)state;
  for_each_engine(KILN_F32, FIRST_VARIANT, run_zero_scalars, NULL);
  for_each_engine(KILN_F16, FIRST_VARIANT, run_zero_scalars, NULL);
}

static void run_scalars_of_one(kiln_type type, const void *data) {
  (void)data;
  describe_case("%s on %s", type_name(type), forced_name());
  operands o = make_operands(type, K, SMALL_INTEGERS, SMALL_INTEGERS, 1);
  int64_t m = o.c.view.rows, n = o.c.view.columns;
  sample finite = make_matrix(OUTPUT, type, m, n, (placement){0}, ALL_NAN);
  for (int64_t j = 0; j < n; j++)
    for (int64_t i = 0; i < m; i++)
      set_at(&o.c, 0, i, j, INFINITY);
  upload_sample(&o.c);
  assert_succeeds(kiln_gemm(kiln_real(1), o.a.view, o.b.view, kiln_real(1), o.c.view, ON_QUEUE));
  expect_product(1, &o.a, &o.b, 0, &finite, true);
  for (int64_t j = 0; j < n; j++)
    for (int64_t i = 0; i < m; i++)
      expect_at(&o.c, 0, i, j, __builtin_complex((double)INFINITY, cimag(value_at(&finite, 0, i, j))), 0);
  free_sample(&finite);
  assert_and_free(&o);
}

static void a_beta_of_one_makes_no_nan_of_an_infinity(void **state) {
  (void)state;
  for_each_engine(KILN_C64, FIRST_VARIANT, run_scalars_of_one, NULL);
}

/* alpha is 2 * 3 / 6 for one member and 2 * 12 / 6 for the other, which is the first's product four times over. */
static void run_device_scalars(kiln_type type, const void *data) {
  (void)data;
  describe_case("%s on %s", type_name(type), forced_name());
  operands o = make_operands(type, K, SMALL_INTEGERS, SMALL_INTEGERS, 2);
  sample factors = VALUES(type, 3, 12, 2 + I), divisor = VALUES(type_real(type_arithmetic(type)), 6);
  kiln_vector per_member = kiln_vector_batched(kiln_slice(vector_of(&factors), 0, 1), 2, 1);
  kiln_scalar alpha = kiln_over(kiln_times(kiln_real(2), per_member), vector_of(&divisor));
  kiln_scalar beta = kiln_times(kiln_real(-1), kiln_vector_conjugate(kiln_slice(vector_of(&factors), 2, 1)));
  assert_succeeds(kiln_gemm(alpha, o.a.view, o.b.view, beta, o.c.view, ON_QUEUE));
  for (int64_t j = 0; j < o.a.view.columns; j++)
    for (int64_t i = 0; i < o.a.view.rows; i++)
      set_at(&o.a, 1, i, j, 4 * value_at(&o.a, 1, i, j));
  expect_product(1, &o.a, &o.b, rounded(type, -2 + I), &o.c, true);
  assert_and_free(&o);
  free_sample(&factors);
  free_sample(&divisor);
}

static void scalars_come_from_the_device_for_each_member(void **state) {
  (void)state;
  for_each_engine(KILN_F16, FIRST_VARIANT, run_device_scalars, NULL);
  for_each_engine(KILN_C64, FIRST_VARIANT, run_device_scalars, NULL);
}

static double activated(kiln_activation activation, double x) {
  if (activation == KILN_GELU)
    return x * erfc(-x / sqrt(2)) / 2;
  return activation == KILN_RELU ? fmax(x, 0) : x;
}

static void check_fusion(kiln_type type, kiln_activation activation, bool per_row, int beta, int split_k) {
  describe_case("%s on %s, activation %d, per row %d, %d split_k", type_name(type), forced_name(), activation, per_row,
                split_k);
  operands o = make_operands(type, 4 * K, SMALL_INTEGERS, SMALL_INTEGERS, 1);
  int64_t m = o.c.view.rows, n = o.c.view.columns;
  sample bias =
      make_vector(INPUT, type, per_row ? m : n, (placement){.offset = 1, .step = per_row ? 1 : -2}, SMALL_INTEGERS);
  sample sums = make_matrix(OUTPUT, KILN_F32, m, n, (placement){0}, ALL_NAN);
  kiln_gemm_options options = {sizeof options, per_row ? KILN_BIAS_PER_ROW : KILN_BIAS_PER_COLUMN, activation, 0,
                               vector_of(&bias)};
  forced_choice.split_k = split_k;
  assert_succeeds(kiln_gemm_ex(kiln_real(1.0 / 64), o.a.view, o.b.view, kiln_real(beta), o.c.view, &options, ON_QUEUE));
  expect_product(1.0 / 64, &o.a, &o.b, 0, &sums, true);
  for (int64_t j = 0; j < n; j++)
    for (int64_t i = 0; i < m; i++) {
      double x =
          creal(value_at(&sums, 0, i, j) + beta * value_at(&o.c, 0, i, j) + value_at(&bias, 0, per_row ? i : j, 0));
      double y = activated(activation, x), arithmetic = 4 * fabs(x) * unit_roundoff(type_arithmetic(type));
      expect_at(&o.c, 0, i, j, y,
                activation == KILN_GELU ? fabs(y) * unit_roundoff(type) + arithmetic + (type == KILN_F16 ? 0x1p-25 : 0)
                                        : 0);
    }
  assert_and_free(&o);
  free_sample(&bias);
  free_sample(&sums);
}

static void run_fusions(kiln_type type, const void *data) {
  (void)data;
  kiln_activation activation = type == KILN_F32 ? KILN_RELU : KILN_GELU;
  check_fusion(type, activation, true, 0, 1);
  check_fusion(type, activation, false, 1, 1);
  if (type == KILN_F32)
    check_fusion(type, KILN_GELU, false, 1, 2);
}

static void a_bias_and_an_activation_are_fused(void **state) {
  (void)state;
  for_each_engine(KILN_F32, FIRST_VARIANT, run_fusions, NULL);
  for_each_engine(KILN_F16, FIRST_VARIANT, run_fusions, NULL);
  if (!device_is_cpu())
    for_each_engine(KILN_F64, FIRST_VARIANT, run_fusions, NULL);
}

/* The trailing update of a factorisation: three blocks of one matrix. */
static void run_blocks(kiln_type type, const void *data) {
  (void)data;
  describe_case("%s on %s", type_name(type), forced_name());
  shape size = shrunk_product(K + M, K + N, K);
  int64_t k = size.k, m = size.m - k, n = size.n - k;
  sample whole = make_matrix(OUTPUT, type, size.m, size.n, (placement){0}, SMALL_INTEGERS), a = whole, b = whole,
         c = whole;
  a.view = kiln_block(whole.view, k, 0, m, k);
  b.view = kiln_block(whole.view, 0, k, k, n);
  c.view = kiln_block(whole.view, k, k, m, n);
  forced_choice.split_k = 1;
  assert_succeeds(kiln_gemm(kiln_real(-1), a.view, b.view, kiln_real(1), c.view, ON_QUEUE));
  expect_product(-1, &a, &b, 1, &c, true);
  assert_sample(&whole);
  free_sample(&whole);
}

static void blocks_of_one_buffer_are_separate_operands(void **state) {
  (void)state;
  for_each_engine(KILN_F32, FIRST_VARIANT, run_blocks, NULL);
}

static void bad_options_are_refused(void **state) {
  (void)state;
  operands o = {make_matrix(INPUT, KILN_F32, 6, 3, (placement){0}, SMALL_INTEGERS),
                make_matrix(INPUT, KILN_F32, 3, 4, (placement){0}, SMALL_INTEGERS),
                make_matrix(OUTPUT, KILN_F32, 6, 4, (placement){0}, SMALL_INTEGERS)};
  const uint32_t size = sizeof(kiln_gemm_options);
  kiln_vector row = kiln_row(o.b.view, 0);
  const struct {
    kiln_gemm_options options;
    uint64_t later_field;
    kiln_reason reason;
    kiln_operand operand;
    const char *text;
  } cases[] = {
      {{.size = 0}, 0, KILN_INVALID_VALUE, KILN_OPERAND_OPTIONS, "has size 0"},
      {{.size = size + 8}, 1, KILN_INVALID_VALUE, KILN_OPERAND_OPTIONS, "does not know"},
      {{.size = size, .flags = 1 << 9}, 0, KILN_INVALID_VALUE, KILN_OPERAND_OPTIONS, "does not know"},
      {{.size = size, .activation = 3}, 0, KILN_INVALID_VALUE, KILN_OPERAND_OPTIONS, "unknown activation 3"},
      {{.size = size, .bias = row}, 0, KILN_INVALID_VALUE, KILN_OPERAND_OPTIONS, "has a bias, but neither"},
      {{size, KILN_BIAS_PER_ROW | KILN_BIAS_PER_COLUMN, .bias = row},
       0,
       KILN_INVALID_VALUE,
       KILN_OPERAND_OPTIONS,
       "both"},
      {{size, KILN_BIAS_PER_ROW, .bias = row}, 0, KILN_SIZE_MISMATCH, KILN_OPERAND_BIAS, "has 4 elements; expected 6"},
      {{size, KILN_BIAS_PER_ROW, .bias = kiln_column(o.c.view, 1)}, 0, KILN_OVERLAP, KILN_OPERAND_BIAS, "overlaps"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_refused(kiln_gemm_ex(kiln_real(1), o.a.view, o.b.view, kiln_real(0), o.c.view, &cases[i].options, ON_QUEUE),
                   cases[i].reason, cases[i].operand, cases[i].text);
  assert_and_free(&o);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_zero_scalar_or_depth_hides_its_operands),
      cmocka_unit_test(a_beta_of_one_makes_no_nan_of_an_infinity),
      cmocka_unit_test(scalars_come_from_the_device_for_each_member),
      cmocka_unit_test(a_bias_and_an_activation_are_fused),
      cmocka_unit_test(blocks_of_one_buffer_are_separate_operands),
      cmocka_unit_test(bad_options_are_refused),
  };
  return RUN_TESTS(tests, argc, argv);
}
