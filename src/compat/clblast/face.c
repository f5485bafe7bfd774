#include "face.h"
#include "os/integer.h"
#include <math.h>

static double half_value(cl_half bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
  if (exponent == 31)
    size = fraction ? NAN : INFINITY;
  return bits >> 15 ? -size : size;
}

double complex scalar_at(const void *scalar, size_t size, kiln_type type) {
  switch (size == kiln_type_size(type) ? type : type_real(type)) {
  case KILN_F16: return half_value(*(const cl_half *)scalar);
  case KILN_F32: return *(const float *)scalar;
  case KILN_F64: return *(const double *)scalar;
  case KILN_C32: return *(const float complex *)scalar;
  default: return *(const double complex *)scalar;
  }
}

/* How far an operand's status is from A's, or -1 for one that CLBlast calls a scalar. */
static int place_of(kiln_operand operand) {
  switch (operand) {
  case KILN_OPERAND_A:
  case KILN_OPERAND_IMAGE: return 0;
  case KILN_OPERAND_B:
  case KILN_OPERAND_PATCHES:
  case KILN_OPERAND_FILTERS: return 1;
  case KILN_OPERAND_C: return 2;
  case KILN_OPERAND_X: return 3;
  case KILN_OPERAND_Y:
  case KILN_OPERAND_Z: return 4;
  default: return -1;
  }
}

clblast_status status_for(kiln_status status) {
  if (status == KILN_SUCCESS)
    return CL_SUCCESS;
  int place = place_of(kiln_status_operand(status));
  if (kiln_status_operand(status) == KILN_OPERAND_QUEUE)
    return CL_INVALID_COMMAND_QUEUE;
  switch (kiln_status_reason(status)) {
  case KILN_INVALID_HANDLE:
  case KILN_WRONG_CONTEXT:
  case KILN_ACCESS_DENIED: return place < 0 ? INVALID_VECTOR_SCALAR : INVALID_MATRIX_A + place;
  case KILN_INVALID_STRIDE: return place < 0 ? CL_INVALID_VALUE : INVALID_LEADING_DIMENSION_A + place;
  case KILN_SIZE_OVERFLOW:
  case KILN_OUT_OF_BOUNDS: return place < 0 ? INSUFFICIENT_MEMORY_SCALAR : INSUFFICIENT_MEMORY_A + place;
  case KILN_INVALID_VALUE: return kiln_status_operand(status) ? INVALID_DIMENSION : CL_INVALID_VALUE;
  case KILN_SIZE_MISMATCH: return INVALID_DIMENSION;
  case KILN_TYPE_UNSUPPORTED: return NO_DOUBLE_PRECISION;
  case KILN_OVERLAP: return CL_INVALID_VALUE;
  case KILN_OUT_OF_MEMORY: return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  case KILN_BUILD_FAILED: return CL_BUILD_PROGRAM_FAILURE;
  default: return UNKNOWN_ERROR;
  }
}

clblast_status run(blas_call *call, const cl_command_queue *queue, cl_event *event) {
  if (level_of(call->routine) == 2 && call->x.stride == 0)
    return INVALID_INCREMENT_X;
  if (level_of(call->routine) == 2 && call->y.base && call->y.stride == 0)
    return INVALID_INCREMENT_Y;
  /* CLBlast keeps a real result of complex data in the real part of a complex element. */
  if (call->routine == NRM2 || call->routine == ASUM)
    call->result.offset = saturating_product(call->result.offset, type_parts(call->type));
  blas_work work;
  translate(call, &work);
  return status_for(enqueue(&work, queue_at(queue), event));
}
