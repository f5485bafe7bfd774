/* The searches for the index of an extreme. */
#include "reduce.h"
#include <inttypes.h>

typedef enum { BY_REAL_PART, BY_MAGNITUDE } search_key;
typedef enum { SMALLEST = -1, LARGEST = 1 } search_goal;

static kiln_status search(const char *name, search_goal goal, search_key key, kiln_vector x, kiln_vector result,
                          cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, name, x.type, queue, wait_count, wait_list, done);
  reduction task = {search_source, {{"SIGN", goal}, {"BY_MAGNITUDE", key == BY_MAGNITUDE}}, .x = x, .result = result};
  check_reduction(&r, &task, index_type(result.type));
  if (result.type == KILN_I32 && x.length > INT64_C(1) << 31)
    routine_fail(&r, KILN_SIZE_OVERFLOW, KILN_OPERAND_RESULT, "is I32, which cannot index %" PRId64 " elements",
                 x.length);
  return reduce_end(&r, &task);
}

kiln_status kiln_iamax(kiln_vector x, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                       const cl_event *wait_list, cl_event *done) {
  return search("iamax", LARGEST, BY_MAGNITUDE, x, result, queue, wait_count, wait_list, done);
}

kiln_status kiln_iamin(kiln_vector x, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                       const cl_event *wait_list, cl_event *done) {
  return search("iamin", SMALLEST, BY_MAGNITUDE, x, result, queue, wait_count, wait_list, done);
}

kiln_status kiln_imax(kiln_vector x, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done) {
  return search("imax", LARGEST, BY_REAL_PART, x, result, queue, wait_count, wait_list, done);
}

kiln_status kiln_imin(kiln_vector x, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done) {
  return search("imin", SMALLEST, BY_REAL_PART, x, result, queue, wait_count, wait_list, done);
}
