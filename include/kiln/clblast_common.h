/* What clblast.h and clblast_c.h share: the statuses, and each routine's parameters. Include one of those instead.
 *
 * These headers are Kiln's. They declare the interface of CLBlast 1.7, which Kiln's libclblast implements. */
#ifndef KILN_CLBLAST_COMMON_H
#define KILN_CLBLAST_COMMON_H

/* A program that names no version of OpenCL may use the calls of any. */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#undef CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#undef CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#endif
#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/opencl.h>
#endif
#include <stddef.h>

#define CLBLAST_VERSION_MAJOR 1
#define CLBLAST_VERSION_MINOR 7
#define CLBLAST_VERSION_PATCH 0

// clang-format off

/* X(Success, 0) is CLBlastSuccess in C, and StatusCode::kSuccess in C++. Those above -100 are OpenCL's own codes. */
#define CLBLAST_STATUSES(X) \
  X(Success, 0) X(OpenCLCompilerNotAvailable, -3) X(TempBufferAllocFailure, -4) X(OpenCLOutOfResources, -5) \
  X(OpenCLOutOfHostMemory, -6) X(OpenCLBuildProgramFailure, -11) X(InvalidValue, -30) X(InvalidCommandQueue, -36) \
  X(InvalidMemObject, -38) X(InvalidBinary, -42) X(InvalidBuildOptions, -43) X(InvalidProgram, -44) \
  X(InvalidProgramExecutable, -45) X(InvalidKernelName, -46) X(InvalidKernelDefinition, -47) X(InvalidKernel, -48) \
  X(InvalidArgIndex, -49) X(InvalidArgValue, -50) X(InvalidArgSize, -51) X(InvalidKernelArgs, -52) \
  X(InvalidLocalNumDimensions, -53) X(InvalidLocalThreadsTotal, -54) X(InvalidLocalThreadsDim, -55) \
  X(InvalidGlobalOffset, -56) X(InvalidEventWaitList, -57) X(InvalidEvent, -58) X(InvalidOperation, -59) \
  X(InvalidBufferSize, -61) X(InvalidGlobalWorkSize, -63) X(InsufficientMemoryY, -1007) \
  X(InsufficientMemoryX, -1008) X(InsufficientMemoryC, -1009) X(InsufficientMemoryB, -1010) \
  X(InsufficientMemoryA, -1011) X(InvalidIncrementY, -1012) X(InvalidIncrementX, -1013) X(InvalidLeadDimC, -1014) \
  X(InvalidLeadDimB, -1015) X(InvalidLeadDimA, -1016) X(InvalidDimension, -1017) X(InvalidVectorY, -1018) \
  X(InvalidVectorX, -1019) X(InvalidMatrixC, -1020) X(InvalidMatrixB, -1021) X(InvalidMatrixA, -1022) \
  X(NotImplemented, -1024) X(InsufficientMemoryZ, -2036) X(InvalidIncrementZ, -2037) X(InvalidVectorZ, -2038) \
  X(UnexpectedError, -2039) X(UnknownError, -2040) X(DatabaseError, -2041) X(InsufficientMemoryScalar, -2042) \
  X(InvalidVectorScalar, -2043) X(NoDoublePrecision, -2044) X(NoHalfPrecision, -2045) X(InvalidLocalMemUsage, -2046) \
  X(MissingOverrideParameter, -2047) X(InvalidOverrideKernel, -2048) X(InvalidBatchCount, -2049) \
  X(InsufficientMemoryTemp, -2050)

/* The parameters of each family of routines, up to the queue. T is the type of a scalar. P(type, name) writes one
 * parameter, and P_ENUM one whose type has another name in C than in C++. Offsets and strides count elements. */
#define CLBLAST_ARRAY(P, v)   P(cl_mem, v##_buffer), P(size_t, v##_offset)
#define CLBLAST_VECTOR(P, v)  P(cl_mem, v##_buffer), P(size_t, v##_offset), P(size_t, v##_inc)
#define CLBLAST_MATRIX(P, v)  P(cl_mem, v##_buffer), P(size_t, v##_offset), P(size_t, v##_ld)
#define CLBLAST_STRIDED(P, v) P(cl_mem, v##_buffer), P(size_t, v##_offset), P(size_t, v##_ld), P(size_t, v##_stride)
#define CLBLAST_LISTED(P, v)  P(cl_mem, v##_buffer), P(const size_t *, v##_offsets), P(size_t, v##_stride)

/* Level 1. */
#define CLBLAST_SWAP(P, T)   P(size_t, n), CLBLAST_VECTOR(P, x), CLBLAST_VECTOR(P, y)
#define CLBLAST_SCAL(P, T)   P(size_t, n), P(T, alpha), CLBLAST_VECTOR(P, x)
#define CLBLAST_AXPY(P, T)   CLBLAST_SCAL(P, T), CLBLAST_VECTOR(P, y)
#define CLBLAST_HAD(P, T)    CLBLAST_AXPY(P, T), P(T, beta), CLBLAST_VECTOR(P, z)
#define CLBLAST_REDUCE(P, T) P(size_t, n), CLBLAST_ARRAY(P, result), CLBLAST_VECTOR(P, x)
#define CLBLAST_DOT(P, T)    CLBLAST_REDUCE(P, T), CLBLAST_VECTOR(P, y)
#define CLBLAST_ROT(P, T)    CLBLAST_SWAP(P, T), P(T, cosine), P(T, sine)
#define CLBLAST_ROTM(P, T)   CLBLAST_SWAP(P, T), CLBLAST_ARRAY(P, parameters)
#define CLBLAST_ROTG(P, T)   CLBLAST_ARRAY(P, a), CLBLAST_ARRAY(P, b), CLBLAST_ARRAY(P, cosine), CLBLAST_ARRAY(P, sine)
#define CLBLAST_ROTMG(P, T)  CLBLAST_ARRAY(P, d1), CLBLAST_ARRAY(P, d2), CLBLAST_ARRAY(P, x), CLBLAST_ARRAY(P, y), \
                             CLBLAST_ARRAY(P, parameters)

/* Level 2. */
#define CLBLAST_LAYOUT(P)      P##_ENUM(Layout, layout)
#define CLBLAST_GENERAL(P)     CLBLAST_LAYOUT(P), P##_ENUM(Transpose, a_transpose)
#define CLBLAST_SYMMETRIC(P)   CLBLAST_LAYOUT(P), P##_ENUM(Triangle, triangle)
#define CLBLAST_TRIANGULAR(P)  P##_ENUM(Triangle, triangle), P##_ENUM(Transpose, a_transpose), \
                               P##_ENUM(Diagonal, diagonal)
#define CLBLAST_M_N(P)         P(size_t, m), P(size_t, n)
#define CLBLAST_N_K(P)         P(size_t, n), P(size_t, k)
#define CLBLAST_ALPHA_A(P, T)  P(T, alpha), CLBLAST_MATRIX(P, a)
#define CLBLAST_X_BETA_Y(P, T) CLBLAST_VECTOR(P, x), P(T, beta), CLBLAST_VECTOR(P, y)
#define CLBLAST_GEMV(P, T) CLBLAST_GENERAL(P), CLBLAST_M_N(P), CLBLAST_ALPHA_A(P, T), CLBLAST_X_BETA_Y(P, T)
#define CLBLAST_GBMV(P, T) CLBLAST_GENERAL(P), CLBLAST_M_N(P), P(size_t, kl), P(size_t, ku), CLBLAST_ALPHA_A(P, T), \
                           CLBLAST_X_BETA_Y(P, T)
#define CLBLAST_SYMV(P, T) CLBLAST_SYMMETRIC(P), P(size_t, n), CLBLAST_ALPHA_A(P, T), CLBLAST_X_BETA_Y(P, T)
#define CLBLAST_SBMV(P, T) CLBLAST_SYMMETRIC(P), CLBLAST_N_K(P), CLBLAST_ALPHA_A(P, T), CLBLAST_X_BETA_Y(P, T)
#define CLBLAST_SPMV(P, T) CLBLAST_SYMMETRIC(P), P(size_t, n), P(T, alpha), CLBLAST_ARRAY(P, a), CLBLAST_X_BETA_Y(P, T)
#define CLBLAST_TRMV(P, T) CLBLAST_LAYOUT(P), CLBLAST_TRIANGULAR(P), P(size_t, n), CLBLAST_MATRIX(P, a), \
                           CLBLAST_VECTOR(P, x)
#define CLBLAST_TBMV(P, T) CLBLAST_LAYOUT(P), CLBLAST_TRIANGULAR(P), CLBLAST_N_K(P), CLBLAST_MATRIX(P, a), \
                           CLBLAST_VECTOR(P, x)
#define CLBLAST_TPMV(P, T) CLBLAST_LAYOUT(P), CLBLAST_TRIANGULAR(P), P(size_t, n), CLBLAST_ARRAY(P, a), \
                           CLBLAST_VECTOR(P, x)
#define CLBLAST_GER(P, T)  CLBLAST_LAYOUT(P), P(size_t, m), CLBLAST_AXPY(P, T), CLBLAST_MATRIX(P, a)
#define CLBLAST_SYR(P, T)  CLBLAST_SYMMETRIC(P), CLBLAST_SCAL(P, T), CLBLAST_MATRIX(P, a)
#define CLBLAST_SPR(P, T)  CLBLAST_SYMMETRIC(P), CLBLAST_SCAL(P, T), CLBLAST_ARRAY(P, a)
#define CLBLAST_SYR2(P, T) CLBLAST_SYMMETRIC(P), CLBLAST_AXPY(P, T), CLBLAST_MATRIX(P, a)
#define CLBLAST_SPR2(P, T) CLBLAST_SYMMETRIC(P), CLBLAST_AXPY(P, T), CLBLAST_ARRAY(P, a)

/* Level 3. R is the type of a real scalar. */
#define CLBLAST_GEMM_SHAPE(P)   CLBLAST_GENERAL(P), P##_ENUM(Transpose, b_transpose), CLBLAST_M_N(P), P(size_t, k)
#define CLBLAST_RANK_K_SHAPE(P) CLBLAST_SYMMETRIC(P), P##_ENUM(Transpose, transpose), CLBLAST_N_K(P)
#define CLBLAST_ALPHA_A_B(P, T) CLBLAST_ALPHA_A(P, T), CLBLAST_MATRIX(P, b)
#define CLBLAST_BETA_C(P, T)    P(T, beta), CLBLAST_MATRIX(P, c)
#define CLBLAST_GEMM(P, T)      CLBLAST_GEMM_SHAPE(P), CLBLAST_ALPHA_A_B(P, T), CLBLAST_BETA_C(P, T)
#define CLBLAST_SYMM(P, T)      CLBLAST_LAYOUT(P), P##_ENUM(Side, side), P##_ENUM(Triangle, triangle), CLBLAST_M_N(P), \
                                CLBLAST_ALPHA_A_B(P, T), CLBLAST_BETA_C(P, T)
#define CLBLAST_SYRK(P, T)      CLBLAST_RANK_K_SHAPE(P), CLBLAST_ALPHA_A(P, T), CLBLAST_BETA_C(P, T)
#define CLBLAST_HER2K(P, T, R)  CLBLAST_RANK_K_SHAPE(P), CLBLAST_ALPHA_A_B(P, T), CLBLAST_BETA_C(P, R)
#define CLBLAST_SYR2K(P, T)     CLBLAST_HER2K(P, T, T)
#define CLBLAST_TRMM(P, T)      CLBLAST_LAYOUT(P), P##_ENUM(Side, side), CLBLAST_TRIANGULAR(P), CLBLAST_M_N(P), \
                                CLBLAST_ALPHA_A_B(P, T)

/* Beyond BLAS. */
#define CLBLAST_OMATCOPY(P, T) CLBLAST_GENERAL(P), CLBLAST_M_N(P), CLBLAST_ALPHA_A_B(P, T)
#define CLBLAST_AXPY_BATCHED(P, T) \
  P(size_t, n), P(const T *, alphas), CLBLAST_LISTED(P, x), CLBLAST_LISTED(P, y), P(size_t, batch_count)
#define CLBLAST_GEMM_BATCHED(P, T) \
  CLBLAST_GEMM_SHAPE(P), P(const T *, alphas), CLBLAST_LISTED(P, a), CLBLAST_LISTED(P, b), P(const T *, betas), \
  CLBLAST_LISTED(P, c), P(size_t, batch_count)
#define CLBLAST_GEMM_STRIDED(P, T) \
  CLBLAST_GEMM_SHAPE(P), P(T, alpha), CLBLAST_STRIDED(P, a), CLBLAST_STRIDED(P, b), P(T, beta), CLBLAST_STRIDED(P, c), \
  P(size_t, batch_count)
#define CLBLAST_GEMM_STORAGE(P) \
  CLBLAST_GEMM_SHAPE(P), P(size_t, a_offset), P(size_t, a_ld), P(size_t, b_offset), P(size_t, b_ld), \
  P(size_t, c_offset), P(size_t, c_ld)
#define CLBLAST_H_W(P, v) P(size_t, v##_h), P(size_t, v##_w)
#define CLBLAST_WINDOW(P) \
  P##_ENUM(KernelMode, mode), P(size_t, channels), CLBLAST_H_W(P, size), CLBLAST_H_W(P, window), \
  CLBLAST_H_W(P, padding), CLBLAST_H_W(P, stride), CLBLAST_H_W(P, dilation)
#define CLBLAST_IM2COL(P, T) CLBLAST_WINDOW(P), CLBLAST_ARRAY(P, input), CLBLAST_ARRAY(P, output)
#define CLBLAST_CONVGEMM(P, T) \
  CLBLAST_WINDOW(P), P(size_t, filter_count), P(size_t, batch_count), CLBLAST_ARRAY(P, image), \
  CLBLAST_ARRAY(P, filters), CLBLAST_ARRAY(P, result)

/* The rows of clblast_routines.h, named for their precisions. The last is for complex data with only real scalars. */
#define CLBLAST_SD(name, family, s, d) \
  CLBLAST_TEMPLATE(name, family) CLBLAST_INSTANCE(name, family, s, float, float) \
  CLBLAST_INSTANCE(name, family, d, double, double)
#define CLBLAST_HSD(name, family, h, s, d) \
  CLBLAST_SD(name, family, s, d) CLBLAST_INSTANCE(name, family, h, cl_half, cl_half)
#define CLBLAST_COMPLEX_INSTANCES(name, family, c, z) \
  CLBLAST_INSTANCE(name, family, c, cl_float2, std::complex<float>) \
  CLBLAST_INSTANCE(name, family, z, cl_double2, std::complex<double>)
#define CLBLAST_CZ(name, family, c, z) CLBLAST_TEMPLATE(name, family) CLBLAST_COMPLEX_INSTANCES(name, family, c, z)
#define CLBLAST_SDCZ(name, family, s, d, c, z) \
  CLBLAST_SD(name, family, s, d) CLBLAST_COMPLEX_INSTANCES(name, family, c, z)
#define CLBLAST_HSDCZ(name, family, h, s, d, c, z) \
  CLBLAST_HSD(name, family, h, s, d) CLBLAST_COMPLEX_INSTANCES(name, family, c, z)
#define CLBLAST_CZ_REAL CLBLAST_SD

// clang-format on
#endif
