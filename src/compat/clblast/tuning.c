/* The calls that manage CLBlast's kernels and memory. Kiln manages its own, so most have nothing to do. */
#include "face.h"

EXPORT clblast_status CLBlastClearCache(void) {
  kiln_release_all();
  return CL_SUCCESS;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters): CLBlast's interface fixes them

EXPORT clblast_status CLBlastFillCache(cl_device_id device) { return CL_SUCCESS; }

EXPORT clblast_status CLBlastOverrideParameters(cl_device_id device, const char *kernel, int precision, size_t count,
                                                const char **names, const size_t *values) {
  return CL_SUCCESS;
}

#define TEMPORARY_SIZE(symbol)                                                                                         \
  EXPORT clblast_status symbol(LIST(PARAMETER_, (GEMM_SHAPE)), size_t a_offset, size_t a_stride, size_t b_offset,      \
                               size_t b_stride, size_t c_offset, size_t c_stride, cl_command_queue *queue,             \
                               size_t *size) {                                                                         \
    if (size)                                                                                                          \
      *size = 0;                                                                                                       \
    return size ? CL_SUCCESS : CL_INVALID_VALUE;                                                                       \
  }

TEMPORARY_SIZE(CLBlastHGemmTempBufferSize)
TEMPORARY_SIZE(CLBlastSGemmTempBufferSize)
TEMPORARY_SIZE(CLBlastDGemmTempBufferSize)
TEMPORARY_SIZE(CLBlastCGemmTempBufferSize)
TEMPORARY_SIZE(CLBlastZGemmTempBufferSize)

// NOLINTEND(misc-unused-parameters)
