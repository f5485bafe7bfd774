/* CLBlast's C interface: its statuses, its types, and what the kinds of signatures.h mean in it. */
#pragma once
#include "compat/call.h"
#include "compat/signatures.h"

/* Those that are not OpenCL's own error codes. Operands count up in the order A, B, C, x, y. */
typedef enum {
  INVALID_MATRIX_A = -1022,
  INVALID_DIMENSION = -1017,
  INVALID_LEADING_DIMENSION_A = -1016,
  INVALID_INCREMENT_X = -1013,
  INVALID_INCREMENT_Y = -1012,
  INSUFFICIENT_MEMORY_A = -1011,
  INVALID_BATCH_COUNT = -2049,
  NO_DOUBLE_PRECISION = -2044,
  INVALID_VECTOR_SCALAR = -2043,
  INSUFFICIENT_MEMORY_SCALAR = -2042,
  UNKNOWN_ERROR = -2040
} clblast_status;

clblast_status status_for(kiln_status status);

/* Translates a call and enqueues it. */
clblast_status run(blas_call *call, const cl_command_queue *queue, cl_event *event);

static inline cl_command_queue queue_at(const cl_command_queue *queue) { return queue ? *queue : NULL; }

/* The value of a scalar of one of the types below. */
double complex scalar_at(const void *scalar, size_t size, kiln_type type);

/* A precision is Kiln's type, the type of a scalar, and the type of a real scalar. */
#define HALF KILN_F16, cl_half, cl_half
#define SINGLE KILN_F32, float, float
#define DOUBLE KILN_F64, double, double
#define COMPLEX KILN_C32, cl_float2, float
#define DOUBLE_COMPLEX KILN_C64, cl_double2, double

#define PARAMETER_LAYOUT() , int layout
#define PARAMETER_CHOICE(name, letters, first) , int name
#define PARAMETER_SIZE(name) , size_t name
#define PARAMETER_SCALAR(T, name) , T name
#define PARAMETER_ARRAY(name) , cl_mem name, size_t name##_offset
#define PARAMETER_INPUT(T, name) PARAMETER_ARRAY(name)
#define PARAMETER_RESULT() PARAMETER_ARRAY(result)
#define PARAMETER_VECTOR(name) PARAMETER_ARRAY(name), size_t name##_stride
#define PARAMETER_MATRIX PARAMETER_VECTOR
#define PARAMETER_END

/* These expand where `type` is Kiln's type. */
#define FIELD_LAYOUT() .layout = layout,
#define FIELD_CHOICE(name, letters, first) .name = (name),
#define FIELD_SIZE(name) .name = (int64_t)(name),
#define FIELD_SCALAR(T, name) .name = scalar_at(&(name), sizeof(T), type),
#define FIELD_ARRAY(name) .name = {name, (int64_t)name##_offset, 1},
#define FIELD_INPUT(T, name) FIELD_ARRAY(name)
#define FIELD_RESULT() FIELD_ARRAY(result)
#define FIELD_VECTOR(name) .name = {name, (int64_t)name##_offset, (int64_t)name##_stride},
#define FIELD_MATRIX FIELD_VECTOR
#define FIELD_END

/* Defines a function that takes a signature's arguments and then others. It gathers the former in `call`, and returns
 * the value of `outcome`. */
#define ENTRY(symbol, blas, kiln_type_, signature, outcome, ...)                                                       \
  EXPORT clblast_status symbol(LIST(PARAMETER_, signature), __VA_ARGS__) {                                             \
    const kiln_type type = kiln_type_;                                                                                 \
    blas_call call = {.routine = (blas), .type = type, EACH(FIELD_, signature)};                                       \
    return outcome;                                                                                                    \
  }
#define QUEUE_AND_EVENT cl_command_queue *queue, cl_event *event
