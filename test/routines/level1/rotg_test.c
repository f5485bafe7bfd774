/* The routines that find rotations. */
#include "support/vectors.h"
#include <cblas.h>
#include <math.h>

static sample make_batch(kiln_type type, int count, int length) {
  return make_vector(OUTPUT, type, length, (placement){.offset = 1, .inner = count}, FULL_MANTISSA);
}

static void expect_near(sample *s, int member, int i, value v, double scale) {
  expect_at(s, member, i, 0, v, 16 * unit_roundoff(s->view.type) * scale);
}

static void assert_and_free(sample *samples, size_t count) {
  for (size_t i = 0; i < count; i++) {
    assert_sample(&samples[i]);
    free_sample(&samples[i]);
  }
}

enum { A, B, COSINE, SINE, ROTG_OPERANDS };

static void expect_rotg(sample s[ROTG_OPERANDS], int m) {
  value a = value_at(&s[A], m, 0, 0), b = value_at(&s[B], m, 0, 0);
  double length = hypot(cabs(a), cabs(b));
  if (type_is_complex(s[A].view.type)) {
    value phase = a == 0 ? 1 : a / cabs(a);
    expect_near(&s[A], m, 0, phase * length, length);
    expect_near(&s[COSINE], m, 0, b == 0 ? 1 : cabs(a) / length, 1);
    expect_near(&s[SINE], m, 0, b == 0 ? 0 : phase * conj(b) / length, 1);
    return;
  }
  double r = creal(a), z = creal(b), cosine, sine;
  cblas_drotg(&r, &z, &cosine, &sine);
  expect_near(&s[A], m, 0, r, length);
  expect_near(&s[B], m, 0, z, fabs(z));
  expect_near(&s[COSINE], m, 0, cosine, fabs(cosine));
  expect_near(&s[SINE], m, 0, sine, fabs(sine));
}

static void rotg_matches_the_reference(void **state) {
  (void)state;
  enum { COUNT = 70 };
  static const kiln_type types[] = {KILN_F32, KILN_BF16, KILN_C32, KILN_F64};
  static const value pairs[][2] = {
      {0, 0}, {-2, 0}, {0, -3 + I}, {3, 4}, {-4, 3}, {2, -2}, {3e30, 4e30}, {3e-30, 4e-30}, {1e-15 + 1e-15 * I, 1e15}};
  for (size_t t = 0; t < COUNT_OF(types) && device_has(types[t]); t++) {
    describe_case("%s", type_name(types[t]));
    sample s[ROTG_OPERANDS];
    for (int o = 0; o < ROTG_OPERANDS; o++)
      s[o] = make_batch(o == COSINE ? type_real(types[t]) : types[t], COUNT, 1);
    for (int o = A; o <= B; o++) {
      for (size_t m = 0; m < COUNT_OF(pairs); m++)
        set_at(&s[o], (int64_t)m, 0, 0, pairs[m][o]);
      upload_sample(&s[o]);
    }
    assert_succeeds(
        kiln_rotg(vector_of(&s[A]), vector_of(&s[B]), vector_of(&s[COSINE]), vector_of(&s[SINE]), ON_QUEUE));
    for (int m = 0; m < COUNT; m++)
      expect_rotg(s, m);
    assert_and_free(s, ROTG_OPERANDS);
  }
}

enum { D1, D2, X, Y, PARAMETERS, ROTMG_OPERANDS };

static void rotmg_matches_openblas(void **state) {
  (void)state;
  static const double inputs[][4] = {{1, 2, 3, 0.5}, {2, 1, 0.5, 3},    {1, 1, 1, 0},       {-1, 1, 1, 1},
                                     {1, -4, 1, 1},  {4, -1, 2, 1},     {1e-12, 1, 1e7, 1}, {1e20, 1e-20, 1, 1e19},
                                     {1, 1e9, 1, 2}, {1e-9, 1e10, 2, 3}};
  sample s[ROTMG_OPERANDS];
  for (int o = 0; o < ROTMG_OPERANDS; o++) {
    s[o] = make_batch(KILN_F32, COUNT_OF(inputs), o == PARAMETERS ? 5 : 1);
    for (size_t m = 0; m < COUNT_OF(inputs) && o != PARAMETERS; m++)
      set_at(&s[o], (int64_t)m, 0, 0, inputs[m][o]);
    upload_sample(&s[o]);
  }
  assert_succeeds(kiln_rotmg(vector_of(&s[D1]), vector_of(&s[D2]), vector_of(&s[X]), vector_of(&s[Y]),
                             vector_of(&s[PARAMETERS]), ON_QUEUE));
  for (int m = 0; m < (int)COUNT_OF(inputs); m++) {
    double v[4], h[5];
    for (int i = 0; i < 4; i++)
      v[i] = creal(value_at(&s[i], m, 0, 0));
    for (int i = 0; i < 5; i++)
      h[i] = creal(value_at(&s[PARAMETERS], m, i, 0));
    cblas_drotmg(&v[D1], &v[D2], &v[X], v[Y], h);
    for (int i = 0; i < 4; i++)
      expect_near(&s[i], m, 0, v[i], fabs(v[i]));
    for (int i = 0; i < 5; i++)
      expect_near(&s[PARAMETERS], m, i, h[i], fabs(h[i]));
  }
  assert_and_free(s, ROTMG_OPERANDS);
}

static void rotmg_ends_on_an_infinite_weight(void **state) {
  (void)state;
  sample s = VALUES(KILN_F32, INFINITY, 1, 1, 1), h = VALUES(KILN_F32, 9, 9, 9, 9, 9);
  kiln_vector first = kiln_slice(vector_of(&s), 0, 1);
  assert_succeeds(kiln_rotmg(first, kiln_vector_at(first, D2), kiln_vector_at(first, X), kiln_vector_at(first, Y),
                             vector_of(&h), ON_QUEUE));
  ASSERT_VALUES(&s, INFINITY, 1, 1, 1);
  ASSERT_VALUES(&h, 0, 9, -1, 0, 9);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(rotg_matches_the_reference),
                                     cmocka_unit_test(rotmg_matches_openblas),
                                     cmocka_unit_test(rotmg_ends_on_an_infinite_weight)};
  return RUN_TESTS(tests, argc, argv);
}
