/* Preloaded, this makes Kiln's COPY do nothing and its SCAL crash, for --verify to find. */
#include "kiln.h"
#include <stdlib.h>

// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)
kiln_status kiln_copy(kiln_vector x, kiln_vector y, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done) {
  return KILN_SUCCESS;
}

kiln_status kiln_scal(kiln_scalar alpha, kiln_vector x, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done) {
  _Exit(EXIT_FAILURE);
}
// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
