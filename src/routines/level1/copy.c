#include "map.h"

kiln_status kiln_copy(kiln_vector x, kiln_vector y, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done) {
  routine r;
  map_begin(&r, "copy", x.type, queue, wait_count, wait_list, done);
  map m = {.x = x, .y = y};
  routine_writes_vector(&r, KILN_OPERAND_Y, &m.y, x.type, y.length);
  routine_overwrites(&r, KILN_OPERAND_Y);
  routine_reads_vector(&r, KILN_OPERAND_X, &m.x, x.type, y.length);
  return map_end(&r, copy_source, &m);
}
