/* Fails each OpenCL call and host allocation of a routine in turn. */
#include "folder.h"
#include "runtime/settings.h"
#include "shim.h"
#include "support/fixture.h"
#include "support/workload.h"

typedef enum { FROM_SOURCE, FROM_DISK, FROM_MEMORY } starting_point;

static void forget_programs(starting_point start) {
  clFinish(here.queue);
  if (start == FROM_SOURCE)
    assert_succeeds(kiln_clear_disk_cache());
  if (start != FROM_MEMORY)
    kiln_release_all();
  kiln_trim_scratch();
}

static void require(bool condition, const char *complaint) {
  if (!condition)
    fail_msg("%s: %s (%s)", current_case(), complaint, kiln_last_error());
}

/* Returns false once the call makes fewer than n calls of its own. */
static bool survives_fault(workload_kind kind, starting_point start, int n, cl_event ready) {
  workload w = make_workload(kind, here.queue);
  cl_event done = NULL;
  fail_call(n);
  kiln_status status = run_workload(&w, 1, &ready, &done);
  clFinish(here.queue);
  const char *function = stop_failing();
  describe_case("%s, when call %d (%s) fails", workload_name(kind), n, function);
  require(function || status == KILN_SUCCESS, "the call fails by itself");
  require((done != NULL) == (status == KILN_SUCCESS), "the event does not go with the status");
  require(kiln_status_reason(status) == KILN_OUTPUT_UNDEFINED || workload_is_right(&w, done), "the output is wrong");
  require(workload_passes(kind, here.queue, 1), "the next call does not work");
  if (done)
    clReleaseEvent(done);
  free_workload(&w);
  forget_programs(start);
  return function != NULL;
}

static void survives_every_fault(workload_kind kind, starting_point start) {
  allow_fallbacks();
  cl_event ready = clCreateUserEvent(here.context, NULL);
  clSetUserEventStatus(ready, CL_COMPLETE);
  forget_programs(FROM_DISK);
  int objects = objects_held(), allocations = allocations_held(), n = 1;
  assert_true(workload_passes(kind, here.queue, 1));
  forget_programs(start);
  while (survives_fault(kind, start, n, ready))
    n++;
  assert_true(n > 15);
  forget_programs(FROM_DISK);
  assert_int_equal(objects_held(), objects);
  assert_int_equal(allocations_held(), allocations);
  clReleaseEvent(ready);
}

static void a_first_call_survives_every_fault(void **state) {
  (void)state;
  survives_every_fault(AXPY, FROM_SOURCE);
}

static void a_call_that_loads_its_program_survives_every_fault(void **state) {
  (void)state;
  survives_every_fault(LONG_DOT, FROM_DISK);
}

static void without_disk(device *d) { d->features &= ~(unsigned)FEATURE_DISK_CACHE; }

static void without_fence(device *d) {
  without_disk(d);
  d->fence = FENCE_NONE;
}

static void warm_calls_survive_every_fault(void **state) {
  (void)state;
  use_fixture(without_disk);
  for (workload_kind kind = 0; kind < WORKLOADS; kind++)
    survives_every_fault(kind, FROM_MEMORY);
}

static void a_call_of_two_launches_survives_every_fault(void **state) {
  (void)state;
  use_fixture(without_fence);
  survives_every_fault(LONG_DOT, FROM_MEMORY);
}

/* OpenCL shows one queue's writes to another only after a wait, even if the work is complete. */
static void scratch_passes_between_queues_through_a_wait(void **state) {
  (void)state;
  use_fixture(without_disk);
  kiln_trim_scratch();
  cl_command_queue other = clCreateCommandQueue(here.context, here.id, 0, NULL);
  workload guest = make_workload(LONG_DOT, other);
  assert_true(workload_passes(LONG_DOT, here.queue, 1));
  uint64_t one_block = kiln_get_statistics().scratch_bytes;
  int waits = waits_made();
  assert_succeeds(run_workload(&guest, 0, NULL, NULL));
  assert_int_equal(waits_made() - waits, 1);
  assert_int_equal(kiln_get_statistics().scratch_bytes, one_block);
  assert_true(workload_is_right(&guest, NULL));
  free_workload(&guest);
  clReleaseCommandQueue(other);
}

int main(int argc, char **argv) {
  use_disk_cache(make_temporary_folder());
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_first_call_survives_every_fault),
      cmocka_unit_test(a_call_that_loads_its_program_survives_every_fault),
      cmocka_unit_test(warm_calls_survive_every_fault),
      cmocka_unit_test(a_call_of_two_launches_survives_every_fault),
      cmocka_unit_test(scratch_passes_between_queues_through_a_wait),
  };
  return RUN_TESTS(tests, argc, argv);
}
