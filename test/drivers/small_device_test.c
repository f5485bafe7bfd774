/* Every family on a device with small limits. Oclgrind runs this, because it can enforce those on work-groups and
 * local memory. Another driver would launch a kernel that ignored them. */
#include "families.h"

enum { LARGEST_ALLOCATION = 12 << 10 };

static void as_small_gpu(device *d) {
  int64_t scratch_limit = d->scratch_limit;
  as_bare_gpu(d);
  d->has_f64 = false;
  d->scratch_limit = scratch_limit;
  d->max_allocation = LARGEST_ALLOCATION;
}

static void every_family_keeps_within_the_limits(void **state) {
  (void)state;
  use_fixture(as_small_gpu);
  for (const kernel_family *f = kernel_families; f->name; f++) {
    family_case c = {KILN_C32, f->has_matrix ? 70 : 2500, {.offset = 1}};
    assert_succeeds(check_family(f, c));
    assert_in_range(kiln_get_statistics().scratch_bytes, 0, LARGEST_ALLOCATION);
    c.type = KILN_C64;
    assert_int_equal(kiln_status_reason(check_family(f, c)), KILN_TYPE_UNSUPPORTED);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_family_keeps_within_the_limits)};
  return RUN_TESTS(tests, argc, argv);
}
