/* Calls from many threads at once, from cold. This is also the test to run under ThreadSanitizer. */
#include "support/fixture.h"
#include "support/workload.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_THREADS = 32, QUEUES = 8, ROUNDS = 3 };

static pthread_barrier_t start_line;
static cl_command_queue queues[QUEUES];
static atomic_int failures;

static void run_together(int count, void *(*work)(void *)) {
  pthread_t threads[MOST_THREADS];
  int numbers[MOST_THREADS];
  failures = 0;
  pthread_barrier_init(&start_line, NULL, (unsigned)count);
  for (int i = 0; i < count; i++) {
    numbers[i] = i;
    assert_int_equal(pthread_create(&threads[i], NULL, work, &numbers[i]), 0);
  }
  for (int i = 0; i < count; i++)
    pthread_join(threads[i], NULL);
  pthread_barrier_destroy(&start_line);
  assert_int_equal(failures, 0);
}

static void *call_axpy(void *number) {
  pthread_barrier_wait(&start_line);
  failures += !workload_passes(AXPY, here.queue, 1);
  return number;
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

static void *call_anything(void *number) {
  int n = *(int *)number;
  cl_command_queue queue = queues[n % QUEUES];
  pthread_barrier_wait(&start_line);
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
  return NULL;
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
  setenv("POCL_DEVICES", "pthread pthread", 0);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(first_calls_together_make_one_build),
      cmocka_unit_test(mixed_calls_survive_clearing),
  };
  return RUN_TESTS(tests, argc, argv);
}
