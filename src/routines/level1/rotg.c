/* The routines that find rotations. */
#include "kernels/level1/modified_givens.h"
#include "walk.h"

kiln_status kiln_rotg(kiln_vector a, kiln_vector b, kiln_vector cosine, kiln_vector sine, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "rotg", a.type, queue, wait_count, wait_list, done);
  routine_writes_vector(&r, KILN_OPERAND_A, &a, a.type, 1);
  if (type_is_complex(a.type))
    routine_reads_vector(&r, KILN_OPERAND_B, &b, a.type, 1);
  else
    routine_writes_vector(&r, KILN_OPERAND_B, &b, a.type, 1);
  routine_writes_vector(&r, KILN_OPERAND_COSINE, &cosine, type_real(a.type), 1);
  routine_writes_vector(&r, KILN_OPERAND_SINE, &sine, a.type, 1);
  routine_overwrites(&r, KILN_OPERAND_COSINE);
  routine_overwrites(&r, KILN_OPERAND_SINE);
  while (routine_attempt(&r)) {
    program p = routine_program(&r, rotg_source, NULL);
    ROUTINE_LAUNCH(&r, &p, grid_of_items(&r, r.batches), vector_arg(&a), vector_arg(&b), vector_arg(&cosine),
                   vector_arg(&sine), long_arg(r.batches));
  }
  return routine_end(&r);
}

kiln_status kiln_rotmg(kiln_vector d1, kiln_vector d2, kiln_vector x, kiln_vector y, kiln_vector parameters,
                       cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "rotmg", d1.type, queue, wait_count, wait_list, done);
  routine_needs_real(&r, KILN_OPERAND_D1);
  routine_writes_vector(&r, KILN_OPERAND_D1, &d1, d1.type, 1);
  routine_writes_vector(&r, KILN_OPERAND_D2, &d2, d1.type, 1);
  routine_writes_vector(&r, KILN_OPERAND_X, &x, d1.type, 1);
  routine_writes_vector(&r, KILN_OPERAND_PARAMETERS, &parameters, d1.type, GIVENS_PARAMETERS);
  routine_overwrites(&r, KILN_OPERAND_PARAMETERS);
  routine_reads_vector(&r, KILN_OPERAND_Y, &y, d1.type, 1);
  while (routine_attempt(&r)) {
    program p = routine_program(&r, rotmg_source, NULL);
    ROUTINE_LAUNCH(&r, &p, grid_of_items(&r, r.batches), vector_arg(&d1), vector_arg(&d2), vector_arg(&x),
                   vector_arg(&y), vector_arg(&parameters), long_arg(r.batches));
  }
  return routine_end(&r);
}
