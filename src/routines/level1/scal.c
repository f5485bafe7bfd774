#include "map.h"

kiln_status kiln_scal(kiln_scalar alpha, kiln_vector x, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done) {
  routine r;
  map_begin(&r, "scal", x.type, queue, wait_count, wait_list, done);
  map m = {.alpha = alpha, .y = x};
  routine_writes_vector(&r, KILN_OPERAND_X, &m.y, x.type, x.length);
  routine_reads_scalar(&r, KILN_OPERAND_ALPHA, &m.alpha);
  return scalar_equals(&alpha, 1) ? routine_end(&r) : map_end(&r, scal_source, &m);
}
