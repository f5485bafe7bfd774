/* The elementwise routines, against plain arithmetic on small integers. */
#include "support/vectors.h"
#include <math.h>
#include <string.h>

static const kiln_type real_types[] = {KILN_F32, KILN_F16, KILN_F64, KILN_BF16};

/* What a routine makes of one element of each operand. y is the output, which HAD calls z. */
typedef struct {
  value x, w, y;
} elements;

typedef struct {
  kiln_scalar alpha, beta;
  kiln_vector x, w, y;
} arguments;

typedef struct {
  kiln_status (*call)(const arguments *a);
  elements (*expect)(value alpha, value beta, elements e);
  bool writes_x, is_real;
} map_routine;

static kiln_status axpy(const arguments *a) { return kiln_axpy(a->alpha, a->x, a->y, ON_QUEUE); }
static kiln_status axpby(const arguments *a) { return kiln_axpby(a->alpha, a->x, a->beta, a->y, ON_QUEUE); }
static kiln_status scal(const arguments *a) { return kiln_scal(a->alpha, a->y, ON_QUEUE); }
static kiln_status copy(const arguments *a) { return kiln_copy(a->x, a->y, ON_QUEUE); }
static kiln_status swap(const arguments *a) { return kiln_swap(a->x, a->y, ON_QUEUE); }
static kiln_status had(const arguments *a) { return kiln_had(a->alpha, a->x, a->w, a->beta, a->y, ON_QUEUE); }
static kiln_status rot(const arguments *a) { return kiln_rot(a->x, a->y, kiln_real(a->alpha.real), a->beta, ON_QUEUE); }

static kiln_status rotm(const arguments *a) {
  sample h = VALUES(a->x.type, -1, a->alpha.real, 3, a->beta.real, 4);
  kiln_status status = kiln_rotm(a->x, a->y, vector_of(&h), ON_QUEUE);
  free_sample(&h);
  return status;
}

static elements after_axpy(value alpha, value beta, elements e) {
  return (void)beta, (elements){.y = alpha * e.x + e.y};
}
static elements after_axpby(value alpha, value beta, elements e) { return (elements){.y = alpha * e.x + beta * e.y}; }
static elements after_scal(value alpha, value beta, elements e) { return (void)beta, (elements){.y = alpha * e.y}; }
static elements after_swap(value alpha, value beta, elements e) {
  return (void)alpha, (void)beta, (elements){.x = e.y, .y = e.x};
}
static elements after_had(value alpha, value beta, elements e) {
  return (elements){.y = alpha * e.x * e.w + beta * e.y};
}

static elements after_rot(value cosine, value sine, elements e) {
  return (elements){.x = creal(cosine) * e.x + sine * e.y, .y = creal(cosine) * e.y - conj(sine) * e.x};
}

static elements after_rotm(value h11, value h12, elements e) {
  return (elements){.x = h11 * e.x + h12 * e.y, .y = 3 * e.x + 4 * e.y};
}

static const map_routine *tested;

static void check_map(const vector_case *c) {
  bool is_complex = type_is_complex(c->type);
  value alpha = is_complex ? 2 - I : 2, beta = is_complex ? -3 + 2 * I : -3;
  sample y = make_case_vector(OUTPUT, c->type, c->length, as_output(c->first), SMALL_INTEGERS);
  sample x = make_case_vector(tested->writes_x ? OUTPUT : INPUT, c->type, c->length,
                              tested->writes_x ? as_output(c->second) : c->second, SMALL_INTEGERS);
  sample w = make_case_vector(INPUT, c->type, c->length, c->first, SMALL_INTEGERS);
  assert_succeeds(
      tested->call(&(arguments){kiln_complex(creal(alpha), cimag(alpha)), kiln_complex(creal(beta), cimag(beta)),
                                vector_of(&x), vector_of(&w), vector_of(&y)}));
  for (int64_t m = 0; m < members_of(&y); m++)
    for (int64_t i = 0; i < c->length; i++) {
      elements e =
          tested->expect(alpha, beta, (elements){value_at(&x, m, i, 0), value_at(&w, m, i, 0), value_at(&y, m, i, 0)});
      expect_at(&y, m, i, 0, e.y, 0);
      if (tested->writes_x)
        expect_at(&x, m, i, 0, e.x, 0);
    }
  assert_sample(&y);
  assert_sample(&x);
  FREE_SAMPLES(&x, &w, &y);
}

static void matches_plain_arithmetic(void **state) {
  tested = *state;
  if (tested->is_real)
    for_vector_cases(real_types, COUNT_OF(real_types), check_map);
  else
    for_vector_cases(floating_types, COUNT_OF(floating_types), check_map);
}

static void any_tuning_is_right(void **state) {
  (void)state;
  extern const tunable_family map_family;
  static const map_routine of_axpy = {axpy, .expect = after_axpy};
  tested = &of_axpy;
  for_random_tunings(&map_family, check_map);
}

static void zero_scalars_leave_operands_unread(void **state) {
  (void)state;
  sample unread = VALUES(KILN_F32, NAN, NAN), zero = VALUES(KILN_F32, 0), y = VALUES(KILN_F32, 1, 2);
  kiln_scalar device_zero = kiln_times(kiln_real(1), vector_of(&zero));
  assert_succeeds(kiln_axpy(kiln_real(0), vector_of(&unread), vector_of(&y), ON_QUEUE));
  assert_succeeds(kiln_axpy(device_zero, vector_of(&unread), vector_of(&y), ON_QUEUE));
  assert_succeeds(kiln_axpby(device_zero, vector_of(&unread), kiln_real(2), vector_of(&y), ON_QUEUE));
  assert_succeeds(
      kiln_had(kiln_real(0), vector_of(&unread), vector_of(&unread), kiln_real(2), vector_of(&y), ON_QUEUE));
  sample z = VALUES(KILN_F32, NAN, INFINITY);
  assert_succeeds(kiln_had(kiln_real(1), vector_of(&y), vector_of(&y), device_zero, vector_of(&z), ON_QUEUE));
  assert_succeeds(kiln_axpby(kiln_real(3), vector_of(&y), kiln_real(0), vector_of(&unread), ON_QUEUE));
  ASSERT_VALUES(&y, 4, 8);
  ASSERT_VALUES(&z, 16, 64);
  ASSERT_VALUES(&unread, 12, 24);
  free_sample(&zero);
}

static void scaling_multiplies_by_zero_and_part_by_part(void **state) {
  (void)state;
  sample x = VALUES(KILN_C32, NAN, INFINITY, 1), y = VALUES(KILN_C32, INFINITY, 1 + I);
  assert_succeeds(kiln_scal(kiln_real(0), vector_of(&x), ON_QUEUE));
  assert_succeeds(kiln_scal(kiln_real(2), vector_of(&y), ON_QUEUE));
  ASSERT_VALUES(&x, NAN, NAN, 0);
  ASSERT_VALUES(&y, INFINITY, 2 + 2 * I);
}

static void takes_negative_and_zero_strides(void **state) {
  (void)state;
  sample x = VALUES(KILN_F32, 1, 2, 3), y = VALUES(KILN_F32, 0, 0, 0), z = VALUES(KILN_F32, 1, 2, 3);
  assert_succeeds(kiln_axpy(kiln_real(1), kiln_strided(x.view.buffer, KILN_F32, 3, -1), vector_of(&y), ON_QUEUE));
  assert_succeeds(kiln_axpy(kiln_real(5), kiln_strided(x.view.buffer, KILN_F32, 3, 0), vector_of(&z), ON_QUEUE));
  ASSERT_VALUES(&y, 3, 2, 1);
  ASSERT_VALUES(&z, 6, 7, 8);
  free_sample(&x);
}

static void takes_identical_and_interleaved_views(void **state) {
  (void)state;
  sample s = VALUES(KILN_F32, 1, 2, 3, 4);
  kiln_vector all = vector_of(&s), even = kiln_strided(all.buffer, KILN_F32, 2, 2);
  assert_succeeds(kiln_swap(all, all, ON_QUEUE));
  assert_succeeds(kiln_swap(even, kiln_vector_at(even, 1), ON_QUEUE));
  assert_succeeds(kiln_had(kiln_real(1), all, all, kiln_real(1), all, ON_QUEUE));
  ASSERT_VALUES(&s, 6, 2, 20, 12);
}

static void reads_batched_device_scalars(void **state) {
  (void)state;
  sample x = VALUES(KILN_C32, 1, 1, 1, 1), times = VALUES(KILN_C32, 4 * I, 8), over = VALUES(KILN_F32, 2);
  kiln_vector factors = kiln_vector_batched(kiln_element(times.view.buffer, KILN_C32, 0), 2, 1);
  kiln_scalar alpha = kiln_over(kiln_times(kiln_real(3), kiln_vector_conjugate(factors)), vector_of(&over));
  assert_succeeds(kiln_scal(alpha, kiln_vector_batched(kiln_slice(vector_of(&x), 0, 2), 2, 2), ON_QUEUE));
  ASSERT_VALUES(&x, -6 * I, -6 * I, 12, 12);
  FREE_SAMPLES(&times, &over);
}

static void adds_16_bit_inputs_to_f32(void **state) {
  (void)state;
  enum { LENGTH = 5000 };
  sample x = make_vector(INPUT, KILN_BF16, LENGTH, (placement){.offset = 3}, SMALL_INTEGERS);
  sample y = make_vector(OUTPUT, KILN_F32, LENGTH, (placement){.offset = 11}, SMALL_INTEGERS);
  assert_succeeds(kiln_axpy(kiln_real(1001), vector_of(&x), vector_of(&y), ON_QUEUE));
  for (int64_t i = 0; i < LENGTH; i++)
    expect_at(&y, 0, i, 0, 1001 * value_at(&x, 0, i, 0) + value_at(&y, 0, i, 0), 0);
  assert_sample(&y);
  FREE_SAMPLES(&x, &y);
}

static void copies_every_f16_bit_for_bit(void **state) {
  (void)state;
  enum { PATTERNS = 1 << 16 };
  static uint16_t bits[2][PATTERNS];
  for (int i = 0; i < PATTERNS; i++)
    bits[0][i] = (uint16_t)i;
  cl_mem buffer = clCreateBuffer(here.context, CL_MEM_COPY_HOST_PTR, sizeof bits, bits, NULL);
  kiln_vector x = kiln_contiguous(buffer, KILN_F16, PATTERNS);
  assert_succeeds(kiln_copy(x, kiln_vector_at(x, PATTERNS), ON_QUEUE));
  clEnqueueReadBuffer(here.queue, buffer, CL_TRUE, 0, sizeof bits, bits, 0, NULL, NULL);
  assert_memory_equal(bits[0], bits[1], sizeof bits[0]);
  clReleaseMemObject(buffer);
}

static void rotm_reads_only_what_its_flag_names(void **state) {
  (void)state;
  static const value rows[][7] = {
      /* the parameters, then x and y after starting from 1 and 10 */
      {-2, NAN, NAN, NAN, NAN, 1, 10},
      {-1, 2, 3, 4, 5, 42, 53},
      {0, NAN, 3, 4, NAN, 41, 13},
      {1, 2, NAN, NAN, 5, 12, 49},
  };
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    describe_case("flag %g", creal(rows[i][0]));
    sample h = make_values(KILN_F32, 5, rows[i]), x = VALUES(KILN_F32, 1), y = VALUES(KILN_F32, 10);
    assert_succeeds(kiln_rotm(vector_of(&x), vector_of(&y), vector_of(&h), ON_QUEUE));
    ASSERT_VALUES(&x, rows[i][5]);
    ASSERT_VALUES(&y, rows[i][6]);
    free_sample(&h);
  }
}

static void check_axpy_batch(const vector_case *c) {
  enum { COUNT = 3 };
  placement of_y = {.offset = c->first.offset, .step = c->first.step, .inner = COUNT};
  placement of_x = {
      .offset = c->second.offset, .step = c->second.step, .inner = COUNT, .conjugate = c->second.conjugate};
  sample y = make_vector(OUTPUT, c->type, c->length, of_y, SMALL_INTEGERS);
  sample x = make_vector(INPUT, c->type, c->length, of_x, SMALL_INTEGERS);
  kiln_axpy_item items[COUNT];
  for (int n = 0; n < COUNT; n++) {
    int to = (n + 2) % COUNT, imaginary = type_is_complex(c->type) ? n : 0;
    items[n] = (kiln_axpy_item){n * x.view.batch[0].stride, to * y.view.batch[0].stride, {n, imaginary}};
    for (int64_t i = 0; i < c->length; i++)
      expect_at(&y, to, i, 0, ((double)n + (double)imaginary * I) * value_at(&x, n, i, 0) + value_at(&y, to, i, 0), 0);
  }
  assert_succeeds(kiln_axpy_batch(COUNT, items, kiln_vector_batched(vector_of(&x), 1, 0),
                                  kiln_vector_batched(vector_of(&y), 1, 0), ON_QUEUE));
  memset(items, 0, sizeof items);
  assert_sample(&y);
  FREE_SAMPLES(&x, &y);
}

static void axpy_batch_follows_its_items(void **state) {
  (void)state;
  for_vector_cases(floating_types, COUNT_OF(floating_types), check_axpy_batch);
}

/* Evenly spaced items with one alpha run as a strided batch, and those whose alphas only step evenly must not. */
static void axpy_batch_takes_even_lists(void **state) {
  (void)state;
  for (int step = 0; step < 2; step++) {
    sample x = VALUES(KILN_F32, 1, 2, 3), y = VALUES(KILN_F32, 0, 10, 20, 30, 40, 50, 60);
    kiln_axpy_item items[] = {{1, 5, {2}}, {1, 3, {2 + step}}, {1, 1, {2 + 2 * step}}};
    assert_succeeds(
        kiln_axpy_batch(3, items, kiln_slice(vector_of(&x), 0, 2), kiln_slice(vector_of(&y), 0, 2), ON_QUEUE));
    ASSERT_VALUES(&y, 0, 14 + 4 * step, 26 + 6 * step, 34 + 2 * step, 46 + 3 * step, 54, 66);
    free_sample(&x);
  }
}

#define MAP_TEST(name, ...)                                                                                            \
  {                                                                                                                    \
#name "_matches_plain_arithmetic", matches_plain_arithmetic, .initial_state = &(map_routine) { name, __VA_ARGS__ } \
  }

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      MAP_TEST(axpy, .expect = after_axpy),
      MAP_TEST(axpby, .expect = after_axpby),
      MAP_TEST(rot, after_rot, .writes_x = true),
      MAP_TEST(copy, .expect = after_swap),
      MAP_TEST(had, .expect = after_had),
      MAP_TEST(swap, after_swap, .writes_x = true),
      MAP_TEST(scal, .expect = after_scal),
      MAP_TEST(rotm, after_rotm, .writes_x = true, .is_real = true),
      cmocka_unit_test(axpy_batch_follows_its_items),
      cmocka_unit_test(axpy_batch_takes_even_lists),
      cmocka_unit_test(any_tuning_is_right),
      cmocka_unit_test(zero_scalars_leave_operands_unread),
      cmocka_unit_test(scaling_multiplies_by_zero_and_part_by_part),
      cmocka_unit_test(takes_negative_and_zero_strides),
      cmocka_unit_test(takes_identical_and_interleaved_views),
      cmocka_unit_test(reads_batched_device_scalars),
      cmocka_unit_test(adds_16_bit_inputs_to_f32),
      cmocka_unit_test(copies_every_f16_bit_for_bit),
      cmocka_unit_test(rotm_reads_only_what_its_flag_names),
  };
  return RUN_TESTS(tests, argc, argv);
}
