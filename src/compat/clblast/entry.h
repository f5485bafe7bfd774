/* What the entry points of CLBlast's C interface share, and what each kind of argument in signatures.h means there. */
#pragma once
#include "compat/call.h"
#include "compat/signatures.h"
#include "kiln/clblast_c.h"

/* CLBlast's status for a reason of Kiln's, and the operand to blame. */
CLBlastStatusCode status_naming(kiln_reason reason, kiln_operand operand);

static inline CLBlastStatusCode status_for(kiln_status status) {
  return status_naming(kiln_status_reason(status), kiln_status_operand(status));
}

/* Translates a call and enqueues it. */
CLBlastStatusCode run(blas_call *call, const cl_command_queue *queue, cl_event *event);

static inline cl_command_queue queue_at(const cl_command_queue *queue) { return queue ? *queue : NULL; }

/* The value of a scalar of one of the types below. */
double complex scalar_at(const void *scalar, size_t size, kiln_type type);

/* A precision is Kiln's type, the type of a scalar, and the type of a real scalar. */
#define HALF KILN_F16, cl_half, cl_half
#define SINGLE KILN_F32, float, float
#define DOUBLE KILN_F64, double, double
#define COMPLEX KILN_C32, cl_float2, float
#define DOUBLE_COMPLEX KILN_C64, cl_double2, double

#define TYPE_OF_transpose_a CLBlastTranspose
#define TYPE_OF_transpose_b CLBlastTranspose
#define TYPE_OF_triangle CLBlastTriangle
#define TYPE_OF_side CLBlastSide
#define TYPE_OF_diagonal CLBlastDiagonal

#define PARAMETER_LAYOUT() , CLBlastLayout layout
#define PARAMETER_CHOICE(name, letters, first) , TYPE_OF_##name name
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
  EXPORTED CLBlastStatusCode symbol(LIST(PARAMETER_, signature), __VA_ARGS__) {                                        \
    const kiln_type type = kiln_type_;                                                                                 \
    blas_call call = {.routine = (blas), .type = type, EACH(FIELD_, signature)};                                       \
    return outcome;                                                                                                    \
  }
