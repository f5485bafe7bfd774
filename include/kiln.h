/* Kiln: a BLAS for OpenCL.
 *
 * Precision and layout are data: a routine takes views of cl_mem buffers, and there is one function per routine, not
 * one per precision. Every routine ends as OpenCL's own enqueue calls do, with a queue, a wait list and an optional
 * event that covers all of its work. No call waits for the device, and any call may come from any thread.
 *
 * Sizes, strides and offsets count elements. Indices start at 0. Reserved fields must be zero.
 */
#ifndef KILN_H
#define KILN_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif
#include <stdint.h>

/* The version of this header. kiln_version() gives that of the library in use. */
#define KILN_VERSION_MAJOR 0
#define KILN_VERSION_MINOR 1
#define KILN_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* ---- Statuses ---- */

/* KILN_SUCCESS, or a reason together with the operand that it concerns. */
typedef int32_t kiln_status;

/* Why a call failed. Outputs are unchanged after every reason but KILN_OUTPUT_UNDEFINED. */
typedef int32_t kiln_reason;
enum {
  KILN_SUCCESS = 0,
  KILN_INVALID_HANDLE = 1,    /* a null or invalid queue, buffer or event */
  KILN_INVALID_VALUE = 2,     /* a negative size, an unknown constant, a reserved field that is not zero */
  KILN_INVALID_STRIDE = 3,    /* a short leading dimension, or an output that names an element twice */
  KILN_INVALID_STRUCTURE = 4, /* a triangle, band, packing or conjugation that the routine lacks or does not take */
  KILN_SIZE_MISMATCH = 5,     /* sizes or batch counts that do not fit the other operands */
  KILN_TYPE_MISMATCH = 6,     /* a type, or a mix of types, that the routine does not take */
  KILN_TYPE_UNSUPPORTED = 7,  /* F64 or C64 on a device without double precision */
  KILN_SIZE_OVERFLOW = 8,     /* a view that does not fit 63 bits or the device, or an I8 sum that is too long */
  KILN_OUT_OF_BOUNDS = 9,     /* a view that reaches outside its buffer */
  KILN_WRONG_CONTEXT = 10,    /* a buffer or event from another context than the queue's */
  KILN_ACCESS_DENIED = 11,    /* an output in a read-only buffer, or a write-only one that must be read */
  KILN_OVERLAP = 12,          /* an output that shares elements with another operand */
  KILN_OUT_OF_MEMORY = 13,    /* on the host or on the device */
  KILN_BUILD_FAILED = 14,     /* the driver rejected a kernel; kiln_last_error() has the start of its log */
  KILN_DRIVER_FAILED = 15,    /* another OpenCL call failed */
  KILN_OUTPUT_UNDEFINED = 16, /* an OpenCL call failed after part of the work was enqueued */
  KILN_NO_DEVICE = 17         /* kiln_default_device() found none */
};

/* An argument, by the name that it has in the routine's prototype. */
typedef int32_t kiln_operand;
enum {
  KILN_OPERAND_NONE = 0,
  KILN_OPERAND_QUEUE = 1,
  KILN_OPERAND_WAIT_LIST = 2,
  KILN_OPERAND_ALPHA = 3,
  KILN_OPERAND_BETA = 4,
  KILN_OPERAND_A = 5,
  KILN_OPERAND_B = 6,
  KILN_OPERAND_C = 7,
  KILN_OPERAND_X = 8,
  KILN_OPERAND_Y = 9,
  KILN_OPERAND_Z = 10,
  KILN_OPERAND_RESULT = 11,
  KILN_OPERAND_COSINE = 12,
  KILN_OPERAND_SINE = 13,
  KILN_OPERAND_D1 = 14,
  KILN_OPERAND_D2 = 15,
  KILN_OPERAND_PARAMETERS = 16,
  KILN_OPERAND_PIVOTS = 17,
  KILN_OPERAND_SIDE = 18,
  KILN_OPERAND_OPTIONS = 19,
  KILN_OPERAND_BIAS = 20,
  KILN_OPERAND_ITEMS = 21,
  KILN_OPERAND_WINDOW = 22,
  KILN_OPERAND_IMAGE = 23,
  KILN_OPERAND_PATCHES = 24,
  KILN_OPERAND_FILTERS = 25,
  KILN_OPERAND_INFO = 26,
  KILN_OPERAND_TAU = 27,
  KILN_OPERAND_OPERATION = 28,
  KILN_OPERAND_ADDEND = 29,
  KILN_OPERAND_ROW_SCALES = 30,
  KILN_OPERAND_COLUMN_SCALES = 31
};

/* The reason in a status. */
kiln_reason kiln_status_reason(kiln_status status);

/* The operand in a status, or KILN_OPERAND_NONE. */
kiln_operand kiln_status_operand(kiln_status status);

/* This thread's last failure as a sentence, or "" if it has had none. Valid until the thread's next failure. */
const char *kiln_last_error(void);

/* ---- Views ---- */

/* F16 and BF16 are storage types, summed in F32. C32 and C64 are pairs of F32 and F64. I32 and I64 hold indices.
 * I8 is a signed byte, which only GEMM and GEMV take, and sum exactly in I32. */
typedef int32_t kiln_type;
enum {
  KILN_F16 = 1,
  KILN_BF16 = 2,
  KILN_F32 = 3,
  KILN_F64 = 4,
  KILN_C32 = 5,
  KILN_C64 = 6,
  KILN_I32 = 7,
  KILN_I64 = 8,
  KILN_I8 = 9
};

/* The most terms that a sum of I8 products may have. One more could overflow I32. */
enum { KILN_MAX_I8_DEPTH = 131071 };

/* The flags of a view. The top eight bits are set by a helper that was asked for something out of range. */
enum {
  KILN_CONJUGATE = 1 << 0,     /* an input is read as its complex conjugate; no effect on real types */
  KILN_LOWER = 1 << 1,         /* only the lower triangle is stored */
  KILN_UPPER = 1 << 2,         /* only the upper triangle is stored */
  KILN_UNIT_DIAGONAL = 1 << 3, /* a triangle's diagonal is all ones, and is not read */
  KILN_BAND = 1 << 4,          /* only the diagonals within subdiagonals and superdiagonals are stored */
  KILN_PACKED = 1 << 5         /* a triangle without gaps: by columns with strides (1, 0), by rows with (0, 1) */
};

/* One batch dimension. The output sets the counts; an input with a count of 1 or a stride of 0 is broadcast. Two zeros
 * mean that it is not batched. A count of 0 with any other stride, as the helpers give it, is an empty batch. */
typedef struct kiln_batch {
  int64_t count;
  int64_t stride;
} kiln_batch;

/* Element i is at offset + i * stride. */
typedef struct kiln_vector {
  cl_mem buffer;
  kiln_type type;
  uint32_t flags;
  int64_t offset;
  int64_t length;
  int64_t stride;
  kiln_batch batch[2]; /* inner, outer */
  uint64_t reserved[2];
} kiln_vector;

/* Element (i, j) is at offset + i * row_stride + j * column_stride, unless the matrix is packed. */
typedef struct kiln_matrix {
  cl_mem buffer;
  kiln_type type;
  uint32_t flags;
  int64_t offset;
  int64_t rows, columns;
  int64_t row_stride, column_stride;
  int64_t subdiagonals, superdiagonals; /* with KILN_BAND */
  kiln_batch batch[2];                  /* inner, outer */
  uint64_t reserved[2];
} kiln_matrix;

/* (real + imaginary i) * times / over. The two factors are one-element views that are read on the device when the work
 * runs; an all-zero one is absent. Each has the routine's type, the type that it sums in, or that type's real part. */
typedef struct kiln_scalar {
  double real, imaginary;
  kiln_vector times, over;
  uint64_t reserved[2];
} kiln_scalar;

/* The size of one element in bytes, or 0 for an unknown type. */
size_t kiln_type_size(kiln_type type);

/* A vector of adjacent elements from the start of a buffer. */
kiln_vector kiln_contiguous(cl_mem buffer, kiln_type type, int64_t length);

/* A vector with a BLAS increment: with a negative stride, its last element is the buffer's first. */
kiln_vector kiln_strided(cl_mem buffer, kiln_type type, int64_t length, int64_t stride);

/* One element of a buffer, for a result or a device scalar. */
kiln_vector kiln_element(cl_mem buffer, kiln_type type, int64_t offset);

/* The same vector, offset elements further into its buffer. */
kiln_vector kiln_vector_at(kiln_vector x, int64_t offset);

/* Elements first to first + length - 1. */
kiln_vector kiln_slice(kiln_vector x, int64_t first, int64_t length);

/* The same elements in the opposite order. */
kiln_vector kiln_reverse(kiln_vector x);

/* The complex conjugate, for an input. */
kiln_vector kiln_vector_conjugate(kiln_vector x);

/* count vectors, stride elements apart, as the inner batch dimension. */
kiln_vector kiln_vector_batched(kiln_vector x, int64_t count, int64_t stride);

/* count vectors or inner batches, stride elements apart, as the outer batch dimension. */
kiln_vector kiln_vector_batched_outer(kiln_vector x, int64_t count, int64_t stride);

/* A matrix whose columns are leading_dimension elements apart. */
kiln_matrix kiln_col_major(cl_mem buffer, kiln_type type, int64_t rows, int64_t columns, int64_t leading_dimension);

/* A matrix whose rows are leading_dimension elements apart. */
kiln_matrix kiln_row_major(cl_mem buffer, kiln_type type, int64_t rows, int64_t columns, int64_t leading_dimension);

/* A band in BLAS's column-major band storage. For a symmetric or triangular band, give 0 diagonals on the side that is
 * not stored and wrap the view in kiln_lower() or kiln_upper(). */
kiln_matrix kiln_band_col_major(cl_mem buffer, kiln_type type, int64_t rows, int64_t columns, int64_t subdiagonals,
                                int64_t superdiagonals, int64_t leading_dimension);

/* A band in CBLAS's row-major band storage. */
kiln_matrix kiln_band_row_major(cl_mem buffer, kiln_type type, int64_t rows, int64_t columns, int64_t subdiagonals,
                                int64_t superdiagonals, int64_t leading_dimension);

/* A triangle (KILN_LOWER or KILN_UPPER) packed column after column. */
kiln_matrix kiln_packed_col_major(cl_mem buffer, kiln_type type, int64_t order, uint32_t triangle);

/* A triangle (KILN_LOWER or KILN_UPPER) packed row after row. */
kiln_matrix kiln_packed_row_major(cl_mem buffer, kiln_type type, int64_t order, uint32_t triangle);

/* The same matrix, offset elements further into its buffer. */
kiln_matrix kiln_at(kiln_matrix a, int64_t offset);

/* The transpose. A lower triangle becomes an upper one. */
kiln_matrix kiln_transpose(kiln_matrix a);

/* The complex conjugate, for an input. */
kiln_matrix kiln_conjugate(kiln_matrix a);

/* The conjugate transpose, for an input. */
kiln_matrix kiln_adjoint(kiln_matrix a);

/* The lower triangle of a square matrix, with its diagonal. */
kiln_matrix kiln_lower(kiln_matrix a);

/* The upper triangle of a square matrix, with its diagonal. */
kiln_matrix kiln_upper(kiln_matrix a);

/* A triangle whose diagonal is taken to be all ones. */
kiln_matrix kiln_unit_diagonal(kiln_matrix a);

/* The rows-by-columns block of a dense matrix that starts at (row, column). */
kiln_matrix kiln_block(kiln_matrix a, int64_t row, int64_t column, int64_t rows, int64_t columns);

/* One row of a dense matrix. */
kiln_vector kiln_row(kiln_matrix a, int64_t row);

/* One column of a dense matrix. */
kiln_vector kiln_column(kiln_matrix a, int64_t column);

/* The stored diagonal of a matrix that is not packed. */
kiln_vector kiln_diagonal(kiln_matrix a);

/* A vector as a matrix of one column. */
kiln_matrix kiln_as_column(kiln_vector x);

/* count matrices, stride elements apart, as the inner batch dimension. */
kiln_matrix kiln_batched(kiln_matrix a, int64_t count, int64_t stride);

/* count matrices or inner batches, stride elements apart, as the outer batch dimension. */
kiln_matrix kiln_batched_outer(kiln_matrix a, int64_t count, int64_t stride);

/* A real scalar on the host. */
kiln_scalar kiln_real(double value);

/* A complex scalar on the host. */
kiln_scalar kiln_complex(double real, double imaginary);

/* scalar times a device element, which may be batched. A scalar takes one such factor. */
kiln_scalar kiln_times(kiln_scalar scalar, kiln_vector element);

/* scalar divided by a device element, which may be batched. A scalar takes one such divisor. */
kiln_scalar kiln_over(kiln_scalar scalar, kiln_vector element);

/* ---- Level 1 ----
 * A result is a one-element view, batched like the inputs. For F16 and BF16 data it may also be F32. */

/* Exchanges x and y. */
kiln_status kiln_swap(kiln_vector x, kiln_vector y, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done);

/* x = alpha x. A zero alpha still multiplies. A real alpha scales the two parts of complex data separately. */
kiln_status kiln_scal(kiln_scalar alpha, kiln_vector x, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done);

/* y = x. */
kiln_status kiln_copy(kiln_vector x, kiln_vector y, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done);

/* y = alpha x + y. With F16 or BF16 x, y may be F32. */
kiln_status kiln_axpy(kiln_scalar alpha, kiln_vector x, kiln_vector y, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done);

/* y = alpha x + beta y. With F16 or BF16 x, y may be F32. */
kiln_status kiln_axpby(kiln_scalar alpha, kiln_vector x, kiln_scalar beta, kiln_vector y, cl_command_queue queue,
                       cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* z = alpha x y + beta z, element by element. With F16 or BF16 x and y, z may be F32. */
kiln_status kiln_had(kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_scalar beta, kiln_vector z,
                     cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* result = the sum of x[i] y[i]. With F32 data and an F64 result the sum is formed in F64, as in DSDOT. */
kiln_status kiln_dot(kiln_vector x, kiln_vector y, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                     const cl_event *wait_list, cl_event *done);

/* kiln_dot() under its BLAS name for complex data. */
kiln_status kiln_dotu(kiln_vector x, kiln_vector y, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done);

/* result = the sum of conj(x[i]) y[i]. */
kiln_status kiln_dotc(kiln_vector x, kiln_vector y, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done);

/* result = alpha + the sum of x[i] y[i], all F32 and summed in F64. */
kiln_status kiln_sdsdot(kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_vector result, cl_command_queue queue,
                        cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* result = the Euclidean norm of x, which is real, without needless overflow or underflow. */
kiln_status kiln_nrm2(kiln_vector x, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done);

/* result = the sum of |Re x[i]| + |Im x[i]|, which is real. */
kiln_status kiln_asum(kiln_vector x, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done);

/* result = the sum of x[i]. A real result of complex data is the sum of Re x[i] + Im x[i]. */
kiln_status kiln_sum(kiln_vector x, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                     const cl_event *wait_list, cl_event *done);

/* result (I32 or I64) = the index of the first NaN, else of the first largest |Re x[i]| + |Im x[i]|; 0 if empty. */
kiln_status kiln_iamax(kiln_vector x, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                       const cl_event *wait_list, cl_event *done);

/* As kiln_iamax(), for the smallest |Re x[i]| + |Im x[i]|. */
kiln_status kiln_iamin(kiln_vector x, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                       const cl_event *wait_list, cl_event *done);

/* As kiln_iamax(), for the largest Re x[i]. */
kiln_status kiln_imax(kiln_vector x, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done);

/* As kiln_iamax(), for the smallest Re x[i]. */
kiln_status kiln_imin(kiln_vector x, kiln_vector result, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done);

/* (x, y) = (cosine x + sine y, cosine y - conj(sine) x). The cosine is real. */
kiln_status kiln_rot(kiln_vector x, kiln_vector y, kiln_scalar cosine, kiln_scalar sine, cl_command_queue queue,
                     cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* Finds the rotation that zeroes b against a, and overwrites a and b as BLAS does. All four are one-element views, and
 * the cosine's type is real. */
kiln_status kiln_rotg(kiln_vector a, kiln_vector b, kiln_vector cosine, kiln_vector sine, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* Applies the modified Givens rotation in the five elements of parameters to real x and y. */
kiln_status kiln_rotm(kiln_vector x, kiln_vector y, kiln_vector parameters, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done);

/* Finds the modified Givens rotation that zeroes y, and updates d1, d2 and x. All but parameters have one element. */
kiln_status kiln_rotmg(kiln_vector d1, kiln_vector d2, kiln_vector x, kiln_vector y, kiln_vector parameters,
                       cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* The order in which kiln_laswp() takes its pivots. */
typedef int32_t kiln_direction;
enum { KILN_FORWARD = 0, KILN_BACKWARD = 1 };

/* For each i, exchanges rows first_row + i and pivots[i] (I32 or I64) of A. A pivot outside A exchanges nothing. */
kiln_status kiln_laswp(kiln_matrix a, int64_t first_row, kiln_vector pivots, kiln_direction direction,
                       cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* ---- Level 2 ----
 * A symmetric, Hermitian or triangular A is a view of its stored triangle. In the products that take beta, y may be F32
 * when A and x are F16 or BF16. */

/* y = alpha A x + beta y. One of A and x may be F16 or BF16 and the other F32. y then has either of their types.
 * A and x may also both be I8, as in kiln_gemm(). */
kiln_status kiln_gemv(kiln_scalar alpha, kiln_matrix a, kiln_vector x, kiln_scalar beta, kiln_vector y,
                      cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* y = alpha A x + beta y, for a band A. */
kiln_status kiln_gbmv(kiln_scalar alpha, kiln_matrix a, kiln_vector x, kiln_scalar beta, kiln_vector y,
                      cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* y = alpha A x + beta y, for a symmetric A. */
kiln_status kiln_symv(kiln_scalar alpha, kiln_matrix a, kiln_vector x, kiln_scalar beta, kiln_vector y,
                      cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* y = alpha A x + beta y, for a symmetric band A. */
kiln_status kiln_sbmv(kiln_scalar alpha, kiln_matrix a, kiln_vector x, kiln_scalar beta, kiln_vector y,
                      cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* y = alpha A x + beta y, for a symmetric packed A. */
kiln_status kiln_spmv(kiln_scalar alpha, kiln_matrix a, kiln_vector x, kiln_scalar beta, kiln_vector y,
                      cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* y = alpha A x + beta y, for a Hermitian A. */
kiln_status kiln_hemv(kiln_scalar alpha, kiln_matrix a, kiln_vector x, kiln_scalar beta, kiln_vector y,
                      cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* y = alpha A x + beta y, for a Hermitian band A. */
kiln_status kiln_hbmv(kiln_scalar alpha, kiln_matrix a, kiln_vector x, kiln_scalar beta, kiln_vector y,
                      cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* y = alpha A x + beta y, for a Hermitian packed A. */
kiln_status kiln_hpmv(kiln_scalar alpha, kiln_matrix a, kiln_vector x, kiln_scalar beta, kiln_vector y,
                      cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* x = A x, for a triangular A. */
kiln_status kiln_trmv(kiln_matrix a, kiln_vector x, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done);

/* x = A x, for a triangular band A. */
kiln_status kiln_tbmv(kiln_matrix a, kiln_vector x, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done);

/* x = A x, for a triangular packed A. */
kiln_status kiln_tpmv(kiln_matrix a, kiln_vector x, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done);

/* Overwrites x with the solution z of A z = x, for a triangular A. */
kiln_status kiln_trsv(kiln_matrix a, kiln_vector x, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done);

/* Overwrites x with the solution z of A z = x, for a triangular band A. */
kiln_status kiln_tbsv(kiln_matrix a, kiln_vector x, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done);

/* Overwrites x with the solution z of A z = x, for a triangular packed A. */
kiln_status kiln_tpsv(kiln_matrix a, kiln_vector x, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done);

/* A = alpha x y^T + A. */
kiln_status kiln_ger(kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_matrix a, cl_command_queue queue,
                     cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* kiln_ger() under its BLAS name for complex data. */
kiln_status kiln_geru(kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_matrix a, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* A = alpha x y^H + A. */
kiln_status kiln_gerc(kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_matrix a, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* A = alpha x x^T + A, for a symmetric A. */
kiln_status kiln_syr(kiln_scalar alpha, kiln_vector x, kiln_matrix a, cl_command_queue queue, cl_uint wait_count,
                     const cl_event *wait_list, cl_event *done);

/* A = alpha x x^T + A, for a symmetric packed A. */
kiln_status kiln_spr(kiln_scalar alpha, kiln_vector x, kiln_matrix a, cl_command_queue queue, cl_uint wait_count,
                     const cl_event *wait_list, cl_event *done);

/* A = alpha x x^H + A, for a Hermitian A and a real alpha. */
kiln_status kiln_her(kiln_scalar alpha, kiln_vector x, kiln_matrix a, cl_command_queue queue, cl_uint wait_count,
                     const cl_event *wait_list, cl_event *done);

/* A = alpha x x^H + A, for a Hermitian packed A and a real alpha. */
kiln_status kiln_hpr(kiln_scalar alpha, kiln_vector x, kiln_matrix a, cl_command_queue queue, cl_uint wait_count,
                     const cl_event *wait_list, cl_event *done);

/* A = alpha x y^T + alpha y x^T + A, for a symmetric A. */
kiln_status kiln_syr2(kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_matrix a, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* A = alpha x y^T + alpha y x^T + A, for a symmetric packed A. */
kiln_status kiln_spr2(kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_matrix a, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* A = alpha x y^H + conj(alpha) y x^H + A, for a Hermitian A. */
kiln_status kiln_her2(kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_matrix a, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* A = alpha x y^H + conj(alpha) y x^H + A, for a Hermitian packed A. */
kiln_status kiln_hpr2(kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_matrix a, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* ---- Level 3 ----
 * A symmetric, Hermitian or triangular operand is a view of its stored triangle. C may be F32 when A and B are F16 or
 * BF16. */

/* C = alpha A B + beta C. One of A and B may be F16 or BF16 and the other F32. C then has either of their types.
 *
 * If A and B are I8, A B is summed exactly, over a depth of at most KILN_MAX_I8_DEPTH, and C is one of these:
 * - F16, BF16 or F32. Each sum is rounded to F32, and the rest is as for F32 operands.
 * - I32. Alpha and beta are whole numbers on the host, and the arithmetic with them wraps modulo 2^32. */
kiln_status kiln_gemm(kiln_scalar alpha, kiln_matrix a, kiln_matrix b, kiln_scalar beta, kiln_matrix c,
                      cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* What kiln_gemm_ex() applies to each element last. */
typedef int32_t kiln_activation;
enum {
  KILN_IDENTITY = 0,
  KILN_RELU = 1,      /* max(x, 0) */
  KILN_GELU = 2,      /* x (1 + erf(x / sqrt 2)) / 2 */
  KILN_GELU_TANH = 3, /* x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2 */
  KILN_SILU = 4       /* x / (1 + exp(-x)) */
};

/* The flags of kiln_gemm_options. */
enum {
  KILN_NO_SPLIT = 1 << 0,       /* emulate no precision: no 16-bit terms for F32 and C32, no residues for F64 and C64 */
  KILN_BIAS_PER_ROW = 1 << 1,   /* add bias[i] to row i of C */
  KILN_BIAS_PER_COLUMN = 1 << 2 /* add bias[j] to column j of C */
};

/* The rarer choices of a product. Zero the struct, then set size to its sizeof, so that later fields can be added. */
typedef struct kiln_gemm_options {
  uint32_t size;
  uint32_t flags;
  kiln_activation activation; /* for real types; an I32 C takes only KILN_RELU */
  uint32_t reserved;
  kiln_vector bias;   /* with one of the two bias flags; F16, BF16 or F32 if C is one of those, else of C's type */
  kiln_matrix addend; /* of C's type and size. Unless it is all zeros, beta scales it, and C is only written. */

  /* For I8 operands and a floating-point C: F32 factors for each row and each column of A B. All zeros means none. */
  kiln_vector row_scales, column_scales;
} kiln_gemm_options;

/* C = activation(alpha A B + beta addend + bias), where C is the default addend. Null options give kiln_gemm(). */
kiln_status kiln_gemm_ex(kiln_scalar alpha, kiln_matrix a, kiln_matrix b, kiln_scalar beta, kiln_matrix c,
                         const kiln_gemm_options *options, cl_command_queue queue, cl_uint wait_count,
                         const cl_event *wait_list, cl_event *done);

/* C = alpha A B + beta C, in the triangle that C names. */
kiln_status kiln_gemmt(kiln_scalar alpha, kiln_matrix a, kiln_matrix b, kiln_scalar beta, kiln_matrix c,
                       cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* The side of B on which a symmetric, Hermitian or triangular A stands. */
typedef int32_t kiln_side;
enum { KILN_LEFT = 0, KILN_RIGHT = 1 };

/* C = alpha A B + beta C, or alpha B A + beta C, for a symmetric A. */
kiln_status kiln_symm(kiln_side side, kiln_scalar alpha, kiln_matrix a, kiln_matrix b, kiln_scalar beta, kiln_matrix c,
                      cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* C = alpha A B + beta C, or alpha B A + beta C, for a Hermitian A. */
kiln_status kiln_hemm(kiln_side side, kiln_scalar alpha, kiln_matrix a, kiln_matrix b, kiln_scalar beta, kiln_matrix c,
                      cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* C = alpha A A^T + beta C, for a symmetric C. */
kiln_status kiln_syrk(kiln_scalar alpha, kiln_matrix a, kiln_scalar beta, kiln_matrix c, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* C = alpha A A^H + beta C, for a Hermitian C and real scalars. */
kiln_status kiln_herk(kiln_scalar alpha, kiln_matrix a, kiln_scalar beta, kiln_matrix c, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* C = alpha A B^T + alpha B A^T + beta C, for a symmetric C. */
kiln_status kiln_syr2k(kiln_scalar alpha, kiln_matrix a, kiln_matrix b, kiln_scalar beta, kiln_matrix c,
                       cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* C = alpha A B^H + conj(alpha) B A^H + beta C, for a Hermitian C and a real beta. */
kiln_status kiln_her2k(kiln_scalar alpha, kiln_matrix a, kiln_matrix b, kiln_scalar beta, kiln_matrix c,
                       cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* B = alpha A B, or alpha B A, for a triangular A. */
kiln_status kiln_trmm(kiln_side side, kiln_scalar alpha, kiln_matrix a, kiln_matrix b, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* Overwrites B with the solution X of A X = alpha B, or of X A = alpha B, for a triangular A. */
kiln_status kiln_trsm(kiln_side side, kiln_scalar alpha, kiln_matrix a, kiln_matrix b, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* ---- Factorisations ----
 * F32, F64, C32 and C64. Factors are stored as LAPACK stores them. Pivots are I32 or I64 and count from 0, as
 * kiln_laswp() takes them. Pivots and tau have min(m, n) elements for an m-by-n A, unless a comment says otherwise.
 *
 * info is one I32 for each batch member. It becomes 0, or else the position, counted from 1, of the first zero on the
 * factor's diagonal or of the first leading minor that is not positive definite. That member's solution or inverse is
 * then undefined, and the other members are not affected. */

/* How a factored matrix is applied: as it is, transposed, or transposed and conjugated. */
typedef int32_t kiln_operation;
enum { KILN_NO_TRANSPOSE = 0, KILN_TRANSPOSE = 1, KILN_ADJOINT = 2 };

/* Overwrites A with L and U of A = P L U, by partial pivoting. A singular matrix is factored to the end. */
kiln_status kiln_getrf(kiln_matrix a, kiln_vector pivots, kiln_vector info, cl_command_queue queue, cl_uint wait_count,
                       const cl_event *wait_list, cl_event *done);

/* Overwrites B with the solution X of operation(A) X = B, from what kiln_getrf() left of a square A. */
kiln_status kiln_getrs(kiln_operation operation, kiln_matrix a, kiln_vector pivots, kiln_matrix b,
                       cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* kiln_getrf() of a square A, and then overwrites B with the solution X of A X = B. */
kiln_status kiln_gesv(kiln_matrix a, kiln_vector pivots, kiln_matrix b, kiln_vector info, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* Overwrites what kiln_getrf() left of a square A with the inverse of A. */
kiln_status kiln_getri(kiln_matrix a, kiln_vector pivots, kiln_vector info, cl_command_queue queue, cl_uint wait_count,
                       const cl_event *wait_list, cl_event *done);

/* Overwrites the stored triangle of a positive definite A with L of A = L L^H, or with U of A = U^H U. */
kiln_status kiln_potrf(kiln_matrix a, kiln_vector info, cl_command_queue queue, cl_uint wait_count,
                       const cl_event *wait_list, cl_event *done);

/* Overwrites B with the solution X of A X = B, from the triangle that kiln_potrf() left. */
kiln_status kiln_potrs(kiln_matrix a, kiln_matrix b, cl_command_queue queue, cl_uint wait_count,
                       const cl_event *wait_list, cl_event *done);

/* kiln_potrf() and then kiln_potrs(). */
kiln_status kiln_posv(kiln_matrix a, kiln_matrix b, kiln_vector info, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done);

/* Overwrites A with R of A = Q R, and below the diagonal with the Householder vectors whose reflectors make up Q. */
kiln_status kiln_geqrf(kiln_matrix a, kiln_vector tau, cl_command_queue queue, cl_uint wait_count,
                       const cl_event *wait_list, cl_event *done);

/* C = operation(Q) C, or C operation(Q), for the square Q of the first tau.length reflectors that kiln_geqrf() left in
 * A. For complex types this is LAPACK's UNMQR. */
kiln_status kiln_ormqr(kiln_side side, kiln_operation operation, kiln_matrix a, kiln_vector tau, kiln_matrix c,
                       cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* Overwrites an m-by-n A, whose first tau.length columns hold reflectors from kiln_geqrf(), with the first n columns
 * of their Q. It needs tau.length <= n <= m. For complex types this is LAPACK's UNGQR. */
kiln_status kiln_orgqr(kiln_matrix a, kiln_vector tau, cl_command_queue queue, cl_uint wait_count,
                       const cl_event *wait_list, cl_event *done);

/* Solves A X = B for an m-by-n A of full rank: by least squares if m >= n, and else with the least norm. B has
 * max(m, n) rows; the first m hold the right-hand sides, and the first n become X. A and tau become what kiln_geqrf()
 * leaves of A, or of its transpose if m < n. A may be conjugated, and is then factored as it is stored. */
kiln_status kiln_gels(kiln_matrix a, kiln_vector tau, kiln_matrix b, kiln_vector info, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* ---- Beyond BLAS ---- */

/* One product of kiln_gemm_batch(). Its offsets are added to those of the views. */
typedef struct kiln_gemm_item {
  int64_t a_offset, b_offset, c_offset;
  double alpha[2], beta[2]; /* real part, imaginary part */
} kiln_gemm_item;

/* C = alpha A B + beta C for each item, in one launch. The items are copied before the call returns. */
kiln_status kiln_gemm_batch(int64_t count, const kiln_gemm_item *items, kiln_matrix a, kiln_matrix b, kiln_matrix c,
                            cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* One update of kiln_axpy_batch(). Its offsets are added to those of the views. */
typedef struct kiln_axpy_item {
  int64_t x_offset, y_offset;
  double alpha[2]; /* real part, imaginary part */
} kiln_axpy_item;

/* y = alpha x + y for each item, in one launch. The items are copied before the call returns. */
kiln_status kiln_axpy_batch(int64_t count, const kiln_axpy_item *items, kiln_vector x, kiln_vector y,
                            cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* B = alpha A, between any two real types or any two complex types. Transpose or conjugate the view of A. */
kiln_status kiln_omatcopy(kiln_scalar alpha, kiln_matrix a, kiln_matrix b, cl_command_queue queue, cl_uint wait_count,
                          const cl_event *wait_list, cl_event *done);

/* How a window moves along one axis of an image. It stops at
 * (size + 2 padding - dilation (window - 1) - 1) / stride + 1 places. */
typedef struct kiln_window_axis {
  int64_t size, window, padding, stride, dilation;
} kiln_window_axis;

/* A window that slides over an image. An image is a matrix with a row for each channel and a column for each pixel,
 * pixel (y, x) being column y * width.size + x. Its patches are a matrix with a row for each (channel, window y,
 * window x) and a column for each place (y, x) of the window, the last index varying fastest in both. */
typedef struct kiln_window {
  kiln_window_axis height, width;
  uint32_t flipped; /* 0 for cross-correlation; 1 for convolution, which reverses the window along both axes */
  uint32_t reserved[3];
} kiln_window;

/* Gathers the patches of an image, with zeros for the padding. */
kiln_status kiln_im2col(const kiln_window *window, kiln_matrix image, kiln_matrix patches, cl_command_queue queue,
                        cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* image = beta image + each element of patches, added to the pixel that kiln_im2col() takes it from. */
kiln_status kiln_col2im(const kiln_window *window, kiln_matrix patches, kiln_scalar beta, kiln_matrix image,
                        cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* result = filters times the patches of the image. filters has a row for each output channel. */
kiln_status kiln_convgemm(const kiln_window *window, kiln_matrix filters, kiln_matrix image, kiln_matrix result,
                          cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* ---- The library ---- */

/* The library's version, as "major.minor.patch". */
const char *kiln_version(void);

/* The device that the KILN_DEVICE variable names: gpu, cpu, an index, or part of a name. Without it, the first GPU, or
 * else the first device. If nothing matches, kiln_last_error() lists the devices. */
kiln_status kiln_default_device(cl_device_id *device);

/* Stands in for a buffer, to compile ahead of time. A call whose output is in it checks its arguments and builds the
 * programs that the same call on real buffers would run, but enqueues no work. Its inputs may be in it too. */
cl_mem kiln_placeholder(void);

/* Names the folders of the disk cache and of tuned profiles, in UTF-8, in place of KILN_CACHE_DIR, KILN_PROFILE_DIR and
 * their defaults. Null leaves one as it is, and "" means none. A context reads its profile at its first call. */
kiln_status kiln_set_folders(const char *cache_folder, const char *profile_folder);

/* Releases the scratch buffers whose work is complete. */
void kiln_trim_scratch(void);

/* Releases all that Kiln holds for a context: programs, scratch, and its references to the context and its queues.
 * Calls on other threads and work in flight are not disturbed, and the context can still be used. */
void kiln_release_context(cl_context context);

/* kiln_release_context() for every context. */
void kiln_release_all(void);

/* Makes sure that new programs are in the disk cache. It has nothing to do: the call that builds a program saves it. */
void kiln_flush_disk_cache(void);

/* Deletes this user's entries from the disk cache, and nothing else in its folder. */
kiln_status kiln_clear_disk_cache(void);

/* The device time of all the timed launches of one kernel. */
typedef struct kiln_kernel_time {
  char name[48];
  uint64_t launches;
  double seconds;
} kiln_kernel_time;

/* Starts timing the kernels of this thread's calls. Their queues need CL_QUEUE_PROFILING_ENABLE. */
void kiln_start_timing(void);

/* Stops timing, and waits for the timed kernels. Gives the device's seconds from the start of the first to the end of
 * the last, and fills in up to capacity kernels, the longest first, and their count. seconds and count may be null. */
kiln_status kiln_stop_timing(double *seconds, size_t capacity, kiln_kernel_time *kernels, size_t *count);

/* Counts since the process began, over all contexts. */
typedef struct kiln_statistics {
  uint64_t builds;        /* programs compiled from source */
  uint64_t memory_hits;   /* programs found in memory */
  uint64_t disk_hits;     /* programs loaded from the disk cache */
  uint64_t launches;      /* kernels enqueued */
  uint64_t scratch_bytes; /* device memory held now */
  uint64_t fallbacks;     /* times that a call gave up a path and took another */
  uint64_t reserved[2];
} kiln_statistics;

/* The counts as they stand. */
kiln_statistics kiln_get_statistics(void);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
