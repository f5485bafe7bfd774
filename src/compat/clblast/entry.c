#include "entry.h"
#include "kiln/clblast_half.h"
#include "os/integer.h"

double complex scalar_at(const void *scalar, size_t size, kiln_type type) {
  switch (size == kiln_type_size(type) ? type : type_real(type)) {
  case KILN_F16: return HalfToFloat(*(const cl_half *)scalar);
  case KILN_F32: return *(const float *)scalar;
  case KILN_F64: return *(const double *)scalar;
  case KILN_C32: return *(const float complex *)scalar;
  default: return *(const double complex *)scalar;
  }
}

/* The statuses that name an operand. */
typedef struct {
  CLBlastStatusCode bad_buffer, bad_stride, short_buffer;
} operand_statuses;

static operand_statuses statuses_of(kiln_operand operand) {
  switch (operand) {
  case KILN_OPERAND_A:
  case KILN_OPERAND_IMAGE:
    return (operand_statuses){CLBlastInvalidMatrixA, CLBlastInvalidLeadDimA, CLBlastInsufficientMemoryA};
  case KILN_OPERAND_B:
  case KILN_OPERAND_PATCHES:
  case KILN_OPERAND_FILTERS:
    return (operand_statuses){CLBlastInvalidMatrixB, CLBlastInvalidLeadDimB, CLBlastInsufficientMemoryB};
  case KILN_OPERAND_C:
    return (operand_statuses){CLBlastInvalidMatrixC, CLBlastInvalidLeadDimC, CLBlastInsufficientMemoryC};
  case KILN_OPERAND_X:
    return (operand_statuses){CLBlastInvalidVectorX, CLBlastInvalidIncrementX, CLBlastInsufficientMemoryX};
  case KILN_OPERAND_Y:
    return (operand_statuses){CLBlastInvalidVectorY, CLBlastInvalidIncrementY, CLBlastInsufficientMemoryY};
  case KILN_OPERAND_Z:
    return (operand_statuses){CLBlastInvalidVectorZ, CLBlastInvalidIncrementZ, CLBlastInsufficientMemoryZ};
  default: return (operand_statuses){CLBlastInvalidVectorScalar, CLBlastInvalidValue, CLBlastInsufficientMemoryScalar};
  }
}

CLBlastStatusCode status_naming(kiln_reason reason, kiln_operand operand) {
  if (reason == KILN_SUCCESS)
    return CLBlastSuccess;
  operand_statuses named = statuses_of(operand);
  if (operand == KILN_OPERAND_QUEUE)
    return CLBlastInvalidCommandQueue;
  switch (reason) {
  case KILN_INVALID_HANDLE:
  case KILN_WRONG_CONTEXT:
  case KILN_ACCESS_DENIED: return named.bad_buffer;
  case KILN_INVALID_STRIDE: return named.bad_stride;
  case KILN_SIZE_OVERFLOW:
  case KILN_OUT_OF_BOUNDS: return named.short_buffer;
  case KILN_INVALID_VALUE: return operand ? CLBlastInvalidDimension : CLBlastInvalidValue;
  case KILN_SIZE_MISMATCH: return CLBlastInvalidDimension;
  case KILN_TYPE_UNSUPPORTED: return CLBlastNoDoublePrecision;
  case KILN_OVERLAP: return CLBlastInvalidValue;
  case KILN_OUT_OF_MEMORY: return CLBlastTempBufferAllocFailure;
  case KILN_BUILD_FAILED: return CLBlastOpenCLBuildProgramFailure;
  default: return CLBlastUnknownError;
  }
}

CLBlastStatusCode run(blas_call *call, const cl_command_queue *queue, cl_event *event) {
  if (level_of(call->routine) == 2 && call->x.stride == 0)
    return CLBlastInvalidIncrementX;
  if (level_of(call->routine) == 2 && call->y.base && call->y.stride == 0)
    return CLBlastInvalidIncrementY;
  /* CLBlast keeps a real result of complex data in the real part of a complex element. */
  if (call->routine == NRM2 || call->routine == ASUM)
    call->result.offset = saturating_product(call->result.offset, type_parts(call->type));
  blas_work work;
  translate(call, &work);
  return status_for(enqueue(&work, queue_at(queue), event));
}
