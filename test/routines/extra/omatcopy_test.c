#include "support/level3.h"
#include <math.h>

static void check_placed_copy(kiln_type from, placement source, kiln_type to, placement target, int64_t rows,
                              int64_t columns, value alpha) {
  describe_case("%s to %s, %d by %d on a %s", type_name(from), type_name(to), (int)rows, (int)columns,
                here.device.is_cpu ? "CPU" : "GPU");
  filling fill = alpha == 0 ? ALL_NAN : alpha == 1 ? FULL_MANTISSA : SMALL_INTEGERS;
  sample a = make_matrix(INPUT, from, rows, columns, source, fill);
  sample b = make_matrix(OUTPUT, to, rows, columns, target, ALL_NAN);
  alpha = rounded(from, alpha);
  assert_succeeds(kiln_omatcopy(scalar_of(alpha), a.view, b.view, ON_QUEUE));
  for (int64_t member = 0; member < members_of(&b); member++)
    for (int64_t j = 0; j < columns; j++)
      for (int64_t i = 0; i < rows; i++)
        expect_at(&b, member, i, j, alpha == 0 ? 0 : alpha * value_at(&a, member, i, j), 0);
  assert_sample(&b);
  FREE_SAMPLES(&a, &b);
}

static void check_copy(kiln_type from, kiln_type to, int64_t rows, int64_t columns, value alpha, bool batched) {
  placement source = random_placement(INPUT, batched);
  check_placed_copy(from, source, to, random_placement(OUTPUT, batched), rows, columns, alpha);
}

static void check_shapes(kiln_type from, kiln_type to) {
  static const int shapes[][2] = {{64, 64},  {65, 63}, {131, 200}, {1, 5000}, {4099, 3},
                                  {17, 300}, {700, 5}, {1, 1},     {0, 4}};
  static const value alphas[] = {1, 2 - I, 1, 0};
  if (!device_has(from) || !device_has(to))
    return;
  FOR_CASES (s, COUNT_OF(shapes)) {
    shape size = shrunk_matrix(shapes[s][0], shapes[s][1]);
    FOR_CASES (i, COUNT_OF(alphas))
      check_copy(from, to, size.m, size.n, alphas[i], i == 2);
  }
}

static void every_pair_of_types(void **state) {
  (void)state;
  for (size_t from = 0; from < COUNT_OF(floating_types); from++)
    for (size_t to = 0; to < COUNT_OF(floating_types); to++)
      if (type_is_complex(floating_types[from]) == type_is_complex(floating_types[to]))
        check_shapes(floating_types[from], floating_types[to]);
}

static void other_devices(void **state) {
  (void)state;
  use_fixture(as_small_cpu);
  check_shapes(KILN_F32, KILN_F32);
  use_fixture(as_gpu);
  check_shapes(KILN_F32, KILN_F16);
  check_shapes(KILN_C64, KILN_C32);
  use_fixture(as_bare_gpu);
  check_shapes(KILN_C32, KILN_C32);
}

/* A GPU takes larger tiles once a matrix has one for each compute unit. */
static void matrices_that_fill_a_gpu(void **state) {
  (void)state;
  use_fixture(as_gpu);
  for (int trial = 0; trial < 6; trial++) {
    shape size = shrunk_matrix(trial % 3 ? 517 : 37, (here.device.compute_units << 14) / (trial % 3 ? 500 : 35));
    check_copy(trial % 2 ? KILN_F32 : KILN_F16, KILN_F16, size.m, size.n, 2, false);
  }
}

/* There, 16-bit elements move two at a time if both matrices' lines are whole aligned pairs. Each trial but the first
 * two of a shape breaks one of those conditions. */
static void elements_of_16_bits_in_pairs(void **state) {
  (void)state;
  enum { PAIRS, PAIRS_TRANSPOSED, ODD_SOURCE_OFFSET, ODD_TARGET_OFFSET, ODD_STRIDE, ODD_COLUMNS, TRIALS };
  use_fixture(as_gpu);
  static const int64_t heights[] = {2, 390, 1 << 14};
  FOR_CASES (h, COUNT_OF(heights))
    for (int trial = 0; trial < TRIALS; trial++) {
      shape size = shrunk_matrix(heights[h], (here.device.compute_units << 14) / heights[h] + 1);
      int64_t rows = round_up(size.m, 2), columns = round_up(size.n, 2) + (trial == ODD_COLUMNS);
      placement from = {.row_major = trial != PAIRS,
                        .offset = 2 + (trial == ODD_SOURCE_OFFSET),
                        .padding = 2 + (trial == ODD_STRIDE || trial == ODD_COLUMNS)};
      check_placed_copy(KILN_F16, from, KILN_BF16, (placement){.offset = trial == ODD_TARGET_OFFSET}, rows, columns, 2);
    }
}

/* Each value is a tie in F16 once it has been rounded to F32. */
static void f64_is_rounded_once(void **state) {
  (void)state;
  if (!device_has(KILN_F64))
    skip();
  sample a = VALUES(KILN_F64, 1 + 0x1p-11 + 0x1p-40, -1 - 0x3p-11 + 0x1p-40, 1e300, NAN, 1e-300);
  sample b = VALUES(KILN_F16, 0, 0, 0, 0, 5);
  assert_succeeds(kiln_omatcopy(kiln_real(1), a.view, b.view, ON_QUEUE));
  ASSERT_VALUES(&b, 1 + 0x1p-10, -1 - 0x1p-10, INFINITY, NAN, 0);
  free_sample(&a);
}

static void one_is_not_multiplied_and_a_view_may_be_its_own_source(void **state) {
  (void)state;
  sample a = VALUES(KILN_C32, INFINITY, 1 + 2 * I);
  assert_succeeds(kiln_omatcopy(kiln_real(1), kiln_conjugate(a.view), a.view, ON_QUEUE));
  ASSERT_VALUES(&a, INFINITY, 1 - 2 * I);
}

static void bad_arguments_are_named(void **state) {
  (void)state;
  sample a = make_matrix(OUTPUT, KILN_F32, 4, 4, (placement){0}, SMALL_INTEGERS);
  sample b = make_matrix(OUTPUT, KILN_C32, 4, 4, (placement){0}, SMALL_INTEGERS);
  kiln_scalar one = kiln_real(1);
  kiln_matrix left = kiln_block(a.view, 0, 0, 4, 2), right = kiln_block(a.view, 0, 2, 4, 2);
  assert_refused(kiln_omatcopy(one, a.view, b.view, ON_QUEUE), KILN_TYPE_MISMATCH, KILN_OPERAND_B, "C32");
  assert_refused(kiln_omatcopy(one, kiln_transpose(left), right, ON_QUEUE), KILN_SIZE_MISMATCH, KILN_OPERAND_A,
                 "2 by 4");
  assert_refused(kiln_omatcopy(one, kiln_transpose(a.view), a.view, ON_QUEUE), KILN_OVERLAP, KILN_OPERAND_A,
                 "overlaps");
  assert_sample(&a);
  assert_sample(&b);
  FREE_SAMPLES(&a, &b);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_pair_of_types),
      cmocka_unit_test(other_devices),
      cmocka_unit_test(matrices_that_fill_a_gpu),
      cmocka_unit_test(elements_of_16_bits_in_pairs),
      cmocka_unit_test(f64_is_rounded_once),
      cmocka_unit_test(one_is_not_multiplied_and_a_view_may_be_its_own_source),
      cmocka_unit_test(bad_arguments_are_named),
  };
  return RUN_TESTS(tests, argc, argv);
}
