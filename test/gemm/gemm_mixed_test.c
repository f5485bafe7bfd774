/* Products of an F16 or BF16 operand and an F32 one. */
#include "support/fusion.h"
#include <math.h>

static const product_types mixes[] = {{KILN_BF16, KILN_F32, KILN_F32, 0},
                                      {KILN_F32, KILN_F16, KILN_F16, 0},
                                      {KILN_F32, KILN_BF16, KILN_BF16, KILN_F32},
                                      {KILN_F16, KILN_F32, KILN_F32, KILN_F16}};

/* Each mix is a program of its own, so a CPU takes only two. Only those with BF16 have every variant that packs F32. */
static void for_each_mix(void (*run)(kiln_type type, const void *mix)) {
  for (size_t i = 0; i < (device_is_cpu() ? 2 : COUNT_OF(mixes)); i++) {
    bool has_bf16 = mixes[i].a == KILN_BF16 || mixes[i].b == KILN_BF16;
    for_each_engine(KILN_F32, ONLY_IN_PLACE, run, &mixes[i]);
    for_each_engine(KILN_F32, ONLY_PACKING | (has_bf16 ? EVERY_VARIANT : FIRST_VARIANT), run, &mixes[i]);
  }
}

/* Where a CPU stands in for a GPU, each layout is a program too, so each mix takes only one. */
static bool stands_in(void) { return device_is_cpu() && forced_choice.engine->tables; }

static void run_layouts(kiln_type type, const void *mix) {
  (void)type;
  static const fused_case layouts[] = {
      {.size = {136, 264, 200}, .a = {.inner = 2}, .b = {.inner = 2}, .c = {.inner = 2}, .split_k = 1},
      {.size = {127, 65, 131},
       .a = {.row_major = true, .offset = 1},
       .b = {.row_major = true, .offset = 3},
       .beta = 2,
       .split_k = 1},
      {.size = {264, 136, 72},
       .a = {.row_major = true, .offset = 8},
       .b = {.row_major = true},
       .c = {.row_major = true},
       .beta = 1,
       .split_k = 1},
      {.size = {33, 47, 530}, .a = {.step = -1}, .b = {.step = 2}, .split_k = 3},
  };
  for (size_t i = 0; i < COUNT_OF(layouts); i++) {
    fused_case f = layouts[i];
    f.types = *(const product_types *)mix;
    f.size = shrunk_product(f.size.m, f.size.n, f.size.k);
    if (!stands_in() || mix == &mixes[i])
      check_fused(&f);
  }
}

static void every_engine_in_every_layout(void **state) {
  (void)state;
  for_each_mix(run_layouts);
}

/* Values with full mantissas, over 120 binades. */
static sample wide_floats(int64_t rows, int64_t columns) {
  sample s = make_matrix(INPUT, KILN_F32, rows, columns, (placement){0}, FULL_MANTISSA);
  for (int64_t j = 0; j < columns; j++)
    for (int64_t i = 0; i < rows; i++)
      set_at(&s, 0, i, j, ldexp(creal(value_at(&s, 0, i, j)), (int)((7 * i + 13 * j) % 120) - 80));
  return s;
}

/* A 16-bit matrix that reverses the order of the F32 one's rows or columns, and doubles them. */
static void run_permutation(kiln_type type, const void *data) {
  const product_types *mix = data;
  bool is_left = mix->a != type;
  int64_t n = shrunk_order(192);
  describe_case("%s by %s on %s", type_name(mix->a), type_name(mix->b), forced_name());
  sample floats = wide_floats(n, n), c = make_matrix(OUTPUT, type, n, n, (placement){0}, ALL_NAN);
  sample reversal = make_matrix(INPUT, is_left ? mix->a : mix->b, n, n, (placement){0}, ALL_NAN);
  for (int64_t j = 0; j < n; j++)
    for (int64_t i = 0; i < n; i++) {
      set_at(&reversal, 0, i, j, i + j == n - 1 ? 2 : 0);
      expect_at(&c, 0, i, j, 2 * value_at(&floats, 0, is_left ? n - 1 - i : i, is_left ? j : n - 1 - j), 0);
    }
  upload_sample(&floats);
  upload_sample(&reversal);
  forced_choice.split_k = 1;
  assert_succeeds(kiln_gemm(kiln_real(1), is_left ? reversal.view : floats.view, is_left ? floats.view : reversal.view,
                            kiln_real(0), c.view, ON_QUEUE));
  assert_sample(&c);
  free_operands(&(operands){floats, reversal, c});
}

static void the_f32_operand_keeps_all_its_bits(void **state) {
  (void)state;
  for (size_t i = 0; i < (device_is_cpu() ? 1 : COUNT_OF(mixes)); i++)
    for_each_engine(KILN_F32, FIRST_VARIANT, run_permutation, &mixes[i]);
}

/* Small integers have zeros for their lower terms, which must not turn an infinity into NaN. */
static void run_special_values(kiln_type type, const void *data) {
  const product_types *mix = data;
  shape s = shrunk_product(136, 264, 200);
  describe_case("%s by %s on %s", type_name(mix->a), type_name(mix->b), forced_name());
  operands o = {make_matrix(INPUT, mix->a, s.m, s.k, (placement){0}, SMALL_INTEGERS),
                make_matrix(INPUT, mix->b, s.k, s.n, (placement){0}, SMALL_INTEGERS),
                make_matrix(OUTPUT, type, s.m, s.n, (placement){0}, ALL_NAN)};
  set_at(&o.a, 0, 1, 2, INFINITY);
  set_at(&o.a, 0, s.m - 1, s.k - 1, NAN);
  set_at(&o.b, 0, s.k / 2, 3, -INFINITY);
  set_at(&o.b, 0, 0, s.n - 1, NAN);
  upload_sample(&o.a);
  upload_sample(&o.b);
  for (int64_t j = 0; j < s.n; j++)
    for (int64_t i = 0; i < s.m; i++) {
      double sum = 0;
      for (int64_t k = 0; k < s.k; k++)
        sum += creal(value_at(&o.a, 0, i, k)) * creal(value_at(&o.b, 0, k, j));
      expect_at(&o.c, 0, i, j, sum, 0);
    }
  forced_choice.split_k = 1;
  assert_succeeds(kiln_gemm(kiln_real(1), o.a.view, o.b.view, kiln_real(0), o.c.view, ON_QUEUE));
  assert_sample(&o.c);
  free_operands(&o);
}

static void infinities_and_nan_are_as_in_plain_arithmetic(void **state) {
  (void)state;
  for (size_t i = 0; i < (device_is_cpu() ? 1 : COUNT_OF(mixes)); i++)
    for_each_engine(KILN_F32, FIRST_VARIANT, run_special_values, &mixes[i]);
}

static void gemv_takes_them_too(void **state) {
  (void)state;
  for (size_t i = 0; i < (device_is_cpu() ? 2 : COUNT_OF(mixes)); i++)
    for (int row_major = 0; row_major < 2; row_major++) {
      shape s = shrunk_matrix(300, 520 + row_major);
      describe_case("%s by %s, row-major %d", type_name(mixes[i].a), type_name(mixes[i].b), row_major);
      operands o = {
          make_matrix(INPUT, mixes[i].a, s.m, s.n, (placement){.row_major = row_major, .inner = 2}, FULL_MANTISSA),
          make_vector(INPUT, mixes[i].b, s.n, (placement){.step = row_major ? -2 : 1, .inner = 2}, FULL_MANTISSA),
          make_vector(OUTPUT, mixes[i].c, s.m, (placement){.step = row_major ? 1 : 3, .inner = 2}, FULL_MANTISSA)};
      assert_succeeds(kiln_gemv(kiln_real(2), o.a.view, vector_of(&o.b), kiln_real(-1), vector_of(&o.c), ON_QUEUE));
      expect_product(2, &o.a, &o.b, -1, &o.c, false);
      assert_sample(&o.c);
      free_operands(&o);
    }
}

static void other_mixes_are_refused(void **state) {
  (void)state;
  static const struct {
    product_types types;
    kiln_operand operand;
    const char *text;
  } cases[] = {{{KILN_F16, KILN_BF16, KILN_F32, 0}, KILN_OPERAND_B, "is BF16; expected F16 or F32"},
               {{KILN_F32, KILN_C32, KILN_F32, 0}, KILN_OPERAND_B, "is C32; expected F16, BF16 or F32"},
               {{KILN_F32, KILN_F16, KILN_BF16, 0}, KILN_OPERAND_C, "is BF16; expected F16 or F32"},
               {{KILN_F32, KILN_F32, KILN_F16, 0}, KILN_OPERAND_C, "is F16; expected F32"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const product_types *t = &cases[i].types;
    operands o = {make_matrix(INPUT, t->a, 4, 4, (placement){0}, SMALL_INTEGERS),
                  make_matrix(INPUT, t->b, 4, 4, (placement){0}, SMALL_INTEGERS),
                  make_matrix(OUTPUT, t->c, 4, 4, (placement){0}, SMALL_INTEGERS)};
    assert_refused(kiln_gemm(kiln_real(1), o.a.view, o.b.view, kiln_real(0), o.c.view, ON_QUEUE), KILN_TYPE_MISMATCH,
                   cases[i].operand, cases[i].text);
    assert_sample(&o.c);
    free_operands(&o);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      shared_test(every_engine_in_every_layout),
      shared_test(the_f32_operand_keeps_all_its_bits),
      shared_test(infinities_and_nan_are_as_in_plain_arithmetic),
      cmocka_unit_test(gemv_takes_them_too),
      cmocka_unit_test(other_mixes_are_refused),
  };
  return RUN_TESTS(tests, argc, argv);
}
