/* GEMM on a list of items, against OpenBLAS on every engine. */
#include "support/level3.h"
#include <string.h>

enum { COUNT = 7 };

/* One member of a batched sample. It shares the sample's mirror. */
static sample member_of(sample s, int64_t member) {
  s.view = kiln_batched(kiln_at(s.view, member * s.view.batch[0].stride), 1, 0);
  return s;
}

static sample make_members(role use, kiln_type type, int64_t rows, int64_t columns) {
  placement where = any_placement(use, false);
  where.inner = COUNT;
  return make_matrix(use, type, rows, columns, where, SMALL_INTEGERS);
}

/* Lists that are evenly spaced and have equal scalars take another path, and those that miss by one item must not. */
typedef enum { SCATTERED, EVEN, EVEN_BUT_LAST_OFFSET, EVEN_BUT_LAST_SCALAR } pattern;

static void check_list(kiln_type type, int64_t m, int64_t n, int64_t k, pattern kind) {
  describe_case("%s %dx%dx%d on %s", type_name(type), (int)m, (int)n, (int)k, forced_name());
  sample a = make_members(INPUT, type, m, k), b = make_members(INPUT, type, k, n), c = make_members(OUTPUT, type, m, n);
  kiln_gemm_item items[COUNT];
  for (int i = 0; i < COUNT; i++) {
    bool is_last = i == COUNT - 1;
    int of_b = kind == SCATTERED ? i / 2 : 2 + (is_last && kind == EVEN_BUT_LAST_OFFSET);
    int seed = kind == SCATTERED ? i : 4 + (is_last && kind == EVEN_BUT_LAST_SCALAR);
    sample left = member_of(a, kind == SCATTERED ? 3 * i % COUNT : i), right = member_of(b, of_b),
           result = member_of(c, COUNT - 1 - i);
    value alpha = rounded(type, seed == 2 ? 0 : (double)seed - I), beta = rounded(type, (double)(seed % 3) * (1 + I));
    items[i] = (kiln_gemm_item){left.view.offset - a.view.offset,
                                right.view.offset - b.view.offset,
                                result.view.offset - c.view.offset,
                                {creal(alpha), cimag(alpha)},
                                {creal(beta), cimag(beta)}};
    expect_product(alpha, &left, &right, beta, &result, true);
  }
  assert_succeeds(
      kiln_gemm_batch(COUNT, items, member_of(a, 0).view, member_of(b, 0).view, member_of(c, 0).view, ON_QUEUE));
  memset(items, 0xff, sizeof items);
  assert_sample(&c);
  FREE_SAMPLES(&a, &b, &c);
}

static void run_lists(kiln_type type, const void *data) {
  (void)data;
  static const shape shapes[] = {{72, 40, 136}, {5, 67, 9}, {33, 1, 20}, {130, 131, 70}};
  size_t count = stands_in() ? 1 : COUNT_OF(shapes);
  FOR_CASES (i, count) {
    shape s = shrunk_product(shapes[i].m, shapes[i].n, shapes[i].k);
    if (is_due(i))
      check_list(type, s.m, s.n, s.k, SCATTERED);
  }
}

static void every_type_and_engine(void **state) {
  (void)state;
  for (size_t t = 0; t < COUNT_OF(floating_types); t++)
    for_each_engine(floating_types[t], ONLY_IN_PLACE | (floating_types[t] == KILN_F32 ? 0 : NO_STAND_IN), run_lists,
                    NULL);
}

static void every_pattern_takes_one_launch(void **state) {
  (void)state;
  for (pattern kind = SCATTERED; kind <= EVEN_BUT_LAST_SCALAR; kind++) {
    uint64_t launches = kiln_get_statistics().launches;
    check_list(KILN_C32, 16, 15, 17, kind);
    assert_int_equal(kiln_get_statistics().launches - launches, 1);
  }
}

static void empty_sizes(void **state) {
  (void)state;
  check_list(KILN_F32, 6, 5, 0, SCATTERED);
  check_list(KILN_F32, 0, 5, 4, SCATTERED);
  sample in = VALUES(KILN_F32, 2), out = VALUES(KILN_F32, 3);
  assert_succeeds(kiln_gemm_batch(0, NULL, in.view, in.view, out.view, ON_QUEUE));
  ASSERT_VALUES(&out, 3);
  free_sample(&in);
}

static void bad_items_are_named(void **state) {
  (void)state;
  sample in = make_matrix(INPUT, KILN_F32, 3, 3, (placement){0}, SMALL_INTEGERS);
  sample out = make_matrix(OUTPUT, KILN_F32, 3, 3, (placement){.inner = 2}, SMALL_INTEGERS);
  kiln_matrix a = in.view, c = member_of(out, 0).view;
  const struct {
    kiln_gemm_item second;
    kiln_reason reason;
    kiln_operand operand;
  } cases[] = {
      {{.b_offset = 100, .c_offset = 9}, KILN_OUT_OF_BOUNDS, KILN_OPERAND_B},
      {{.a_offset = -1, .c_offset = 9}, KILN_OUT_OF_BOUNDS, KILN_OPERAND_A},
      {{.c_offset = 0}, KILN_OVERLAP, KILN_OPERAND_C},
      {{.c_offset = 9, .beta = {0, 1}}, KILN_TYPE_MISMATCH, KILN_OPERAND_ITEMS},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    describe_case("case %zu", i);
    kiln_gemm_item items[] = {{.alpha = {1}}, cases[i].second};
    assert_refused(kiln_gemm_batch(2, items, a, a, c, ON_QUEUE), cases[i].reason, cases[i].operand, "gemm_batch");
  }
  /* Of an even list only the ends are checked, so a step must not be able to wrap around between them. */
  kiln_gemm_item even[5] = {0};
  for (int64_t i = 0; i < 5; i++)
    even[i].c_offset = 9 * i;
  assert_refused(kiln_gemm_batch(5, even, a, a, c, ON_QUEUE), KILN_OUT_OF_BOUNDS, KILN_OPERAND_C, "of item 4");
  for (uint64_t i = 0; i < 5; i++)
    even[i].c_offset = (int64_t)(i << 62);
  assert_refused(kiln_gemm_batch(5, even, a, a, c, ON_QUEUE), KILN_OUT_OF_BOUNDS, KILN_OPERAND_C, "of item 1");
  assert_refused(kiln_gemm_batch(2, NULL, a, a, c, ON_QUEUE), KILN_INVALID_HANDLE, KILN_OPERAND_ITEMS, "null");
  assert_sample(&out);
  FREE_SAMPLES(&in, &out);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      shared_test(every_type_and_engine),
      cmocka_unit_test(every_pattern_takes_one_launch),
      cmocka_unit_test(empty_sizes),
      cmocka_unit_test(bad_items_are_named),
  };
  return RUN_TESTS(tests, argc, argv);
}
