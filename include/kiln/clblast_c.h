/* CLBlast's C interface, as Kiln's libclblast implements it. clblast_routines.h lists the routines. Each ends with a
 * pointer to a queue, and a pointer to an event that may be null. */
#ifndef KILN_CLBLAST_C_H
#define KILN_CLBLAST_C_H
#include "clblast_common.h"

#ifdef __cplusplus
extern "C" {
#endif

// clang-format off
#define CLBLAST_C_STATUS(name, value) CLBlast##name = (value),
typedef enum CLBlastStatusCode_ { CLBLAST_STATUSES(CLBLAST_C_STATUS) } CLBlastStatusCode;
typedef enum CLBlastLayout_ { CLBlastLayoutRowMajor = 101, CLBlastLayoutColMajor } CLBlastLayout;
typedef enum CLBlastTranspose_ { CLBlastTransposeNo = 111, CLBlastTransposeYes, CLBlastTransposeConjugate }
  CLBlastTranspose;
typedef enum CLBlastTriangle_ { CLBlastTriangleUpper = 121, CLBlastTriangleLower } CLBlastTriangle;
typedef enum CLBlastDiagonal_ { CLBlastDiagonalNonUnit = 131, CLBlastDiagonalUnit } CLBlastDiagonal;
typedef enum CLBlastSide_ { CLBlastSideLeft = 141, CLBlastSideRight } CLBlastSide;
typedef enum CLBlastKernelMode_ { CLBlastKernelModeCrossCorrelation = 151, CLBlastKernelModeConvolution }
  CLBlastKernelMode;
typedef enum CLBlastPrecision_ {
  CLBlastPrecisionHalf = 16, CLBlastPrecisionSingle = 32, CLBlastPrecisionDouble = 64,
  CLBlastPrecisionComplexSingle = 3232, CLBlastPrecisionComplexDouble = 6464
} CLBlastPrecision;
// clang-format on

#define CLBLAST_C(type, name) type name
#define CLBLAST_C_ENUM(type, name) CLBlast##type name
#define CLBLAST_C_QUEUE cl_command_queue *queue, cl_event *event

#define CLBLAST_TEMPLATE(name, family)
#define CLBLAST_INSTANCE(name, family, function, T, cxx_scalar)                                                        \
  CLBlastStatusCode function(family(CLBLAST_C, T), CLBLAST_C_QUEUE);
#include "clblast_routines.h"

CLBlastStatusCode CLBlastCher2k(CLBLAST_HER2K(CLBLAST_C, cl_float2, float), CLBLAST_C_QUEUE);
CLBlastStatusCode CLBlastZher2k(CLBLAST_HER2K(CLBLAST_C, cl_double2, double), CLBLAST_C_QUEUE);

/* Kiln keeps its own scratch: the size that a GEMM asks for is 0, and its temporary buffer is ignored. */
#define CLBLAST_C_GEMM(gemm, with_buffer, buffer_size, T)                                                              \
  CLBlastStatusCode gemm(CLBLAST_GEMM(CLBLAST_C, T), CLBLAST_C_QUEUE);                                                 \
  CLBlastStatusCode with_buffer(CLBLAST_GEMM(CLBLAST_C, T), CLBLAST_C_QUEUE, cl_mem temporary);                        \
  CLBlastStatusCode buffer_size(CLBLAST_GEMM_STORAGE(CLBLAST_C), cl_command_queue *queue, size_t *size);
CLBLAST_C_GEMM(CLBlastHgemm, CLBlastHgemmWithTempBuffer, CLBlastHGemmTempBufferSize, cl_half)
CLBLAST_C_GEMM(CLBlastSgemm, CLBlastSgemmWithTempBuffer, CLBlastSGemmTempBufferSize, float)
CLBLAST_C_GEMM(CLBlastDgemm, CLBlastDgemmWithTempBuffer, CLBlastDGemmTempBufferSize, double)
CLBLAST_C_GEMM(CLBlastCgemm, CLBlastCgemmWithTempBuffer, CLBlastCGemmTempBufferSize, cl_float2)
CLBLAST_C_GEMM(CLBlastZgemm, CLBlastZgemmWithTempBuffer, CLBlastZGemmTempBufferSize, cl_double2)

/* Releases Kiln's programs and scratch, for every context. */
CLBlastStatusCode CLBlastClearCache(void);

/* These succeed and do nothing. Kiln compiles a program when a call first needs it, and is tuned by kiln-tune. */
CLBlastStatusCode CLBlastFillCache(cl_device_id device);
CLBlastStatusCode CLBlastOverrideParameters(cl_device_id device, const char *kernel, CLBlastPrecision precision,
                                            size_t count, const char **names, const size_t *values);

#ifdef __cplusplus
}
#endif
#endif
