#include "support/structures.h"
#include <cblas.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
  const char *name;
  storage stored_as;
  symmetry kind;
  bool conjugates;
  kiln_status (*of_one)(kiln_scalar, kiln_vector, kiln_matrix, cl_command_queue, cl_uint, const cl_event *, cl_event *);
  kiln_status (*of_two)(kiln_scalar, kiln_vector, kiln_vector, kiln_matrix, cl_command_queue, cl_uint, const cl_event *,
                        cl_event *);
} update_routine;

static const update_routine ger = {"ger", AS_FULL, GENERAL, false, NULL, kiln_ger},
                            geru = {"geru", AS_FULL, GENERAL, false, NULL, kiln_geru},
                            gerc = {"gerc", AS_FULL, GENERAL, true, NULL, kiln_gerc},
                            syr = {"syr", AS_FULL, SYMMETRIC, false, kiln_syr, NULL},
                            spr = {"spr", AS_PACKED, SYMMETRIC, false, kiln_spr, NULL},
                            her = {"her", AS_FULL, HERMITIAN, true, kiln_her, NULL},
                            hpr = {"hpr", AS_PACKED, HERMITIAN, true, kiln_hpr, NULL},
                            syr2 = {"syr2", AS_FULL, SYMMETRIC, false, NULL, kiln_syr2},
                            spr2 = {"spr2", AS_PACKED, SYMMETRIC, false, NULL, kiln_spr2},
                            her2 = {"her2", AS_FULL, HERMITIAN, true, NULL, kiln_her2},
                            hpr2 = {"hpr2", AS_PACKED, HERMITIAN, true, NULL, kiln_hpr2};

static kiln_status call(const update_routine *f, kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_matrix a) {
  if (f->of_one)
    return f->of_one(alpha, x, a, ON_QUEUE);
  return f->of_two ? f->of_two(alpha, x, y, a, ON_QUEUE) : KILN_INVALID_VALUE;
}

/* Every part of the data is within 1 of 0 unless it is exact, which bounds the sum of the terms' magnitudes. */
static void expect_update(const update_routine *f, value alpha, const sample *x, const sample *y, structured *a,
                          filling fill) {
  kiln_type type = a->view.type;
  int rows = (int)a->view.rows, columns = (int)a->view.columns;
  double tolerance = fill == SMALL_INTEGERS ? 0 : (type_is_16_bit(type) ? 2 : 8) * unit_roundoff(type) * 26;
  void (*reference)(enum CBLAS_ORDER, blasint, blasint, const void *, const void *, blasint, const void *, blasint,
                    void *, blasint) = f->conjugates ? cblas_zgerc : cblas_zgeru;
  value second_alpha = f->conjugates ? conj(alpha) : alpha;
  for (int64_t member = 0; member < members_of(&a->whole); member++) {
    value *sums = gather(&a->whole, member), *u = gather(x, member), *v = gather(y, member);
    reference(CblasColMajor, rows, columns, &alpha, u, 1, v, 1, sums, rows);
    if (f->kind != GENERAL && !f->of_one)
      reference(CblasColMajor, rows, columns, &second_alpha, v, 1, u, 1, sums, rows);
    for (int64_t j = 0; j < columns; j++)
      for (int64_t i = 0; i < rows; i++)
        if (is_stored(&a->form, i, j))
          expect_structured(a, member, i, j, sums[i + j * rows], tolerance);
    free(sums);
    free(u);
    free(v);
  }
}

static void check_update(const update_routine *f, kiln_type type, int64_t rows, int64_t columns, bool batched,
                         filling fill) {
  structure form = random_structure(f->stored_as, f->kind, rows, columns, batched);
  form.where = random_placement(OUTPUT, batched);
  structured a = make_structured(OUTPUT, type, form, fill);
  sample x = make_vector(INPUT, type, form.rows, random_placement(INPUT, batched), fill);
  sample y = make_vector(INPUT, type, form.columns, random_placement(INPUT, batched), fill);
  value alpha = f->kind == HERMITIAN && f->of_one ? -2 : rounded(type, 2 - I);
  describe_structured(f->name, &a);
  uint64_t launches = kiln_get_statistics().launches;
  assert_succeeds(call(f, kiln_complex(creal(alpha), cimag(alpha)), vector_of(&x), vector_of(&y), a.view));
  assert_int_equal(kiln_get_statistics().launches - launches, 1);
  expect_update(f, alpha, &x, f->of_one ? &x : &y, &a, fill);
  assert_sample(&a.stored);
  free_structured(&a);
  free_sample(&x);
  free_sample(&y);
}

static void updates_every_structure(void **state) {
  (void)state;
  static const struct {
    const update_routine *f;
    kiln_type type;
    void (*disguise)(device *);
  } runs[] = {
      {&ger, KILN_F32, NULL},          {&ger, KILN_F16, as_gpu},        {&geru, KILN_C32, as_bare_gpu},
      {&gerc, KILN_C64, as_small_cpu}, {&gerc, KILN_C32, as_gpu},       {&syr, KILN_F32, NULL},
      {&syr, KILN_F32, as_gpu},        {&spr, KILN_F16, as_small_cpu},  {&her, KILN_C32, as_fenceless_cpu},
      {&hpr, KILN_C64, as_gpu},        {&syr2, KILN_BF16, as_bare_gpu}, {&spr2, KILN_C32, as_small_cpu},
      {&spr2, KILN_F64, as_gpu},       {&her2, KILN_C32, as_gpu},       {&hpr2, KILN_C64, NULL},
  };
  static const int sizes[] = {1, 2, 7, 16, 17, 31, 33, 63, 64, 65, 97, 128, 129, 255, 257, 400};
  for (size_t r = 0; r < COUNT_OF(runs); r++) {
    if (!use_fixture_for(runs[r].disguise, runs[r].type))
      continue;
    FOR_CASES (s, COUNT_OF(sizes))
      check_update(runs[r].f, runs[r].type, sizes[s], random_between(1, 2 * sizes[s]), s % 3 == 1,
                   (r + s) % 3 ? SMALL_INTEGERS : FULL_MANTISSA);
    for (int turn = 0; turn < 4 && runs[r].f->kind == GENERAL; turn++)
      check_update(runs[r].f, runs[r].type, turn % 2 ? 9001 : 5, turn % 2 ? 5 : 9001, false, SMALL_INTEGERS);
  }
}

/* The first member's alpha is zero and its x is NaN. The second's x is one element with a stride of 0. */
static void takes_a_scalar_per_member_from_the_device(void **state) {
  (void)state;
  for (int gpu = 0; gpu < 2; gpu++) {
    use_fixture_for(gpu ? as_gpu : NULL, KILN_F32);
    sample a = VALUES(KILN_F32, 1, 2, 3, 4, 1, 2, 3, 4), x = VALUES(KILN_F32, NAN, 2), alphas = VALUES(KILN_F32, 0, 3);
    kiln_vector factor = kiln_vector_batched(kiln_slice(vector_of(&alphas), 0, 1), 2, 1);
    kiln_vector repeated = kiln_vector_batched(kiln_strided(x.view.buffer, KILN_F32, 2, 0), 2, 1);
    kiln_matrix lower = kiln_batched(kiln_lower(kiln_col_major(a.view.buffer, KILN_F32, 2, 2, 2)), 2, 4);
    assert_succeeds(kiln_syr(kiln_real(0), repeated, lower, ON_QUEUE));
    assert_succeeds(kiln_syr(kiln_times(kiln_real(1), factor), repeated, lower, ON_QUEUE));
    expect_at(&a, 0, 4, 0, 13, 0);
    expect_at(&a, 0, 5, 0, 14, 0);
    expect_at(&a, 0, 7, 0, 16, 0);
    assert_sample(&a);
    free_sample(&a);
    free_sample(&x);
    free_sample(&alphas);
  }
}

static void refuses_bad_arguments(void **state) {
  (void)state;
  const update_routine *routines[] = {&ger, &geru, &gerc, &syr, &spr, &her, &hpr, &syr2, &spr2, &her2, &hpr2};
  sample values = VALUES(KILN_C32, 1, 2, 3);
  kiln_vector x = vector_of(&values), none = kiln_slice(x, 0, 0);
  kiln_scalar one = kiln_real(1);
  for (size_t r = 0; r < COUNT_OF(routines); r++) {
    const update_routine *f = routines[r];
    structure form = {.stored_as = f->stored_as, .kind = f->kind, .rows = 3, .columns = 3};
    structured a = make_structured(OUTPUT, KILN_C32, form, SMALL_INTEGERS);
    describe_structured(f->name, &a);
    assert_refused(call(f, one, x, x, f->kind == GENERAL ? kiln_lower(a.view) : a.whole.view), KILN_INVALID_STRUCTURE,
                   KILN_OPERAND_A, "must");
    assert_refused(call(f, one, x, x, kiln_conjugate(a.view)), KILN_INVALID_STRUCTURE, KILN_OPERAND_A, "conjugated");
    assert_refused(call(f, one, none, x, a.view), KILN_SIZE_MISMATCH, KILN_OPERAND_X, "expected 3");
    assert_refused(call(f, one, kiln_contiguous(a.view.buffer, KILN_C32, 3), x, a.view), KILN_OVERLAP, KILN_OPERAND_X,
                   "overlaps");
    if (!f->of_one)
      assert_refused(call(f, one, x, none, a.view), KILN_SIZE_MISMATCH, KILN_OPERAND_Y, "expected 3");
    else if (f->kind == HERMITIAN)
      assert_refused(call(f, kiln_complex(1, 1), x, x, a.view), KILN_TYPE_MISMATCH, KILN_OPERAND_ALPHA, "real");
    kiln_matrix empty = a.view;
    empty.rows = empty.columns = 0;
    assert_succeeds(call(f, one, none, none, empty));
    assert_sample(&a.stored);
    free_structured(&a);
  }
  free_sample(&values);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(updates_every_structure),
      cmocka_unit_test(takes_a_scalar_per_member_from_the_device),
      cmocka_unit_test(refuses_bad_arguments),
  };
  return RUN_TESTS(tests, argc, argv);
}
