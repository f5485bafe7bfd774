/* On a driver that cuts long loops short, every family gives a right result or a refusal. */
#include "families.h"

/* Without scratch a sum cannot be shared among groups, and in small groups each work-item has more of it. */
static void (*const disguises[])(device *) = {NULL, as_bare_gpu};

static void needs_short_loops(void) {
  if (here.device.longest_side == INT64_MAX) {
    print_message("Skipping: the driver does not cut loops short.\n");
    skip();
  }
}

static bool is_taken(const kernel_family *f, family_case c) {
  kiln_status status = check_family(f, c);
  if (status != KILN_SUCCESS)
    assert_refused(status, KILN_SIZE_OVERFLOW, kiln_status_operand(status), "cuts long loops short");
  return status == KILN_SUCCESS;
}

static void check_sides(const kernel_family *f, kiln_type type, bool row_major) {
  int64_t longest = here.device.longest_side;
  for (int64_t size = longest - 1; size <= longest + 1; size++)
    assert_int_equal(is_taken(f, (family_case){type, size, {.row_major = row_major}}), size <= longest);
}

static void matrices_are_right_up_to_the_longest_side(void **state) {
  (void)state;
  needs_short_loops();
  for (size_t d = 0; d < COUNT_OF(disguises); d++) {
    use_fixture(disguises[d]);
    for (const kernel_family *f = kernel_families; f->name; f++)
      for (int row_major = 0; row_major < 2 && f->has_matrix; row_major++)
        check_sides(f, row_major ? KILN_C32 : KILN_F32, row_major);
  }
}

static void check_gemm_without_split_k(kiln_type type, const void *data) {
  (void)data;
  forced_choice.split_k = 1;
  check_sides(family_named("gemm"), type, false);
}

/* A tuned profile can choose any of these. */
static void the_longest_sums_fit_any_tiling_and_one_worker(void **state) {
  (void)state;
  needs_short_loops();
  for_each_engine(KILN_F32, EVERY_VARIANT, check_gemm_without_split_k, NULL);
  forced_product_cut = (forced_cut){.workers = 1, .splits = 1};
  for (int row_major = 0; row_major < 2; row_major++) {
    check_sides(family_named("gemv"), KILN_F16, row_major);
    check_sides(family_named("spmv"), KILN_C32, row_major);
  }
  forced_product_cut = (forced_cut){0};
}

/* A batch whose members are interleaved gives each vector to one work-item. */
static void vectors_are_right_until_they_are_refused(void **state) {
  (void)state;
  needs_short_loops();
  enum { MOST_ELEMENTS = 1 << 22 };
  static const placement placements[] = {{.inner = 1}, {.inner = 1, .step = -2}, {.inner = 256, .row_major = true}};
  int refusals = 0;
  for (size_t d = 0; d < COUNT_OF(disguises); d++) {
    use_fixture(disguises[d]);
    for (const kernel_family *f = kernel_families; f->name; f++)
      for (size_t p = 0; p < COUNT_OF(placements) && !f->has_matrix; p++) {
        family_case c = {p == 1 ? KILN_C32 : KILN_F32, 1024, placements[p]};
        assert_true(is_taken(f, c));
        while ((c.size *= 2) * c.where.inner <= MOST_ELEMENTS)
          refusals += !is_taken(f, c);
      }
  }
  assert_true(refusals > 0);
}

static void a_batch_may_have_more_members_than_a_loop_has_turns(void **state) {
  (void)state;
  needs_short_loops();
  for (const kernel_family *f = kernel_families; f->name; f++)
    assert_true(is_taken(f, (family_case){KILN_F32, 2, {.inner = 66000}}));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(matrices_are_right_up_to_the_longest_side),
      cmocka_unit_test(the_longest_sums_fit_any_tiling_and_one_worker),
      cmocka_unit_test(vectors_are_right_until_they_are_refused),
      cmocka_unit_test(a_batch_may_have_more_members_than_a_loop_has_turns),
  };
  return RUN_TESTS(tests, argc, argv);
}
