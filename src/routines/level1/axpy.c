#include "routine.h"

kiln_status kiln_axpy(kiln_scalar alpha, kiln_vector x, kiln_vector y, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "axpy", x.type, queue, wait_count, wait_list, done);
  r.elementwise = true;
  routine_writes_vector(&r, KILN_OPERAND_Y, &y, type_or_wider(x.type, y.type), y.length);
  routine_reads_vector(&r, KILN_OPERAND_X, &x, x.type, y.length);
  routine_reads_scalar(&r, KILN_OPERAND_ALPHA, &alpha);
  while (!scalar_equals(&alpha, 0) && routine_attempt(&r)) {
    program p = routine_program(&r, axpy_source, NULL);
    grid size = {divide_up(y.length * r.batches, 64), 64};
    ROUTINE_LAUNCH(&r, &p, size, scalar_arg(&alpha, r.type), vector_arg(&x), vector_arg(&y), long_arg(r.batches));
  }
  return routine_end(&r);
}
