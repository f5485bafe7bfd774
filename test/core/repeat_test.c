/* A long call that repeats an earlier one is enqueued as it is planned. */
#include "runtime/scratch.h"
#include "runtime/statistics.h"
#include "support/dense.h"
#include "support/vectors.h"

enum { ORDER = 600, SCRATCH_LIMIT = 64 << 20 };

static void with_known_scratch(device *d) { d->scratch_limit = SCRATCH_LIMIT; }

/* Planning a launch looks up its program. */
static uint64_t lookups_at_first_launch;
static bool has_launched;

static void note_first_launch(const char *kernel, const char *options) {
  (void)kernel, (void)options;
  if (!has_launched)
    lookups_at_first_launch = statistics.memory_hits;
  has_launched = true;
}

typedef struct {
  dense x;
  bool began_early;
} solution;

static solution solve(dense original, dense side, placement where) {
  factor_case form = {.type = KILN_F32, .where = where};
  sample a = make_case_matrix(&form, RANDOM, ORDER, ORDER), b = make_case_matrix(&form, RANDOM, ORDER, 1);
  sample pivots = make_case_output(&form, KILN_I32, ORDER), info = make_case_output(&form, KILN_I32, 1);
  set_member(&a, 0, original);
  set_member(&b, 0, side);
  upload_sample(&a);
  upload_sample(&b);
  launch_observer = note_first_launch;
  has_launched = false;
  assert_succeeds(kiln_gesv(a.view, vector_of(&pivots), b.view, vector_of(&info), ON_QUEUE));
  receive(&b);
  solution s = {dense_of(&b, 0), lookups_at_first_launch < statistics.memory_hits};
  assert_small("A x - b", minus(times(original, s.x), side), norm_of(original) * norm_of(s.x), KILN_F32);
  assert_info(&info, 0, 0);
  FREE_SAMPLES(&a, &b, &pivots, &info);
  return s;
}

static void only_the_same_views_repeat_a_call(void **state) {
  (void)state;
  needs_full_size();
  dense a = make_dense(RANDOM, KILN_F32, ORDER, ORDER), b = make_dense(RANDOM, KILN_F32, ORDER, 1);
  solution first = solve(a, b, (placement){0}), second = solve(a, b, (placement){0});
  assert_false(first.began_early);
  assert_true(second.began_early);
  assert_memory_equal(first.x.values, second.x.values, ORDER * sizeof(value));
  assert_false(solve(a, b, (placement){.padding = 4}).began_early);
  forget_dense();
}

static void a_repeat_falls_back_if_its_scratch_is_taken(void **state) {
  (void)state;
  needs_full_size();
  needs_own_class();
  use_fixture(with_known_scratch);
  allow_fallbacks();
  dense a = make_dense(RANDOM, KILN_F32, ORDER, ORDER), b = make_dense(RANDOM, KILN_F32, ORDER, 1);
  solve(a, b, (placement){0});
  assert_int_equal(fallbacks_met(), 0);

  kiln_trim_scratch();
  queue_facts facts = {here.context, here.id, here.queue, true};
  scratch_block *all = scratch_borrow(&facts, &here.device, SCRATCH_LIMIT, false);
  assert_non_null(all);
  assert_false(solve(a, b, (placement){0}).began_early);
  assert_true(fallbacks_met() > 0);
  scratch_discard(all);

  assert_true(solve(a, b, (placement){0}).began_early);
  forget_dense();
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(only_the_same_views_repeat_a_call),
                                     cmocka_unit_test(a_repeat_falls_back_if_its_scratch_is_taken)};
  return RUN_TESTS(tests, argc, argv);
}
