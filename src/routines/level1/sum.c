/* The sums over one vector. */
#include "reduce.h"

static kiln_status sum(const char *name, const char *source, kiln_vector x, kiln_vector result, kiln_type result_type,
                       cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, name, x.type, queue, wait_count, wait_list, done);
  reduction task = {source, .x = x, .result = result};
  check_reduction(&r, &task, type_or_wider(result_type, result.type));
  if (task.x.stride < 0)
    task.x = kiln_reverse(task.x);
  return reduce_end(&r, &task);
}

kiln_status kiln_nrm2(kiln_vector x, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done) {
  return sum("nrm2", nrm2_source, x, result, type_real(x.type), queue, wait_count, wait_list, done);
}

kiln_status kiln_asum(kiln_vector x, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done) {
  return sum("asum", asum_source, x, result, type_real(x.type), queue, wait_count, wait_list, done);
}

kiln_status kiln_sum(kiln_vector x, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                     const cl_event *wait_list, cl_event *done) {
  type_choice result_type = type_is_complex(x.type) ? either_type(x.type, type_real(x.type)) : x.type;
  return sum("sum", sum_source, x, result, result_type, queue, wait_count, wait_list, done);
}
