#include "support/sample.h"

static void adds_in_every_type(void **state) {
  (void)state;
  for (size_t t = 0; t < COUNT_OF(floating_types); t++) {
    kiln_type type = floating_types[t];
    if (!device_has(type))
      continue;
    describe_case("%s", type_name(type));
    sample x = make_vector(INPUT, type, 100, (placement){.step = -2, .inner = 2, .outer = 3}, SMALL_INTEGERS);
    sample y = make_vector(OUTPUT, type, 100, (placement){.offset = 1, .inner = 2, .outer = 3}, SMALL_INTEGERS);
    assert_succeeds(kiln_axpy(kiln_real(2), vector_of(&x), vector_of(&y), ON_QUEUE));
    for (int64_t member = 0; member < members_of(&y); member++)
      for (int64_t i = 0; i < 100; i++)
        expect_at(&y, member, i, 0, 2 * value_at(&x, member, i, 0) + value_at(&y, member, i, 0), 0);
    assert_sample(&y);
    free_sample(&x);
    free_sample(&y);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(adds_in_every_type)};
  return RUN_TESTS(tests, argc, argv);
}
