#include "reduce.h"

static void sum_in_f64(reduction *task) {
  task->options[0].name = "SUMS_IN_F64";
  task->options[0].value = 1;
}

/* The order of a sum is free, so vectors that both run backwards are read forwards, with vector accesses. */
static kiln_status dot_end(routine *r, reduction *task, kiln_type result_type) {
  check_reduction(r, task, result_type);
  routine_reads_vector(r, KILN_OPERAND_Y, &task->y, r->type, task->x.length);
  routine_reads_scalar(r, KILN_OPERAND_ALPHA, &task->alpha);
  if (task->x.stride < 0 && task->y.stride < 0) {
    task->x = kiln_reverse(task->x);
    task->y = kiln_reverse(task->y);
  }
  return reduce_end(r, task);
}

static kiln_status dot(const char *name, kiln_vector x, kiln_vector y, kiln_vector result, cl_command_queue queue,
                       cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, name, x.type, queue, wait_count, wait_list, done);
  reduction task = {dot_source, .x = x, .y = y, .result = result};
  if (x.type == KILN_F32 && result.type == KILN_F64)
    sum_in_f64(&task);
  return dot_end(&r, &task, either_type(x.type, x.type == KILN_F32 ? KILN_F64 : type_arithmetic(x.type)));
}

kiln_status kiln_dot(kiln_vector x, kiln_vector y, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                     const cl_event *wait_list, cl_event *done) {
  return dot("dot", x, y, result, queue, wait_count, wait_list, done);
}

kiln_status kiln_dotu(kiln_vector x, kiln_vector y, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done) {
  return dot("dotu", x, y, result, queue, wait_count, wait_list, done);
}

kiln_status kiln_dotc(kiln_vector x, kiln_vector y, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done) {
  return dot("dotc", kiln_vector_conjugate(x), y, result, queue, wait_count, wait_list, done);
}

kiln_status kiln_sdsdot(kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_vector result, cl_command_queue queue,
                        cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "sdsdot", KILN_F32, queue, wait_count, wait_list, done);
  if (routine_ok(&r) && !r.device->has_f64)
    routine_fail(&r, KILN_TYPE_UNSUPPORTED, KILN_OPERAND_RESULT, "is summed in F64, and %s has no double precision",
                 r.device->name);
  reduction task = {dot_source, .alpha = alpha, .x = x, .y = y, .result = result};
  sum_in_f64(&task);
  return dot_end(&r, &task, KILN_F32);
}
