#include "gemm/multiply.h"

kiln_status kiln_gemmt(kiln_scalar alpha, kiln_matrix a, kiln_matrix b, kiln_scalar beta, kiln_matrix c,
                       cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "gemmt", a.type, queue, wait_count, wait_list, done);
  gemm_problem p = {.alpha = alpha, .beta = beta, .a = a, .b = b, .c = c};
  check_gemm_operands(&r, &p, WANT_TRIANGLE);
  while (routine_attempt(&r))
    multiply(&r, &p);
  return routine_end(&r);
}
