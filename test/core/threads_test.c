/* Calls from many threads at once, from cold. This is also the test to run under ThreadSanitizer. */
#include "support/fixture.h"
#include "support/workload.h"
#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_THREADS = 32, QUEUES = 8, ROUNDS = 3 };

static cl_command_queue queues[QUEUES];
static atomic_int failures, not_yet_started;

static void start_together(void) {
  for (not_yet_started--; not_yet_started > 0;)
    os_sleep(1e-4);
}

static void run_together(int count, void (*work)(void *)) {
  os_thread threads[MOST_THREADS];
  int numbers[MOST_THREADS];
  failures = 0;
  not_yet_started = count;
  for (int i = 0; i < count; i++) {
    numbers[i] = i;
    threads[i] = (os_thread){.run = work, .argument = &numbers[i]};
    assert_true(os_start_thread(&threads[i]));
  }
  for (int i = 0; i < count; i++)
    os_join_thread(&threads[i]);
  assert_int_equal(failures, 0);
}

static void call_axpy(void *number) {
  (void)number;
  start_together();
  failures += !workload_passes(AXPY, here.queue, 1);
}

static void first_calls_together_make_one_build(void **state) {
  (void)state;
  kiln_release_all();
  kiln_statistics before = kiln_get_statistics();
  run_together(16, call_axpy);
  assert_int_equal(kiln_get_statistics().builds - before.builds, 1);
  assert_int_equal(kiln_get_statistics().memory_hits - before.memory_hits, 15);
}

static void make_queues(void) {
  cl_device_id ids[2];
  cl_context shared = make_context_of_two(here.id, ids);
  for (cl_uint i = 0; i < QUEUES - 1; i++) {
    queues[i] = i < 2 ? clCreateCommandQueue(shared, ids[i % 2], CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL) : NULL;
    queues[i] = queues[i] ? queues[i] : clCreateCommandQueue(shared, ids[i % 2], 0, NULL);
  }
  queues[QUEUES - 1] = make_lone_queue(here.id);
}

static void call_anything(void *number) {
  int n = *(int *)number;
  cl_command_queue queue = queues[n % QUEUES];
  start_together();
  for (int round = 0; round < ROUNDS; round++) {
    failures += !workload_passes((workload_kind)((n / 2 + round) % WORKLOADS), queue, 3);
    failures += kiln_scal(kiln_real(2), kiln_contiguous(NULL, KILN_F32, -n - 1), queue, 0, NULL, NULL) == KILN_SUCCESS;
    kiln_trim_scratch();
    failures += atoi(kiln_last_error() + sizeof "scal: x has a negative size,") != -n - 1;
    if (n == round)
      kiln_release_context(context_of(queue));
    if (n == MOST_THREADS - 1 && round == 0)
      kiln_release_all();
  }
}

static void mixed_calls_survive_clearing(void **state) {
  (void)state;
  make_queues();
  run_together(MOST_THREADS, call_anything);
  for (int i = 1; i < QUEUES - 1; i++)
    clReleaseCommandQueue(queues[i]);
  release_lone_queue(queues[0]);
  release_lone_queue(queues[QUEUES - 1]);
  kiln_release_all();
  assert_int_equal(kiln_get_statistics().scratch_bytes, 0);
}

int main(int argc, char **argv) {
  os_set_variable("POCL_DEVICES", "pthread pthread");
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(first_calls_together_make_one_build),
      cmocka_unit_test(mixed_calls_survive_clearing),
  };
  return RUN_TESTS(tests, argc, argv);
}
