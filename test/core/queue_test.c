/* Events, timing, out-of-order queues, and the scratch that queues share. */
#include "runtime/scratch.h"
#include "support/queues.h"
#include "support/vectors.h"
#include "support/workload.h"
#include <math.h>
#include <string.h>

/* A long DOT then takes two launches, on any device. */
static void without_fence(device *d) { d->fence = FENCE_NONE; }

static void check_held_calls(cl_command_queue queue) {
  for (workload_kind kind = 0; kind < WORKLOADS; kind++) {
    workload w = make_workload(kind, queue);
    cl_event gate = clCreateUserEvent(here.context, NULL), done;
    assert_succeeds(run_workload(&w, 1, &gate, &done));
    clFlush(queue);
    assert_true(status_of(done) > CL_RUNNING);
    open_gate(gate);
    /* Another queue reads the output, so that nothing but the event orders it after the work. */
    w.queue = here.queue;
    if (!workload_is_right(&w, done))
      fail_msg("%s is wrong", workload_name(kind));
    clReleaseEvent(done);
    free_workload(&w);
  }
  clReleaseCommandQueue(queue);
}

static void a_held_call_returns_and_its_event_covers_the_work(void **state) {
  (void)state;
  use_fixture(without_fence);
  check_held_calls(make_queue(0));
}

static void out_of_order_queues_keep_each_call_in_order(void **state) {
  (void)state;
  use_fixture(without_fence);
  check_held_calls(make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
}

static void a_call_without_work_still_follows_its_wait_list(void **state) {
  (void)state;
  cl_event gate = clCreateUserEvent(here.context, NULL), done;
  assert_succeeds(kiln_scal(kiln_real(2), kiln_contiguous(NULL, KILN_F32, 0), here.queue, 1, &gate, &done));
  assert_true(status_of(done) > CL_RUNNING);
  open_gate(gate);
  assert_int_equal(clWaitForEvents(1, &done), CL_SUCCESS);
  clReleaseEvent(done);
}

/* Two held calls whose lists would lie in the same scratch. Returns the scratch in use meanwhile. */
static uint64_t check_held_lists(cl_command_queue_properties properties) {
  kiln_trim_scratch();
  cl_command_queue queue = make_queue(properties);
  sample x = VALUES(KILN_F32, 1, 10), y = VALUES(KILN_F32, 0, 0, 0);
  cl_event events[3] = {clCreateUserEvent(here.context, NULL)};
  for (int i = 0; i < 2; i++) {
    kiln_axpy_item items[] = {{0, i, {2 + i}}, {1, 2, {5 + i}}};
    assert_succeeds(kiln_axpy_batch(2, items, kiln_slice(vector_of(&x), 0, 1), kiln_slice(vector_of(&y), 0, 1), queue,
                                    1, &events[i], &events[i + 1]));
    memset(items, 0xff, sizeof items);
  }
  uint64_t held = kiln_get_statistics().scratch_bytes;
  open_gate(events[0]);
  assert_int_equal(clWaitForEvents(2, events + 1), CL_SUCCESS);
  ASSERT_VALUES(&y, 2, 3, 110);
  clReleaseEvent(events[1]);
  clReleaseEvent(events[2]);
  clReleaseCommandQueue(queue);
  free_sample(&x);
  return held;
}

static void a_gpu_gets_a_held_list_through_scratch_if_it_has_any(void **state) {
  (void)state;
  use_fixture(as_bare_gpu);
  assert_int_equal(check_held_lists(0), 0);
  use_fixture(as_gpu);
  assert_true(check_held_lists(0) > 0);
  assert_true(check_held_lists(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) > 0);
}

/* Holds a call that needs scratch on each queue, and returns the scratch in use while all are held. */
static uint64_t scratch_while_held(const cl_command_queue queues[2]) {
  kiln_trim_scratch();
  assert_int_equal(kiln_get_statistics().scratch_bytes, 0);
  cl_event gate = clCreateUserEvent(here.context, NULL), done[2];
  workload w[2];
  for (int i = 0; i < 2; i++) {
    w[i] = make_workload(LONG_DOT, queues[i]);
    assert_succeeds(run_workload(&w[i], 1, &gate, &done[i]));
  }
  kiln_trim_scratch();
  uint64_t held = kiln_get_statistics().scratch_bytes;
  open_gate(gate);
  for (int i = 0; i < 2; i++) {
    assert_true(workload_is_right(&w[i], done[i]));
    clReleaseEvent(done[i]);
    free_workload(&w[i]);
  }
  return held;
}

static void work_that_can_overlap_never_shares_scratch(void **state) {
  (void)state;
  use_fixture(without_fence);
  cl_command_queue other = make_queue(0), unordered = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  uint64_t one_block = scratch_while_held((cl_command_queue[]){here.queue, here.queue});
  assert_true(one_block > 0);
  assert_int_equal(scratch_while_held((cl_command_queue[]){here.queue, other}), 2 * one_block);
  assert_int_equal(scratch_while_held((cl_command_queue[]){unordered, unordered}), 2 * one_block);
  clReleaseCommandQueue(other);
  clReleaseCommandQueue(unordered);
}

/* After a few calls a queue keeps its block without events. */
static void a_block_stays_with_its_queue_while_work_is_held(void **state) {
  (void)state;
  kiln_trim_scratch();
  cl_command_queue other = make_queue(0);
  workload own = make_workload(LONG_DOT, here.queue);
  for (int i = 0; i < 2; i++) {
    assert_succeeds(run_workload(&own, 0, NULL, NULL));
    clFinish(here.queue);
  }
  uint64_t one_block = kiln_get_statistics().scratch_bytes;
  cl_event gate = clCreateUserEvent(here.context, NULL);
  assert_succeeds(run_workload(&own, 1, &gate, NULL));
  workload guest = make_workload(LONG_DOT, other);
  assert_succeeds(run_workload(&guest, 0, NULL, NULL));
  assert_int_equal(kiln_get_statistics().scratch_bytes, 2 * one_block);
  open_gate(gate);
  assert_true(workload_is_right(&own, NULL) && workload_is_right(&guest, NULL));
  free_workload(&own);
  free_workload(&guest);
  clReleaseCommandQueue(other);
}

static cl_mem block_for(int64_t bytes) {
  scratch_block *block =
      scratch_borrow(&(queue_facts){here.context, here.id, here.queue, true}, &here.device, bytes, false);
  assert_non_null(block);
  cl_mem buffer = block->buffer;
  scratch_return(block, NULL);
  clFinish(here.queue);
  return buffer;
}

/* Only a small block does without events, so a large one neither serves in its place nor displaces it. */
static void small_and_large_needs_keep_their_own_blocks(void **state) {
  (void)state;
  enum { SMALL = 1 << 20, LARGE = 32 << 20 };
  if (here.device.scratch_limit < SMALL + LARGE) {
    print_message("The scratch limit is too small.\n");
    skip();
  }
  kiln_trim_scratch();
  cl_mem large = block_for(LARGE), small = block_for(SMALL);
  assert_ptr_not_equal(small, large);
  assert_ptr_equal(block_for(LARGE), large);
  assert_ptr_equal(block_for(SMALL), small);
  assert_int_equal(kiln_get_statistics().scratch_bytes, SMALL + LARGE);
  kiln_trim_scratch(); /* since nobody has zeroed their counters */
}

enum { SMALL_LIMIT = 3 << 20 };
static void with_little_scratch(device *d) { d->scratch_limit = SMALL_LIMIT; }

static void calls_go_on_when_held_work_has_all_the_scratch(void **state) {
  (void)state;
  enum { CALLS = 6 };
  kiln_trim_scratch();
  use_fixture(with_little_scratch);
  allow_fallbacks();
  cl_event gate = clCreateUserEvent(here.context, NULL);
  workload w[CALLS];
  for (int i = 0; i < CALLS; i++) {
    w[i] = make_workload(LONG_DOT, make_queue(0));
    assert_succeeds(run_workload(&w[i], 1, &gate, NULL));
  }
  assert_int_equal(kiln_get_statistics().scratch_bytes, SMALL_LIMIT);
  open_gate(gate);
  for (int i = 0; i < CALLS; i++) {
    assert_true(workload_is_right(&w[i], NULL));
    free_workload(&w[i]);
    clReleaseCommandQueue(w[i].queue);
  }
}

static void with_one_block(device *d) { d->scratch_limit = 1 << 20; }

static void another_context_gives_up_an_idle_block(void **state) {
  (void)state;
  kiln_trim_scratch();
  for (int i = 0; i < 3; i++)
    assert_true(workload_passes(LONG_DOT, here.queue, 1));
  cl_context first = here.context;
  use_fixture(with_one_block);
  assert_true(workload_passes(LONG_DOT, here.queue, 1));
  kiln_release_context(first);
  assert_int_equal(kiln_get_statistics().scratch_bytes, 1 << 20);
}

/* A CPU takes a shallower product, which spares it minutes of arithmetic. */
static void many_deep_products_without_a_wait_share_their_scratch(void **state) {
  (void)state;
  enum { M = 512, N = 8, CALLS = 200 };
  const int64_t depth = here.device.is_cpu ? 10000 : 500000;
  kiln_trim_scratch();
  cl_command_queue queue = make_queue(0);
  cl_mem inputs = clCreateBuffer(here.context, 0, sizeof(float) * M * (size_t)depth, NULL, NULL);
  cl_mem output = clCreateBuffer(here.context, 0, sizeof(float) * M * N, NULL, NULL);
  clEnqueueFillBuffer(queue, inputs, &(float){1}, sizeof(float), 0, sizeof(float) * M * (size_t)depth, 0, NULL, NULL);
  cl_event gate = clCreateUserEvent(here.context, NULL);
  uint64_t after_one = 0;
  for (int i = 0; i < CALLS; i++) {
    assert_succeeds(kiln_gemm(kiln_real(1), kiln_transpose(kiln_col_major(inputs, KILN_F32, depth, M, depth)),
                              kiln_col_major(inputs, KILN_F32, depth, N, depth), kiln_real(0),
                              kiln_col_major(output, KILN_F32, M, N, M), queue, 1, &gate, NULL));
    after_one = i ? after_one : kiln_get_statistics().scratch_bytes;
    assert_int_equal(kiln_get_statistics().scratch_bytes, after_one);
  }
  assert_true(after_one <= (uint64_t)here.device.scratch_limit);
  open_gate(gate);
  float last;
  clEnqueueReadBuffer(queue, output, CL_TRUE, sizeof(float) * (M * N - 1), sizeof last, &last, 0, NULL, NULL);
  assert_true(last == (float)depth);
  clReleaseMemObject(inputs);
  clReleaseMemObject(output);
  clReleaseCommandQueue(queue);
}

static cl_ulong clock_of(cl_event event, cl_profiling_info moment) {
  cl_ulong nanoseconds = 0;
  assert_int_equal(clGetEventProfilingInfo(event, moment, sizeof nanoseconds, &nanoseconds, NULL), CL_SUCCESS);
  return nanoseconds;
}

static void timing_covers_every_kernel_by_name(void **state) {
  (void)state;
  use_fixture(without_fence);
  cl_command_queue queue = make_queue(CL_QUEUE_PROFILING_ENABLE);
  workload axpy = make_workload(AXPY, queue), dot = make_workload(LONG_DOT, queue);
  cl_event first, last;
  kiln_start_timing();
  assert_succeeds(run_workload(&axpy, 0, NULL, &first));
  assert_succeeds(run_workload(&dot, 0, NULL, NULL));
  assert_succeeds(run_workload(&dot, 0, NULL, &last));
  double seconds;
  kiln_kernel_time kernels[3];
  size_t count;
  assert_succeeds(kiln_stop_timing(&seconds, COUNT_OF(kernels), kernels, &count));
  cl_ulong start = clock_of(first, CL_PROFILING_COMMAND_START);
  assert_int_equal(llround(seconds * 1e9), clock_of(last, CL_PROFILING_COMMAND_END) - start);
  assert_int_equal(count, 2);
  assert_true(kernels[0].seconds >= kernels[1].seconds);
  int of_axpy = strcmp(kernels[0].name, "saxpy") != 0;
  assert_string_equal(kernels[of_axpy].name, "saxpy");
  assert_int_equal(llround(kernels[of_axpy].seconds * 1e9), clock_of(first, CL_PROFILING_COMMAND_END) - start);
  assert_int_equal(kernels[!of_axpy].launches, launches_of("sdot"));
  assert_true(launches_of("sdot") >= 4);
  clReleaseEvent(first);
  clReleaseEvent(last);
  free_workload(&axpy);
  free_workload(&dot);
  clReleaseCommandQueue(queue);
}

static void timing_names_what_it_lacks(void **state) {
  (void)state;
  use_fixture(without_fence);
  assert_refused(kiln_stop_timing(NULL, 0, NULL, NULL), KILN_INVALID_VALUE, KILN_OPERAND_NONE, "kiln_start_timing");
  kiln_start_timing();
  assert_true(workload_passes(AXPY, here.queue, 1));
  assert_refused(kiln_stop_timing(NULL, 1, NULL, NULL), KILN_INVALID_VALUE, KILN_OPERAND_NONE, "kernels is null");
  if (!device_is_simulator()) /* Oclgrind profiles every queue */
    assert_refused(kiln_stop_timing(NULL, 0, NULL, NULL), KILN_INVALID_HANDLE, KILN_OPERAND_NONE,
                   "CL_QUEUE_PROFILING_ENABLE");
  double seconds = 1;
  kiln_start_timing();
  assert_succeeds(kiln_stop_timing(&seconds, 0, NULL, NULL));
  assert_true(seconds == 0);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_held_call_returns_and_its_event_covers_the_work),
      cmocka_unit_test(out_of_order_queues_keep_each_call_in_order),
      cmocka_unit_test(a_call_without_work_still_follows_its_wait_list),
      cmocka_unit_test(a_gpu_gets_a_held_list_through_scratch_if_it_has_any),
      cmocka_unit_test(work_that_can_overlap_never_shares_scratch),
      cmocka_unit_test(a_block_stays_with_its_queue_while_work_is_held),
      cmocka_unit_test(small_and_large_needs_keep_their_own_blocks),
      cmocka_unit_test(calls_go_on_when_held_work_has_all_the_scratch),
      cmocka_unit_test(another_context_gives_up_an_idle_block),
      cmocka_unit_test(timing_covers_every_kernel_by_name),
      cmocka_unit_test(timing_names_what_it_lacks),
      cmocka_unit_test(many_deep_products_without_a_wait_share_their_scratch),
  };
  return RUN_TESTS(tests, argc, argv);
}
