#include "support/products.h"
#include "support/structures.h"
#include <math.h>
#include <stdlib.h>

typedef struct {
  int rows, columns;
  placement a, x, y;
  filling fill;
} gemv_case;

/* Returns the launches that the call took. */
static uint64_t check_gemv(kiln_type type, kiln_type output, gemv_case c) {
  value alpha = type_is_complex(type) ? 2 - I : 2, beta = type_is_complex(type) ? -1 + 2 * I : -3;
  shape s = shrunk_matrix(c.rows, c.columns);
  structured a = make_structured(INPUT, type, (structure){.rows = s.m, .columns = s.n, .where = c.a}, c.fill);
  sample x = make_vector(INPUT, type, s.n, c.x, c.fill), y = make_vector(OUTPUT, output, s.m, c.y, c.fill);
  describe_structured("gemv", &a);
  uint64_t launches = kiln_get_statistics().launches;
  assert_succeeds(kiln_gemv(kiln_complex(creal(alpha), cimag(alpha)), a.view, vector_of(&x),
                            kiln_complex(creal(beta), cimag(beta)), vector_of(&y), ON_QUEUE));
  expect_product(alpha, &a.whole, &x, beta, &y, c.fill == SMALL_INTEGERS);
  assert_sample(&y);
  free_structured(&a);
  free_sample(&x);
  free_sample(&y);
  return kiln_get_statistics().launches - launches;
}

static void check_shapes(kiln_type type, kiln_type output, bool row_major) {
  static const int shapes[][2] = {{2, 3},     {7, 9},     {17, 15},  {31, 33},  {65, 63},
                                  {255, 129}, {257, 513}, {3, 9001}, {9001, 5}, {1025, 67}};
  FOR_CASES (s, COUNT_OF(shapes)) {
    bool batched = s % 3 == 1;
    gemv_case c = {.rows = shapes[s][0], .columns = shapes[s][1], .fill = s % 2 ? FULL_MANTISSA : SMALL_INTEGERS};
    c.a = random_placement(INPUT, batched);
    c.x = random_placement(INPUT, batched);
    c.y = random_placement(OUTPUT, batched);
    c.a.row_major = row_major;
    c.a.offset |= 1;
    forced_product_cut.splits = s % 4 == 0 ? 3 : 0;
    check_gemv(type, output, c);
  }
}

static void multiplies_in_every_type(void **state) {
  (void)state;
  for (size_t t = 0; t < COUNT_OF(floating_types); t++) {
    kiln_type type = floating_types[t];
    for (int row_major = 0; row_major < 2; row_major++) {
      kiln_type output = (t + (size_t)row_major) % 2 ? type_arithmetic(type) : type;
      if (use_fixture_for(t % 2 ? as_small_cpu : NULL, type))
        check_shapes(type, output, row_major);
      if (t % 2 == (size_t)row_major && use_fixture_for(as_gpu, type))
        check_shapes(type, output, row_major);
    }
  }
}

static void loads_16_bytes_at_a_time(void **state) {
  (void)state;
  static const int shapes[][2] = {{8, 8}, {24, 40}, {264, 136}, {8, 6000}, {6000, 8}};
  for (size_t t = 0; t < COUNT_OF(floating_types); t++)
    for (size_t s = 0; s < COUNT_OF(shapes) && use_fixture_for(as_gpu, floating_types[t]); s++) {
      placement where = {.row_major = t % 2 == 0, .offset = 8, .padding = 8, .inner = s % 2 ? 3 : 1};
      gemv_case c = {shapes[s][0], shapes[s][1], where, where, where, SMALL_INTEGERS};
      c.x.conjugate = s % 2;
      check_gemv(floating_types[t], floating_types[t], c);
    }
}

static void splits_a_long_sum_with_what_the_device_has(void **state) {
  (void)state;
  void (*const disguises[])(device *) = {NULL, as_fenceless_cpu, as_bare_cpu, as_gpu, as_fenceless_gpu, as_bare_gpu};
  for (size_t d = 0; d < COUNT_OF(disguises); d++) {
    use_fixture_for(disguises[d], KILN_F32);
    bool needs_two = here.device.fence == FENCE_NONE && here.device.scratch_limit > 0;
    for (forced_product_cut.splits = 2; forced_product_cut.splits < 200; forced_product_cut.splits *= 7)
      assert_int_equal(check_gemv(KILN_F32, KILN_F32, (gemv_case){.rows = 37, .columns = 3001}), 1 + needs_two);
  }
}

static void assigns_workers_in_every_way(void **state) {
  (void)state;
  use_fixture_for(as_gpu, KILN_F32);
  for (int workers = 1; workers <= 256; workers *= 2)
    for (int row_major = 0; row_major < 2; row_major++) {
      forced_product_cut = (forced_cut){.workers = workers, .splits = 1 + workers % 3};
      check_gemv(KILN_F32, KILN_F32, (gemv_case){.rows = 301, .columns = 277, .a.row_major = row_major});
      check_gemv(KILN_F32, KILN_F32, (gemv_case){.rows = 300, .columns = 276, .a.row_major = row_major});
    }
}

static void takes_many_small_members(void **state) {
  (void)state;
  placement batch = {.inner = 50, .outer = 3};
  for (int gpu = 0; gpu < 2; gpu++) {
    use_fixture_for(gpu ? as_gpu : NULL, KILN_F32);
    assert_int_equal(check_gemv(KILN_F32, KILN_F32, (gemv_case){9, 11, batch, batch, batch, SMALL_INTEGERS}), 1);
  }
}

extern const tunable_family gemv_across_family, gemv_along_family, gemv_cpu_family;
static tuning trial;

static void with_trial_profile(device *d) {
  if (trial.key.family != &gemv_cpu_family)
    as_gpu(d);
  d->profile.count = 1;
  d->profile.tunings[0] = trial;
}

/* The library reads a profile once for each context, so it is made to forget this one. */
static void use_tuning(tuning t) {
  assert_true(tuning_is_sound(&t));
  trial = t;
  use_fixture_for(with_trial_profile, t.key.type);
  kiln_release_context(here.context);
}

static void is_right_with_any_tuning(void **state) {
  (void)state;
  const tunable_family *families[] = {&gemv_across_family, &gemv_along_family, &gemv_cpu_family};
  for (int turn = 0; turn < 6; turn++) {
    tuning t = {.key = {families[turn / 2], KILN_F32, turn % 2}};
    do
      for (int p = 0; p < MAX_PARAMETERS && t.key.family->parameters[p].name; p++) {
        const parameter *range = &t.key.family->parameters[p];
        t.values.of[p] = range->step ? 0 : 1 << random_between(log2_floor(range->least), log2_floor(range->most));
      }
    while (!tuning_is_sound(&t));
    use_tuning(t);
    bool row_major = t.key.family == &gemv_cpu_family ? turn % 2 : t.key.family == &gemv_along_family;
    forced_product_cut.splits = 1 + turn % 3;
    for (int rows = 4; rows < 1000; rows *= 13)
      check_gemv(KILN_F32, KILN_F32,
                 (gemv_case){.rows = rows + turn % 2, .columns = 1100 + turn % 2, .a.row_major = row_major});
  }
}

static void gives_the_same_bits_through_images(void **state) {
  (void)state;
  static const struct {
    const tunable_family *family;
    kiln_type type;
  } runs[] = {{&gemv_across_family, KILN_F16}, {&gemv_along_family, KILN_C64}};
  enum { IMAGES = 3 };
  for (size_t r = 0; r < COUNT_OF(runs) && device_has(runs[r].type); r++) {
    kiln_type type = runs[r].type;
    tuning t = {{runs[r].family, type, 0}, runs[r].family->defaults(&here.device, type, 0)};
    assert_string_equal(runs[r].family->parameters[IMAGES].name, "images");
    use_tuning(t);
    if (!(here.device.features & FEATURE_IMAGES)) {
      print_message("Skipping: the device has no images over buffers.\n");
      skip();
    }
    placement where = {.row_major = runs[r].family == &gemv_along_family, .offset = 8, .padding = 8, .inner = 2};
    shape s = shrunk_matrix(40, 600);
    sample a = make_matrix(INPUT, type, s.m, s.n, where, FULL_MANTISSA),
           x = make_vector(INPUT, type, s.n, where, FULL_MANTISSA);
    sample y = make_vector(OUTPUT, type, s.m, where, ALL_NAN);
    assert_succeeds(kiln_gemv(kiln_real(1), a.view, vector_of(&x), kiln_real(0), vector_of(&y), ON_QUEUE));
    download_sample(&y);
    assert_succeeds(kiln_gemv(kiln_real(0), a.view, vector_of(&x), kiln_real(0), vector_of(&y), ON_QUEUE));
    t.values.of[IMAGES] = 1;
    use_tuning(t);
    assert_succeeds(kiln_gemv(kiln_real(1), a.view, vector_of(&x), kiln_real(0), vector_of(&y), ON_QUEUE));
    assert_sample(&y);
    free_sample(&a);
    free_sample(&x);
    free_sample(&y);
  }
}

/* A is 2 by 2, or 2 by 0, and stored by columns. */
typedef struct {
  const char *name;
  double alpha, beta;
  int columns, x_stride;
  value a[4], x[2], y[2], result[2];
} edge_case;

static void check_edge(const edge_case *e, bool on_device) {
  describe_case("%s", e->name);
  sample a = make_values(KILN_F32, 4, e->a), x = make_values(KILN_F32, 2, e->x), y = make_values(KILN_F32, 2, e->y);
  sample scalars = VALUES(KILN_F32, e->alpha, 4 * e->beta, 4);
  kiln_vector factors = vector_of(&scalars);
  kiln_scalar alpha = on_device ? kiln_times(kiln_real(1), kiln_slice(factors, 0, 1)) : kiln_real(e->alpha);
  kiln_scalar beta = on_device
                         ? kiln_over(kiln_times(kiln_real(1), kiln_slice(factors, 1, 1)), kiln_slice(factors, 2, 1))
                         : kiln_real(e->beta);
  assert_succeeds(kiln_gemv(alpha, kiln_col_major(a.view.buffer, KILN_F32, 2, e->columns, 2),
                            kiln_strided(x.view.buffer, KILN_F32, e->columns, e->x_stride), beta, vector_of(&y),
                            ON_QUEUE));
  for (int i = 0; i < 2; i++)
    expect_at(&y, 0, i, 0, e->result[i], 0);
  assert_sample(&y);
  free_sample(&a);
  free_sample(&x);
  free_sample(&y);
  free_sample(&scalars);
}

static void keeps_the_contract_at_the_edges(void **state) {
  (void)state;
  static const edge_case cases[] = {
      {"zero beta", 1, 0, 2, 1, {1, 3, 2, 4}, {1, 1}, {NAN, NAN}, {3, 7}},
      {"zero alpha", 0, 2, 2, 1, {NAN, NAN, NAN, NAN}, {NAN, NAN}, {1, 2}, {2, 4}},
      {"both zero", 0, 0, 2, 1, {NAN, NAN, NAN, NAN}, {NAN, NAN}, {NAN, INFINITY}, {0, 0}},
      {"no columns", INFINITY, 2, 0, 1, {0}, {0}, {1, 2}, {2, 4}},
      {"negative stride", 1, 0, 2, -1, {1, 3, 2, 4}, {1, 10}, {0, 0}, {12, 34}},
      {"zero stride", 1, 1, 2, 0, {1, 3, 2, 4}, {5, NAN}, {1, 1}, {16, 36}},
      {"infinity in one row", 1, 1, 2, 1, {INFINITY, 3, 2, 4}, {1, 1}, {1, 1}, {INFINITY, 8}},
      {"zero times NaN", 1, 1, 2, 1, {1, NAN, 2, 4}, {0, 1}, {1, 1}, {3, NAN}},
  };
  for (int variant = 0; variant < 4; variant++) {
    use_fixture_for(variant / 2 ? as_gpu : NULL, KILN_F32);
    for (size_t c = 0; c < COUNT_OF(cases); c++)
      check_edge(&cases[c], variant % 2);
  }
}

static void does_not_multiply_by_one(void **state) {
  (void)state;
  enum { ROWS = 21 };
  for (int gpu = 0; gpu < 2; gpu++) {
    use_fixture_for(gpu ? as_gpu : NULL, KILN_C32);
    sample a = make_values(KILN_C32, 2 * ROWS, (value[2 * ROWS]){0}), x = VALUES(KILN_C32, 0, 0);
    sample y = make_values(KILN_C32, ROWS, (value[ROWS]){INFINITY, [ROWS - 1] = INFINITY});
    assert_succeeds(kiln_gemv(kiln_real(1), kiln_col_major(a.view.buffer, KILN_C32, ROWS, 2, ROWS), vector_of(&x),
                              kiln_real(1), vector_of(&y), ON_QUEUE));
    assert_sample(&y);
    free_sample(&a);
    free_sample(&x);
    free_sample(&y);
  }
}

static void repeats_its_bits(void **state) {
  (void)state;
  for (int gpu = 0; gpu < 2; gpu++) {
    use_fixture_for(gpu ? as_gpu : NULL, KILN_F32);
    forced_product_cut.splits = 13;
    shape s = shrunk_matrix(33, 5000);
    sample a = make_matrix(INPUT, KILN_F32, s.m, s.n, (placement){0}, FULL_MANTISSA);
    sample x = make_vector(INPUT, KILN_F32, s.n, (placement){0}, FULL_MANTISSA);
    sample y = make_vector(OUTPUT, KILN_F32, s.m, (placement){0}, ALL_NAN);
    for (int run = 0; run < 20; run++) {
      assert_succeeds(kiln_gemv(kiln_real(1), a.view, vector_of(&x), kiln_real(0), vector_of(&y), ON_QUEUE));
      if (run == 0)
        download_sample(&y);
      assert_sample(&y);
    }
    free_sample(&a);
    free_sample(&x);
    free_sample(&y);
  }
}

/* The matrix has more than 2^31 elements and 2^32 bytes. */
static void indexes_past_32_bits(void **state) {
  (void)state;
  enum { ROWS = 12347, COLUMNS = 174000 };
  const size_t row_bytes = COLUMNS * sizeof(cl_half);
  use_fixture_for(NULL, KILN_F16);
  if ((size_t)here.device.max_allocation < ROWS * row_bytes) {
    print_message("Skipping: the device cannot hold a buffer of %zu bytes.\n", ROWS * row_bytes);
    skip();
  }
  cl_mem a = clCreateBuffer(here.context, CL_MEM_READ_WRITE, ROWS * row_bytes, NULL, NULL);
  sample x = make_vector(INPUT, KILN_F16, COLUMNS, (placement){0}, ALL_NAN);
  sample y = make_vector(OUTPUT, KILN_F16, ROWS, (placement){0}, ALL_NAN);
  for (int j = 0; j < COLUMNS; j++)
    set_at(&x, 0, j, 0, 1);
  upload_sample(&x);
  for (int i = 0; i < ROWS; i++) {
    cl_half pattern[16];
    for (size_t e = 0; e < COUNT_OF(pattern); e++)
      encode(pattern, KILN_F16, (int64_t)e, i % 7 / 64.0);
    assert_int_equal(
        clEnqueueFillBuffer(here.queue, a, pattern, sizeof pattern, (size_t)i * row_bytes, row_bytes, 0, NULL, NULL),
        CL_SUCCESS);
    expect_at(&y, 0, i, 0, i % 7 / 64.0 * COLUMNS, 0);
  }
  kiln_matrix by_rows = kiln_row_major(a, KILN_F16, ROWS, COLUMNS, COLUMNS);
  assert_succeeds(kiln_gemv(kiln_real(1), by_rows, vector_of(&x), kiln_real(0), vector_of(&y), ON_QUEUE));
  assert_sample(&y);

  /* The transpose of the last columns reaches as far. In 64ths, 7 rows add up to 21, and the last 6 to 15. */
  enum { KEPT = 40, TOTAL = ROWS / 7 * 21 + 15 };
  sample sums = make_vector(OUTPUT, KILN_F16, KEPT, (placement){0}, ALL_NAN);
  for (int j = 0; j < KEPT; j++)
    expect_at(&sums, 0, j, 0, TOTAL / 64.0, 0);
  assert_succeeds(kiln_gemv(kiln_real(1), kiln_transpose(kiln_block(by_rows, 0, COLUMNS - KEPT, ROWS, KEPT)),
                            kiln_slice(vector_of(&x), 0, ROWS), kiln_real(0), vector_of(&sums), ON_QUEUE));
  assert_sample(&sums);
  clReleaseMemObject(a);
  free_sample(&x);
  free_sample(&y);
  free_sample(&sums);
}

static void refuses_bad_arguments(void **state) {
  (void)state;
  sample a = make_matrix(INPUT, KILN_F32, 4, 3, (placement){0}, SMALL_INTEGERS);
  sample x = VALUES(KILN_F32, 1, 2, 3), y = VALUES(KILN_F32, 1, 2, 3, 4);
  kiln_vector good_x = vector_of(&x), good_y = vector_of(&y);
  const struct {
    kiln_matrix a;
    kiln_vector x, y;
    kiln_reason reason;
    kiln_operand operand;
    const char *text;
  } cases[] = {
      {kiln_transpose(a.view), good_x, good_y, KILN_SIZE_MISMATCH, KILN_OPERAND_A, "3 by 4"},
      {a.view, kiln_slice(good_x, 0, 2), good_y, KILN_SIZE_MISMATCH, KILN_OPERAND_X, "has 2 elements"},
      {kiln_at(a.view, 100), good_x, good_y, KILN_OUT_OF_BOUNDS, KILN_OPERAND_A, "needs 112"},
      {kiln_lower(a.view), good_x, good_y, KILN_INVALID_STRUCTURE, KILN_OPERAND_A, "triangle"},
      {a.view, kiln_slice(good_y, 1, 3), good_y, KILN_OVERLAP, KILN_OPERAND_X, "overlaps"},
      {a.view, good_x, kiln_strided(y.view.buffer, KILN_F32, 4, 0), KILN_INVALID_STRIDE, KILN_OPERAND_Y, "twice"},
      {a.view, good_x, kiln_contiguous(y.view.buffer, KILN_F16, 4), KILN_TYPE_MISMATCH, KILN_OPERAND_Y, "F16"},
  };
  for (size_t c = 0; c < COUNT_OF(cases); c++)
    assert_refused(kiln_gemv(kiln_real(1), cases[c].a, cases[c].x, kiln_real(0), cases[c].y, ON_QUEUE), cases[c].reason,
                   cases[c].operand, cases[c].text);
  assert_succeeds(kiln_gemv(kiln_real(1), kiln_col_major(NULL, KILN_F32, 0, 3, 1), good_x, kiln_real(0),
                            kiln_contiguous(NULL, KILN_F32, 0), ON_QUEUE));
  assert_sample(&y);
  free_sample(&a);
  free_sample(&x);
  free_sample(&y);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(multiplies_in_every_type),
      cmocka_unit_test(loads_16_bytes_at_a_time),
      cmocka_unit_test(splits_a_long_sum_with_what_the_device_has),
      cmocka_unit_test(assigns_workers_in_every_way),
      cmocka_unit_test(takes_many_small_members),
      cmocka_unit_test(is_right_with_any_tuning),
      cmocka_unit_test(gives_the_same_bits_through_images),
      cmocka_unit_test(keeps_the_contract_at_the_edges),
      cmocka_unit_test(does_not_multiply_by_one),
      cmocka_unit_test(repeats_its_bits),
      cmocka_unit_test(indexes_past_32_bits),
      cmocka_unit_test(refuses_bad_arguments),
  };
  return RUN_TESTS(tests, argc, argv);
}
