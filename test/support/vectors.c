#include "vectors.h"
#include <inttypes.h>
#include <stdlib.h>

/* Lengths on either side of a register, a GPU's round of loads, the least length with a head, and a CPU's chunk. */
static const vector_case cases[] = {
    {.length = 0},
    {.length = 1},
    {.length = 7},
    {.length = 16},
    {.length = 257},
    {.length = 1000, .first = {.offset = 1}, .second = {.offset = 1}},
    {.length = 2047, .second = {.conjugate = true}},
    {.length = 2048},
    {.length = 2049},
    {.length = 4095, .first = {.offset = 3}, .second = {.offset = 3}},
    {.length = 4096, .first = {.offset = 3, .conjugate = true}, .second = {.offset = 3}},
    {.length = 8193, .first = {.offset = 1}, .second = {.offset = 2}},
    {.length = 70001, .first = {.offset = 5}, .second = {.offset = 13}},
    {.length = 300, .first = {.step = -1}, .second = {.step = -1, .offset = 2}},
    {.length = 300, .second = {.step = -1}},
    {.length = 33000, .first = {.step = -3}, .second = {.step = 2, .conjugate = true}},
    {.length = 3, .first = {.inner = 700}, .second = {.inner = 700}},
    {.length = 5, .first = {.inner = 70, .outer = 19, .padding = 1}, .second = {.inner = 70, .outer = 19}},
    {.length = 130, .first = {.inner = 3, .outer = 13}, .second = {.inner = 3, .outer = 13, .broadcast = true}},
    {.length = 257, .first = {.inner = 40}, .second = {.inner = 40, .padding = 1}},
    {.length = 20011, .first = {.inner = 3}, .second = {.inner = 3, .padding = 2}},
    {.length = 90, .first = {.inner = 300, .row_major = true}, .second = {.inner = 300, .row_major = true}},
    {.length = 1500, .first = {.inner = 21, .row_major = true}, .second = {.inner = 21}},
};

static void run_cases(kiln_type type, const char *form, void (*check)(const vector_case *c)) {
  FOR_CASES (i, COUNT_OF(cases)) {
    vector_case c = cases[i];
    c.type = type;
    c.length = shrunk_length(c.length, max64(c.first.inner, 1) * max64(c.first.outer, 1));
    describe_case("%s, %s, case %zu of length %" PRId64, type_name(type), form, i, c.length);
    check(&c);
  }
}

static void with_other_vectors(device *d) { d->vector_bytes = d->vector_bytes == 64 ? 16 : 64; }

void for_vector_cases(const kiln_type *candidates, size_t count, void (*check)(const vector_case *c)) {
  static size_t turn;
  use_fixture(NULL);
  kiln_type types[COUNT_OF(floating_types)];
  size_t type_count = 0;
  for (size_t t = 0; t < count; t++)
    if (device_has(candidates[t]))
      types[type_count++] = candidates[t];
  bool is_cpu = here.device.is_cpu, takes_all = !is_cpu || getenv("KILN_TEST_ALL_TYPES");
  turn++;
  for (size_t t = 0; t < type_count && (takes_all || t == 0); t++) {
    bool is_resized = is_cpu && turn % 4 == 2;
    use_fixture(is_resized ? with_other_vectors : NULL);
    run_cases(types[(turn + t) % type_count], is_resized ? "with other vectors" : "plain", check);
    if (is_cpu) {
      use_fixture(as_gpu);
      run_cases(types[(turn + t + type_count / 2) % type_count], "as a GPU", check);
    }
  }
  use_fixture(NULL);
}

static tuning random_tuning;

static void with_random_tuning(device *d) {
  as_gpu(d);
  d->profile.count = 1;
  d->profile.tunings[0] = random_tuning;
}

void for_random_tunings(const tunable_family *family, void (*check)(const vector_case *c)) {
  random_tuning.key = (tuning_key){family, KILN_F32, 0};
  for (int trial = 0; trial < 2; trial++) {
    for (int p = 0; p < MAX_PARAMETERS && family->parameters[p].name; p++) {
      const parameter *range = &family->parameters[p];
      random_tuning.values.of[p] = range->least
                                   << random_between(0, __builtin_ctz((unsigned)(range->most / range->least)));
    }
    assert_true(tuning_is_sound(&random_tuning));
    use_fixture(with_random_tuning);
    kiln_release_context(here.context);
    run_cases(KILN_F32, "with a random tuning", check);
  }
}

sample make_case_vector(role use, kiln_type type, int64_t length, placement where, filling fill) {
  if (!where.row_major)
    return make_vector(use, type, length, where, fill);
  sample s = make_matrix(use, type, length, where.inner, (placement){.row_major = true}, fill);
  s.view = kiln_batched(kiln_block(s.view, 0, 0, length, 1), where.inner, 1);
  return s;
}

void free_samples(sample *const *samples, size_t count) {
  for (size_t i = 0; i < count; i++)
    free_sample(samples[i]);
}

void assert_values(sample *s, const value *values) {
  for (int64_t i = 0; i < s->view.rows; i++)
    expect_at(s, 0, i, 0, values[i], 0);
  assert_sample(s);
  free_sample(s);
}
