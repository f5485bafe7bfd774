#include "map.h"

kiln_status kiln_had(kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_scalar beta, kiln_vector z,
                     cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  map_begin(&r, "had", x.type, queue, wait_count, wait_list, done);
  map m = {.alpha = alpha, .beta = beta, .x = x, .w = y, .y = z};
  routine_writes_vector(&r, KILN_OPERAND_Z, &m.y, type_or_wider(x.type, z.type), z.length);
  routine_reads_vector(&r, KILN_OPERAND_X, &m.x, x.type, z.length);
  routine_reads_vector(&r, KILN_OPERAND_Y, &m.w, x.type, z.length);
  routine_reads_scalar(&r, KILN_OPERAND_ALPHA, &m.alpha);
  routine_reads_scalar(&r, KILN_OPERAND_BETA, &m.beta);
  return map_end(&r, had_source, &m);
}
