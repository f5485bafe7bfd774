/* Every solve divides rightly at both ends of the range. A diagonal system is one division for each unknown. */
#include "support/level3.h"
#include <math.h>

typedef struct {
  value dividend, divisor, quotient;
} division;

enum { ORDER = 11, PLACE = 5, COLUMNS = 3, MOST_DIVISIONS = 400 };

/* Each batch member is the identity but for one divisor, so that hard numbers meet ordinary ones in a block. */
static void check_divisions(kiln_type type, const division *cases, int count, bool is_exact, int columns) {
  placement batch = {.inner = count};
  sample a = make_matrix(INPUT, type, ORDER, ORDER, batch, ALL_NAN);
  sample b = make_matrix(OUTPUT, type, ORDER, columns, batch, SMALL_INTEGERS);
  for (int c = 0; c < count; c++)
    for (int i = 0; i < ORDER; i++) {
      for (int j = 0; j <= i; j++)
        set_at(&a, c, i, j, i != j ? 0 : i == PLACE ? cases[c].divisor : 1);
      set_at(&b, c, PLACE, columns - 1, cases[c].dividend);
      for (int j = 0; j < columns - 1; j++)
        set_at(&b, c, PLACE, j, 0);
    }
  upload_sample(&a);
  upload_sample(&b);
  describe_case("%s with %d columns on a %s", type_name(type), columns, here.device.is_cpu ? "CPU" : "GPU");
  assert_succeeds(columns == 1 ? kiln_trsv(kiln_lower(a.view), vector_of(&b), ON_QUEUE)
                               : kiln_trsm(KILN_LEFT, kiln_real(1), kiln_lower(a.view), b.view, ON_QUEUE));
  double least = type_is_double(type) ? 0x1p-1074 : 0x1p-149;
  for (int c = 0; c < count; c++) {
    value q = cases[c].quotient;
    double tolerance = 8 * unit_roundoff(type) * fmax(fabs(creal(q)), fabs(cimag(q))) + least;
    expect_at(&b, c, PLACE, columns - 1, q, is_exact ? 0 : tolerance);
  }
  assert_sample(&b);
  FREE_SAMPLES(&a, &b);
}

static void check_solves(kiln_type type, const division *cases, int count, bool is_exact) {
  if (!device_has_subnormals()) {
    print_message("Skipping: the device flushes subnormals to zero.\n");
    skip();
  }
  for (int gpu = 0; gpu < 2 && device_has(type); gpu++) {
    use_fixture(gpu ? as_gpu : NULL);
    bool rounds_correctly = here.device.has_exact_division || type_is_double(type);
    check_divisions(type, cases, count, is_exact && rounds_correctly, 1);
    check_divisions(type, cases, count, is_exact && rounds_correctly, COLUMNS);
  }
}

static double random_size(int least_exponent, int most_exponent) {
  return ldexp(copysign(1, random_uniform()) + random_uniform() / 4,
               (int)random_between(least_exponent, most_exponent));
}

static void real_quotients_are_correctly_rounded(void **state) {
  (void)state;
  division cases[MOST_DIVISIONS];
  for (int c = 0; c < MOST_DIVISIONS; c++) {
    /* First subnormal dividends over a small divisor, and then any two numbers whose quotient is finite. */
    int of_divisor = c < MOST_DIVISIONS / 2 ? -30 : (int)random_between(-145, 126);
    int most = c < MOST_DIVISIONS / 2 ? -120 : (int)min64(of_divisor + 125, 126);
    float dividend = (float)random_size(-145, most), divisor = (float)random_size(of_divisor, of_divisor);
    cases[c] = (division){dividend, divisor, dividend / divisor};
  }
  cases[0] = (division){0x1p-149, 1.6F, 0x1p-149}; /* which one step of refinement takes to zero */
  check_solves(KILN_F32, cases, MOST_DIVISIONS, true);
}

static void complex_quotients_hold_at_the_ends_of_the_range(void **state) {
  (void)state;
  static const division cases[] = {
      {0x1p1023 * (1 + I), 0x1p1023 * (1 + I), 1},
      {0x1p1022, 0x1p1023 * (1 + I), 0.25 - 0.25 * I},
      {0x1p1023 * (1 + I), 1 + I, 0x1p1023},
      {0x1p-1074 * (3 + I), 0x1p-1074 * (1 + 2 * I), 1 - I},
      {0x1p-1074 * (3 + I), 1 + 2 * I, 0x1p-1074 * (1 - I)},
      {1 + I, 0x1p-1023 * (1 + I), 0x1p1023},
      {1 + I, 1 + 0x1p1023 * I, 0x1p-1023 * (1 - I)},
      {0x1p1023 + 0x1p-1023 * I, 0x1p677 + 0x1p-677 * I, 0x1p346 - 0x1p-1008 * I},
      {0, 0x1p-1074 * I, 0},
      {0x1p1023 * (1 - I), 0x1p1023 * I, -1 - I},
      {1 + I, __builtin_complex((double)INFINITY, 1.0), 0},
  };
  check_solves(KILN_C64, cases, COUNT_OF(cases), true);
}

/* Double precision holds every step of a C32 division. */
static void complex_quotients_are_accurate_everywhere(void **state) {
  (void)state;
  division cases[MOST_DIVISIONS];
  for (int c = 0; c < MOST_DIVISIONS; c++) {
    int of_divisor = (int)random_between(-140, 127),
        of_dividend = (int)random_between(-140, min64(of_divisor + 120, 127));
    value dividend = rounded(KILN_C32, random_size(of_dividend - 3, of_dividend) + random_size(-149, of_dividend) * I);
    value divisor =
        rounded(KILN_C32, random_size(of_divisor - 9, of_divisor) + random_size(of_divisor, of_divisor) * I);
    cases[c] = (division){dividend, divisor, dividend / divisor};
  }
  check_solves(KILN_C32, cases, MOST_DIVISIONS, false);
}

static void a_scalar_on_the_device_divides_likewise(void **state) {
  (void)state;
  sample huge = VALUES(KILN_C32, 0x1p127 * (1 + I)), x = VALUES(KILN_C32, 4);
  assert_succeeds(kiln_scal(kiln_over(kiln_real(0x1p126), vector_of(&huge)), vector_of(&x), ON_QUEUE));
  ASSERT_VALUES(&x, 1 - I);
  free_sample(&huge);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(real_quotients_are_correctly_rounded),
      cmocka_unit_test(complex_quotients_hold_at_the_ends_of_the_range),
      cmocka_unit_test(complex_quotients_are_accurate_everywhere),
      cmocka_unit_test(a_scalar_on_the_device_divides_likewise),
  };
  return RUN_TESTS(tests, argc, argv);
}
