#include "runtime/settings.h"
#include "support/structures.h"
#include <cblas.h>
#include <math.h>
#include <stdlib.h>

static const struct {
  const char *name;
  kiln_status (*call)(kiln_matrix, kiln_vector, cl_command_queue, cl_uint, const cl_event *, cl_event *);
} solves[] = {[AS_FULL] = {"trsv", kiln_trsv}, [AS_BAND] = {"tbsv", kiln_tbsv}, [AS_PACKED] = {"tpsv", kiln_tpsv}};

/* Returns the launches that the call took. */
static uint64_t solve(const structured *a, const sample *x) {
  uint64_t launches = kiln_get_statistics().launches;
  describe_structured(solves[a->form.stored_as].name, a);
  upload_sample(&a->stored);
  upload_sample(x);
  assert_succeeds(solves[a->form.stored_as].call(a->view, vector_of(x), ON_QUEUE));
  return kiln_get_statistics().launches - launches;
}

/* A z for one member, by OpenBLAS. The caller frees it. */
static value *product_with(const structured *a, const sample *z, int64_t member) {
  int n = (int)a->form.rows;
  value *whole = gather(&a->whole, member), *product = gather(z, member);
  cblas_ztrmv(CblasColMajor, a->form.upper ? CblasUpper : CblasLower, CblasNoTrans, CblasNonUnit, n, whole, n, product,
              1);
  free(whole);
  return product;
}

/* Makes the right-hand side from a solution of small integers, which every order of summing must find exactly. Most of
 * a 16-bit type's solution is zero, so that the right-hand side fits it. */
static uint64_t check_exact_solve(kiln_type type, structure form) {
  static const value diagonals[] = {1, -1, 3, -7, 1 + I, 2 - I, -1 + 2 * I};
  structured a = make_structured(INPUT, type, form, SMALL_INTEGERS);
  sample x = make_vector(OUTPUT, type, form.rows, random_placement(OUTPUT, form.where.inner > 1), SMALL_INTEGERS);
  sample z = make_vector(INPUT, type, form.rows, (placement){.inner = form.where.inner, .outer = form.where.outer},
                         SMALL_INTEGERS);
  for (int64_t member = 0; member < members_of(&x); member++)
    for (int64_t i = 0; i < form.rows; i++) {
      set_structured(&a, member, i, i, diagonals[random_between(0, COUNT_OF(diagonals) - 1)]);
      if (type_is_16_bit(type) && random_between(0, form.rows) > 20)
        set_at(&z, member, i, 0, 0);
    }
  for (int64_t member = 0; member < members_of(&x); member++) {
    value *b = product_with(&a, &z, member);
    for (int64_t i = 0; i < form.rows; i++)
      set_at(&x, member, i, 0, b[i]);
    free(b);
  }
  uint64_t launches = solve(&a, &x);
  for (int64_t member = 0; member < members_of(&x); member++)
    for (int64_t i = 0; i < form.rows; i++)
      expect_at(&x, member, i, 0, value_at(&z, member, i, 0), 0);
  assert_sample(&x);
  free_structured(&a);
  free_sample(&x);
  free_sample(&z);
  return launches;
}

static void solves_every_structure(void **state) {
  (void)state;
  static const struct {
    storage stored_as;
    kiln_type type;
    void (*disguise)(device *);
  } runs[] = {
      {AS_FULL, KILN_F32, NULL},
      {AS_FULL, KILN_F32, as_gpu},
      {AS_BAND, KILN_C64, as_small_cpu},
      {AS_BAND, KILN_C32, as_bare_gpu},
      {AS_BAND, KILN_BF16, as_gpu},
      {AS_PACKED, KILN_F16, as_fenceless_cpu},
      {AS_PACKED, KILN_F64, as_fenceless_gpu},
  };
  static const int sizes[] = {1, 2, 7, 9, 16, 17, 33, 63, 64, 65, 127, 128, 129, 200, 257, 321, 400, 513, 600, 650};
  for (size_t r = 0; r < COUNT_OF(runs); r++) {
    if (!use_fixture_for(runs[r].disguise, runs[r].type))
      continue;
    FOR_CASES (s, COUNT_OF(sizes))
      check_exact_solve(runs[r].type,
                        random_structure(runs[r].stored_as, TRIANGULAR, sizes[s], 0, s % 3 == 1 && sizes[s] < 300));
  }
}

/* A CPU substitutes straight through a band up to a width, which is less for complex types, and in panels beyond it. */
static void solves_bands_of_each_narrow_width(void **state) {
  (void)state;
  static const int64_t widths[] = {0, 1, 2, 6, 7, 8, 11, 12, 13, 15, 16, 17, 22, 23, 24, 40};
  FOR_CASES (w, COUNT_OF(widths))
    for (int turn = 0; turn < 4; turn++) {
      kiln_type type = turn / 2 ? KILN_C64 : KILN_F32;
      structure form = random_structure(AS_BAND, TRIANGULAR, 300, 0, false);
      form.below = form.above = widths[w];
      form.where.row_major = turn % 2;
      if (use_fixture_for(as_small_cpu, type))
        check_exact_solve(type, form);
    }
}

static void takes_one_launch_where_groups_may_wait(void **state) {
  (void)state;
  for (int variant = 0; variant < 4; variant++) {
    use_fixture_for(variant / 2 ? as_gpu : NULL, KILN_F32);
    int64_t order = shrunk_order(variant == 0 ? 2100 : 1000);
    uint64_t launches = check_exact_solve(
        KILN_F32, (structure){.kind = TRIANGULAR, .rows = order, .columns = order, .upper = variant % 2});
    assert_true(launches == 1 || !(here.device.features & FEATURE_WAITING));
  }
}

/* A random triangle's condition grows exponentially with its order. Substitution still leaves a small residual. */
static void leaves_the_residual_of_substitution(void **state) {
  (void)state;
  enum { ORDER = 150 };
  for (int gpu = 0; gpu < 2; gpu++) {
    use_fixture_for(gpu ? as_gpu : NULL, KILN_F32);
    structured a = make_structured(INPUT, KILN_F32, (structure){.kind = TRIANGULAR, .rows = ORDER, .columns = ORDER},
                                   FULL_MANTISSA);
    sample x = make_vector(OUTPUT, KILN_F32, ORDER, (placement){0}, FULL_MANTISSA);
    for (int i = 0; i < ORDER; i++)
      set_structured(&a, 0, i, i, 0.8 + 0.1 * random_uniform());
    value *b = gather(&x, 0);
    solve(&a, &x);
    download_sample(&x);
    value *product = product_with(&a, &x, 0);
    assert_true(magnitude(value_at(&x, 0, ORDER - 1, 0)) > 1e8);
    for (int i = 0; i < ORDER; i++) {
      double scale = 0;
      for (int j = 0; j <= i; j++)
        scale += magnitude(value_at(&a.whole, 0, i, j)) * magnitude(value_at(&x, 0, j, 0));
      assert_true(magnitude(product[i] - b[i]) <= (i + 4) * unit_roundoff(KILN_F32) * scale);
    }
    free(b);
    free(product);
    free_structured(&a);
    free_sample(&x);
  }
}

/* In a diagonal system each unknown is one division, whatever its neighbours are. */
static void divides_with_correct_rounding(void **state) {
  (void)state;
  enum { ORDER = 20000 };
  static const float hard[][2] = {{1, 0},      {0, 0},           {INFINITY, 2},    {3, INFINITY},   {NAN, 1},
                                  {1e-40F, 3}, {1e-42F, 1e-41F}, {3e38F, 2.9e38F}, {1e-20F, 3e20F}, {1e30F, 1e-30F}};
  for (int gpu = 0; gpu < 2; gpu++) {
    use_fixture_for(gpu ? as_gpu : NULL, KILN_F32);
    if (!here.device.has_exact_division) {
      print_message("Skipping: the device does not round division correctly.\n");
      skip();
    }
    sample d = make_vector(INPUT, KILN_F32, ORDER, (placement){0}, FULL_MANTISSA);
    sample x = make_vector(OUTPUT, KILN_F32, ORDER, (placement){0}, FULL_MANTISSA);
    for (int64_t h = 0; h < (int64_t)COUNT_OF(hard); h++) {
      set_at(&x, 0, 21 * h, 0, hard[h][0]);
      set_at(&d, 0, 21 * h, 0, hard[h][1]);
    }
    upload_sample(&d);
    upload_sample(&x);
    kiln_matrix a = kiln_lower(kiln_band_col_major(d.view.buffer, KILN_F32, ORDER, ORDER, 0, 0, 1));
    assert_succeeds(kiln_tbsv(a, vector_of(&x), ON_QUEUE));
    for (int i = 0; i < ORDER; i++)
      expect_at(&x, 0, i, 0, (float)creal(value_at(&x, 0, i, 0)) / (float)creal(value_at(&d, 0, i, 0)), 0);
    assert_sample(&x);
    free_sample(&d);
    free_sample(&x);
  }
}

static void refuses_bad_arguments(void **state) {
  (void)state;
  sample values = VALUES(KILN_F32, 1, 2, 3);
  kiln_vector x = vector_of(&values);
  for (storage s = AS_FULL; s <= AS_PACKED; s++) {
    structured a = make_structured(INPUT, KILN_F32, random_structure(s, TRIANGULAR, 3, 3, false), ALL_NAN);
    describe_structured(solves[s].name, &a);
    assert_refused(solves[s].call(a.whole.view, x, ON_QUEUE), KILN_INVALID_STRUCTURE, KILN_OPERAND_A, "must be");
    assert_refused(solves[s].call(a.view, kiln_slice(x, 0, 2), ON_QUEUE), KILN_SIZE_MISMATCH, KILN_OPERAND_A, "2 by 2");
    assert_refused(solves[s].call(a.view, kiln_strided(x.buffer, KILN_F32, 3, 0), ON_QUEUE), KILN_INVALID_STRIDE,
                   KILN_OPERAND_X, "twice");
    a.view.rows = a.view.columns = 0;
    assert_succeeds(solves[s].call(a.view, kiln_slice(x, 0, 0), ON_QUEUE));
    free_structured(&a);
  }
  assert_sample(&values);
  free_sample(&values);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(solves_every_structure),
      cmocka_unit_test(solves_bands_of_each_narrow_width),
      cmocka_unit_test(takes_one_launch_where_groups_may_wait),
      cmocka_unit_test(leaves_the_residual_of_substitution),
      cmocka_unit_test(divides_with_correct_rounding),
      cmocka_unit_test(refuses_bad_arguments),
  };
  return RUN_TESTS(tests, argc, argv);
}
