/* GEMM against OpenBLAS: every engine and variant, in each arrangement of its operands. */
#include "support/launches.h"
#include "support/products.h"

typedef struct {
  int m, n, k;
  placement a, b, c;
  value alpha, beta;
  int split_k;
  bool wide_output;
} gemm_case;

static void check_case(kiln_type type, const gemm_case *g, filling fill) {
  shape s = shrunk_product(g->m, g->n, g->k);
  describe_case("%s %dx%dx%d on %s with split-K %d", type_name(type), (int)s.m, (int)s.n, (int)s.k, forced_name(),
                g->split_k);
  value alpha = rounded(type, g->alpha), beta = rounded(type, g->beta);
  operands o = {
      make_matrix(INPUT, type, s.m, s.k, g->a, fill), make_matrix(INPUT, type, s.k, s.n, g->b, fill),
      make_matrix(OUTPUT, g->wide_output ? type_arithmetic(type) : type, s.m, s.n, g->c, beta == 0 ? ALL_NAN : fill)};
  forced_choice.split_k = g->split_k;
  assert_succeeds(kiln_gemm(kiln_complex(creal(alpha), cimag(alpha)), o.a.view, o.b.view,
                            kiln_complex(creal(beta), cimag(beta)), o.c.view, ON_QUEUE));
  forced_choice.split_k = 0;
  expect_product(alpha, &o.a, &o.b, beta, &o.c, fill == SMALL_INTEGERS);
  assert_sample(&o.c);
  free_operands(&o);
}

/* Each direction of A and B with aligned operands, and again with odd ones. */
static const gemm_case arrangements[] = {
    {.a = {.row_major = false}, .b = {.row_major = false}, .c = {.row_major = false}},
    {.a = {.row_major = true, .offset = 1, .padding = 3},
     .b = {.conjugate = true, .padding = 1},
     .c = {.offset = 3, .padding = 1}},
    {.a = {.row_major = true, .conjugate = true}, .b = {.padding = 8}, .c = {.row_major = true}, .wide_output = true},
    {.a = {.step = -1}, .b = {.row_major = true, .step = 2}, .c = {.step = -2}},
    {.a = {.offset = 8}, .b = {.row_major = true}, .c = {.row_major = true, .padding = 8}},
    {.a = {.offset = 5}, .b = {.offset = 2, .padding = 1}, .c = {.row_major = true, .offset = 1}, .wide_output = true},
    {.a = {.row_major = true}, .b = {.row_major = true, .conjugate = true}, .c = {.padding = 16}},
    {.a = {.row_major = true, .padding = 1}, .b = {.row_major = true, .offset = 7}, .c = {.padding = 2}},
};

/* Each arrangement is a program of its own on the tile engine, and a CPU takes seconds to compile one. So when a CPU
 * stands in for a GPU, the arrangements are dealt out among the variants and types. */
static bool is_dealt(size_t arrangement, kiln_type type) {
  bool stands_in = forced_choice.engine == &tile_engine && device_is_cpu();
  return !stands_in || arrangement == (size_t)(forced_choice.variant + 3 * type) % COUNT_OF(arrangements);
}

static void run_arrangements(kiln_type type, const void *data) {
  (void)data;
  static const int aligned_shapes[][3] = {{8, 8, 8}, {256, 256, 64}, {136, 264, 200}, {264, 40, 72}};
  static const int odd_shapes[][3] = {{2, 3, 1}, {127, 129, 63}, {257, 65, 129}, {17, 33, 31}};
  for (size_t i = 0; i < COUNT_OF(arrangements); i++) {
    if (!is_dealt(i, type))
      continue;
    FOR_CASES (s, COUNT_OF(odd_shapes)) {
      const int *sizes = i % 2 ? odd_shapes[s] : aligned_shapes[s];
      gemm_case g = arrangements[i];
      g.m = sizes[0];
      g.n = sizes[1];
      g.k = sizes[2];
      g.alpha = s == 3 ? 1 : 2 - I;
      g.beta = s == 1 ? 0 : -1 + 2 * I;
      g.split_k = 1;
      check_case(type, &g, s == 3 ? FULL_MANTISSA : SMALL_INTEGERS);
    }
  }
}

static void every_variant_in_every_arrangement(void **state) {
  (void)state;
  for (size_t t = 0; t < COUNT_OF(floating_types); t++)
    for_each_engine(floating_types[t], EVERY_VARIANT, run_arrangements, NULL);
}

static void run_batches_and_split_k(kiln_type type, const void *data) {
  (void)data;
  static const gemm_case cases[] = {
      {40,
       72,
       520,
       {.inner = 3, .outer = 2},
       {.inner = 3, .outer = 2, .broadcast = true},
       {.inner = 3, .outer = 2},
       2,
       1,
       1,
       true},
      {40,
       72,
       520,
       {.inner = 2, .outer = 3},
       {.inner = 2, .outer = 3},
       {.inner = 2, .outer = 3, .padding = 1},
       -1,
       2,
       3,
       false},
      {24, 16, 9000, {0}, {0}, {0}, 1, 0, 40, false},
      /* More tiles than one band of them, and than a large GPU has compute units. */
      {2312, 2200, 8, {0}, {0}, {0}, 1, 0, 1, true},
  };
  for (size_t i = 0; i < COUNT_OF(cases) - (type != KILN_F32 && device_is_cpu()); i++)
    check_case(type, &cases[i], SMALL_INTEGERS);
}

static void batches_and_split_k(void **state) {
  (void)state;
  static const kiln_type types[] = {KILN_F32, KILN_F16, KILN_C64, KILN_C32, KILN_F64, KILN_BF16};
  for (size_t t = 0; t < (device_is_cpu() ? 3 : COUNT_OF(types)); t++)
    for_each_engine(types[t], FIRST_VARIANT, run_batches_and_split_k, NULL);
}

/* A tail of all the tiles, and one that follows whole rounds. */
static void run_tails(kiln_type type, const void *data) {
  (void)data;
  gemm_case few = {136, 264, 904, {.inner = 2}, {.inner = 2}, {.inner = 2}, .alpha = -1, .beta = 2, .split_k = 5};
  gemm_case many = {.m = 2312, .n = 2200, .k = 264, .alpha = 1, .split_k = 2};
  forced_choice.in_tail = true;
  check_case(type, &few, SMALL_INTEGERS);
  check_case(type, &many, SMALL_INTEGERS);
  if (forced_choice.variant == 0)
    assert_int_equal(launches_of("_reduce"), 0);
}

static void the_parts_of_a_tail_are_joined(void **state) {
  (void)state;
  needs_some_engine(here.device.features & FEATURE_WGMMA);
  for (size_t t = 0; t < COUNT_OF(floating_types); t++)
    for_each_engine(floating_types[t], EVERY_VARIANT | ONLY_CUTTING_TAILS, run_tails, NULL);
}

/* Operands whose lines are aligned, but end within a chunk of 16 bytes. */
static void run_ragged_lines(kiln_type type, const void *data) {
  (void)data;
  for (int k_major = 0; k_major < 2; k_major++) {
    placement a = {.row_major = k_major, .padding = 3}, b = {.row_major = !k_major, .padding = 3};
    check_case(type, &(gemm_case){133, 261, 77, a, b, {.padding = 3}, .alpha = 1, .split_k = 1}, SMALL_INTEGERS);
  }
}

static void aligned_lines_of_odd_length(void **state) {
  (void)state;
  for (size_t t = 0; t < COUNT_OF(floating_types); t++)
    for_each_engine(floating_types[t], floating_types[t] == KILN_F32 ? FIRST_VARIANT : ONLY_PACKING, run_ragged_lines,
                    NULL);
}

/* Every size at which a tile, a step or a path can change, with its neighbours, on each axis in turn. */
static void sizes_around_thresholds(void **state) {
  (void)state;
  enum { POWERS = 11 };
  FOR_CASES (exponent, POWERS)
    for (int power = 1 << exponent, size = power > 2 ? power - 1 : power; size <= power + 1; size++)
      for (int axis = 0; axis < 4 - (size > 300); axis++) {
        gemm_case g = {.m = 37, .n = 70, .k = 45, .alpha = 2, .beta = -1};
        g.m = axis % 3 == 0 ? size : g.m;
        g.n = axis % 2 == 1 ? size : g.n;
        g.k = axis >= 2 ? size : g.k;
        check_case(KILN_F32, &g, SMALL_INTEGERS);
      }
}

static void one_row_or_column(void **state) {
  (void)state;
  static const gemm_case cases[] = {
      {300,
       1,
       70,
       {.conjugate = true, .inner = 2},
       {.padding = 2, .inner = 2},
       {.step = 2, .inner = 2},
       2,
       I,
       0,
       false},
      {1, 300, 70, {.padding = 1}, {.row_major = true, .conjugate = true}, {.padding = 3}, I, 0, 0, false},
      {1, 1, 5000, {0}, {0}, {0}, 1, 1, 0, false},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    check_case(KILN_C32, &cases[i], SMALL_INTEGERS);
}

static void a_gpu_with_nothing_optional(void **state) {
  (void)state;
  use_fixture(as_bare_gpu);
  check_case(KILN_F32, &(gemm_case){.m = 150, .n = 131, .k = 3001, .alpha = 1, .beta = 2}, SMALL_INTEGERS);
  if (device_has(KILN_C64))
    check_case(KILN_C64, &(gemm_case){.m = 50, .n = 31, .k = 20, .alpha = I, .beta = 2}, SMALL_INTEGERS);
}

static void with_little_scratch(device *d) {
  as_gpu(d);
  d->scratch_limit = 7 << 20;
}

static void run_panels(kiln_type type, const void *data) {
  (void)data;
  placement batch = {.inner = 7, .outer = 6}, odd_batch = {.inner = 7, .outer = 6, .offset = 1};
  use_fixture(with_little_scratch);
  check_case(type, &(gemm_case){1100, 901, 1301, {.offset = 1}, {.offset = 1}, .alpha = 2, .beta = -1}, SMALL_INTEGERS);
  check_case(type, &(gemm_case){130, 150, 301, batch, odd_batch, batch, .alpha = 1, .beta = 1}, SMALL_INTEGERS);
}

static void products_larger_than_the_scratch(void **state) {
  (void)state;
  for (size_t t = 0; t < COUNT_OF(floating_types); t++)
    for_each_engine(floating_types[t], ONLY_PACKING, run_panels, NULL);
  use_fixture(with_little_scratch);
  check_case(KILN_F32, &(gemm_case){.m = 700, .n = 700, .k = 40, .alpha = 1, .split_k = 9}, SMALL_INTEGERS);
}

/* Every group then gets a launch of its own. No card with wgmma drives a display. */
static void as_crawling_display_gpu(device *d) {
  d->features &= ~(unsigned)FEATURE_WGMMA;
  d->arch.may_drive_display = true;
  d->arch.gigabytes_per_second = 1e-7F;
}

static void tensor_core_launches_run_in_parts(void **state) {
  (void)state;
  needs_some_engine(here.device.nvidia_sm >= 80 && here.device.features & FEATURE_MMA);
  use_fixture(as_crawling_display_gpu);
  const struct {
    const gemm_engine *engine;
    kiln_type type;
    const char *kernel;
  } cases[] = {{&mma_engine, KILN_F16, "hgemm_mma"},
               {&mma_engine, KILN_BF16, "bgemm_mma"},
               {&gather_engine, KILN_F16, "hgemm_gather"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    forced_choice = (engine_choice){cases[i].engine, .variant = (int)i % 2};
    forget_launches();
    check_case(cases[i].type, &(gemm_case){.m = 300, .n = 280, .k = 72, .alpha = 1, .beta = 1, .split_k = 1},
               SMALL_INTEGERS);
    forced_choice = (engine_choice){0};
    assert_true(launches_of(cases[i].kernel) > 1);
  }
}

/* The tensor-core kernels do not compile without NVIDIA_SM, so each of those engines fails in turn. */
static void with_false_tensor_cores(device *d) {
  as_gpu(d);
  d->nvidia_sm = 0;
  d->features |= FEATURE_WGMMA | FEATURE_MMA | FEATURE_SPLIT;
}

static void an_engine_that_fails_gives_way(void **state) {
  (void)state;
  use_fixture(with_false_tensor_cores);
  allow_fallbacks();
  const gemm_case g = {.m = 136, .n = 264, .k = 200, .alpha = 1, .beta = 1, .split_k = 1};
  const struct {
    const gemm_engine *engine;
    kiln_type type;
  } failing[] = {
      {&wgmma_engine, KILN_F16}, {&mma_engine, KILN_F16}, {&gather_engine, KILN_BF16}, {&wgmma_engine, KILN_F32}};
  for (size_t i = 0; i < COUNT_OF(failing); i++) {
    forced_choice = (engine_choice){failing[i].engine, .variant = 0};
    forget_launches();
    uint64_t builds = kiln_get_statistics().builds;
    check_case(failing[i].type, &g, SMALL_INTEGERS);
    assert_true(kiln_get_statistics().builds > builds);
    assert_true(fallbacks_met() > 0);
    builds = kiln_get_statistics().builds;
    check_case(failing[i].type, &g, SMALL_INTEGERS);
    assert_int_equal(kiln_get_statistics().builds, builds);
  }
  forced_choice = (engine_choice){0};
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      shared_test(every_variant_in_every_arrangement),     shared_test(batches_and_split_k),
      shared_test(the_parts_of_a_tail_are_joined),         shared_test(aligned_lines_of_odd_length),
      cmocka_unit_test(sizes_around_thresholds),           cmocka_unit_test(one_row_or_column),
      cmocka_unit_test(a_gpu_with_nothing_optional),       shared_test(products_larger_than_the_scratch),
      cmocka_unit_test(tensor_core_launches_run_in_parts), cmocka_unit_test(an_engine_that_fails_gives_way),
  };
  return RUN_TESTS(tests, argc, argv);
}
