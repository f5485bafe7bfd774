/* LU and QR of matrices so large that part of each update runs on a side queue. */
#include "runtime/scratch.h"
#include "runtime/settings.h"
#include "support/dense.h"
#include "support/queues.h"
#include "support/vectors.h"

enum { ORDER = 2203 };

typedef struct {
  factor_case form;
  bool by_qr;
  cl_command_queue_properties properties;
} solve_case;

static void with_side_queue(device *d) {
  d->features |= FEATURE_SIDE_QUEUE;
  d->compute_units = (int)max64(d->compute_units, 2);
}

/* A gate holds the call back, and another queue reads the solution, so only the call's own events order its work.
 * Returns the OpenCL objects that the pool of scratch then holds. */
static int check_solve(solve_case c) {
  cl_command_queue queue = make_queue(c.properties);
  factor_case *form = &c.form;
  describe_case("%s in %s", c.by_qr ? "gels" : "gesv", type_name(form->type));
  sample a = make_case_matrix(form, RANDOM, ORDER, ORDER), b = make_case_matrix(form, RANDOM, ORDER, 1);
  sample steps = make_case_output(form, c.by_qr ? form->type : KILN_I32, ORDER);
  sample info = make_case_output(form, KILN_I32, 1);
  dense original = dense_of(&a, 0), side = dense_of(&b, 0);
  assert_int_equal(clFinish(here.queue), CL_SUCCESS);
  kiln_trim_scratch();

  uint64_t fallbacks = kiln_get_statistics().fallbacks;
  cl_event gate = clCreateUserEvent(here.context, NULL), done;
  assert_succeeds(
      (c.by_qr ? kiln_gels : kiln_gesv)(a.view, vector_of(&steps), b.view, vector_of(&info), queue, 1, &gate, &done));
  clFlush(queue);
  assert_true(status_of(done) > CL_RUNNING);
  open_gate(gate);
  assert_int_equal(clWaitForEvents(1, &done), CL_SUCCESS);
  assert_int_equal(kiln_get_statistics().fallbacks, fallbacks);

  receive(&b);
  dense x = dense_of(&b, 0);
  assert_small("A x - b", minus(times(original, x), side), norm_of(original) * norm_of(x), form->type);
  assert_info(&info, 0, 0);
  int objects = scratch_objects(here.context);
  clReleaseEvent(done);
  clReleaseCommandQueue(queue);
  FREE_SAMPLES(&a, &b, &steps, &info);
  forget_dense();
  return objects;
}

static void prepare(void) {
  use_fixture(with_side_queue);
  needs_full_size();
  needs_own_class();
}

/* The pool has two buffers, the caller's queue and the side queue. */
static void solves_with_updates_aside(void **state) {
  (void)state;
  prepare();
  for (int call = 0; call < 2; call++) /* the second is enqueued as it is planned */
    assert_int_equal(check_solve((solve_case){.form = {.type = KILN_F32, .where = {.padding = 1}}}), 4);
  assert_int_equal(check_solve((solve_case){.form = {.type = KILN_F32, .where = {.row_major = true}}, .by_qr = true}),
                   4);
}

static void an_out_of_order_queue_gets_no_side_queue(void **state) {
  (void)state;
  prepare();
  solve_case c = {.form = {.type = KILN_F32, .where = {.padding = 1}},
                  .properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
  assert_in_range(check_solve(c), 0, 2);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(solves_with_updates_aside),
                                     cmocka_unit_test(an_out_of_order_queue_gets_no_side_queue)};
  return RUN_TESTS(tests, argc, argv);
}
