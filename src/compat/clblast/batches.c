/* CLBlast's batched routines, and its GEMM with a temporary buffer. */
#include "entry.h"
#include <stdlib.h>

/* Arrays of scalars of the call's type, and of offsets, with an element for each item. */
typedef struct {
  const void *alphas, *betas;
  const size_t *offsets[3];
  size_t count;
} item_arrays;

static void copy_scalar(double parts[2], const void *scalars, size_t index, kiln_type type) {
  size_t size = kiln_type_size(type);
  double complex scalar = scalar_at((const char *)scalars + index * size, size, type);
  parts[0] = creal(scalar);
  parts[1] = cimag(scalar);
}

static kiln_status enqueue_axpy_items(const blas_work *w, item_arrays in, kiln_axpy_item *items, cl_command_queue queue,
                                      cl_event *event) {
  for (size_t i = 0; i < in.count; i++) {
    items[i] = (kiln_axpy_item){.x_offset = (int64_t)in.offsets[0][i], .y_offset = (int64_t)in.offsets[1][i]};
    copy_scalar(items[i].alpha, in.alphas, i, w->views[0].type);
  }
  return kiln_axpy_batch((int64_t)in.count, items, kiln_column(w->views[0], 0), kiln_column(w->views[1], 0), queue, 0,
                         NULL, event);
}

static kiln_status enqueue_gemm_items(const blas_work *w, item_arrays in, kiln_gemm_item *items, cl_command_queue queue,
                                      cl_event *event) {
  for (size_t i = 0; i < in.count; i++) {
    items[i] =
        (kiln_gemm_item){(int64_t)in.offsets[0][i], (int64_t)in.offsets[1][i], (int64_t)in.offsets[2][i], {0}, {0}};
    copy_scalar(items[i].alpha, in.alphas, i, w->views[0].type);
    copy_scalar(items[i].beta, in.betas, i, w->views[0].type);
  }
  return kiln_gemm_batch((int64_t)in.count, items, w->views[0], w->views[1], w->views[2], queue, 0, NULL, event);
}

static CLBlastStatusCode run_items(const blas_call *call, item_arrays in, const cl_command_queue *queue,
                                   cl_event *event) {
  bool is_gemm = call->routine == GEMM;
  if (in.count == 0)
    return CLBlastInvalidBatchCount;
  if (!in.alphas || !in.offsets[0] || !in.offsets[1] || (is_gemm && (!in.betas || !in.offsets[2])))
    return CLBlastInvalidValue;
  void *items = calloc(in.count, is_gemm ? sizeof(kiln_gemm_item) : sizeof(kiln_axpy_item));
  if (!items)
    return CLBlastOpenCLOutOfHostMemory;
  blas_work work;
  translate(call, &work);
  /* Here alone CLBlast lets an input's leading dimension be short, so that its rows or columns overlap. Kiln can read
   * such a view too, without the mark that its helpers put on it. */
  for (int i = 0; is_gemm && i < 2; i++)
    work.views[i].flags &= KILN_CONJUGATE;
  kiln_status status = is_gemm ? enqueue_gemm_items(&work, in, items, queue_at(queue), event)
                               : enqueue_axpy_items(&work, in, items, queue_at(queue), event);
  free(items);
  return status_for(status);
}

static CLBlastStatusCode run_strided(const blas_call *call, const size_t strides[3], size_t count,
                                     const cl_command_queue *queue, cl_event *event) {
  if (count == 0)
    return CLBlastInvalidBatchCount;
  blas_work work;
  translate(call, &work);
  for (int i = 0; i < 3; i++)
    work.views[i] = kiln_batched(work.views[i], (int64_t)count, (int64_t)strides[i]);
  return status_for(enqueue(&work, queue_at(queue), event));
}

/* The kinds of argument that only batches have. */
#define PARAMETER_SCALARS(T, name) , const T *name
#define PARAMETER_LISTED(name) , cl_mem name, const size_t *name##_offsets, size_t name##_stride
#define PARAMETER_STRIDED(name) PARAMETER_MATRIX(name), size_t name##_batch_stride
#define FIELD_SCALARS(T, name)
#define FIELD_LISTED(name) .name = {name, 0, (int64_t)name##_stride},
#define FIELD_STRIDED FIELD_MATRIX

#define AXPY_BATCHED_SIGNATURE(T) SIZE(n), SCALARS(T, alphas), LISTED(x), LISTED(y)
#define AXPY_BATCHED(symbol, precision) AXPY_BATCHED_IN(symbol, precision)
#define AXPY_BATCHED_IN(symbol, type, T, R)                                                                            \
  ENTRY(symbol, AXPY, type, (AXPY_BATCHED_SIGNATURE(T)),                                                               \
        run_items(&call, (item_arrays){alphas, NULL, {x_offsets, y_offsets}, count}, queue, event), size_t count,      \
        CLBLAST_C_QUEUE)

#define GEMM_BATCHED_SIGNATURE(T) GEMM_SHAPE, SCALARS(T, alphas), LISTED(a), LISTED(b), SCALARS(T, betas), LISTED(c)
#define GEMM_BATCHED(symbol, precision) GEMM_BATCHED_IN(symbol, precision)
#define GEMM_BATCHED_IN(symbol, type, T, R)                                                                            \
  ENTRY(symbol, GEMM, type, (GEMM_BATCHED_SIGNATURE(T)),                                                               \
        run_items(&call, (item_arrays){alphas, betas, {a_offsets, b_offsets, c_offsets}, count}, queue, event),        \
        size_t count, CLBLAST_C_QUEUE)

#define GEMM_STRIDED_SIGNATURE(T) GEMM_SHAPE, SCALAR(T, alpha), STRIDED(a), STRIDED(b), SCALAR(T, beta), STRIDED(c)
#define GEMM_STRIDED(symbol, precision) GEMM_STRIDED_IN(symbol, precision)
#define GEMM_STRIDED_IN(symbol, type, T, R)                                                                            \
  ENTRY(symbol, GEMM, type, (GEMM_STRIDED_SIGNATURE(T)),                                                               \
        run_strided(&call, (size_t[]){a_batch_stride, b_batch_stride, c_batch_stride}, count, queue, event),           \
        size_t count, CLBLAST_C_QUEUE)

/* Kiln keeps its own scratch, so the caller's buffer need have no size. */
#define GEMM_WITH_BUFFER(symbol, precision) GEMM_WITH_BUFFER_IN(symbol, precision)
#define GEMM_WITH_BUFFER_IN(symbol, type, T, R)                                                                        \
  ENTRY(symbol, GEMM, type, (GEMM_SIGNATURE(T, R)), ((void)temporary, run(&call, queue, event)), CLBLAST_C_QUEUE,      \
        cl_mem temporary)

AXPY_BATCHED(CLBlastHaxpyBatched, HALF)
AXPY_BATCHED(CLBlastSaxpyBatched, SINGLE)
AXPY_BATCHED(CLBlastDaxpyBatched, DOUBLE)
AXPY_BATCHED(CLBlastCaxpyBatched, COMPLEX)
AXPY_BATCHED(CLBlastZaxpyBatched, DOUBLE_COMPLEX)
GEMM_BATCHED(CLBlastHgemmBatched, HALF)
GEMM_BATCHED(CLBlastSgemmBatched, SINGLE)
GEMM_BATCHED(CLBlastDgemmBatched, DOUBLE)
GEMM_BATCHED(CLBlastCgemmBatched, COMPLEX)
GEMM_BATCHED(CLBlastZgemmBatched, DOUBLE_COMPLEX)
GEMM_STRIDED(CLBlastHgemmStridedBatched, HALF)
GEMM_STRIDED(CLBlastSgemmStridedBatched, SINGLE)
GEMM_STRIDED(CLBlastDgemmStridedBatched, DOUBLE)
GEMM_STRIDED(CLBlastCgemmStridedBatched, COMPLEX)
GEMM_STRIDED(CLBlastZgemmStridedBatched, DOUBLE_COMPLEX)
GEMM_WITH_BUFFER(CLBlastHgemmWithTempBuffer, HALF)
GEMM_WITH_BUFFER(CLBlastSgemmWithTempBuffer, SINGLE)
GEMM_WITH_BUFFER(CLBlastDgemmWithTempBuffer, DOUBLE)
GEMM_WITH_BUFFER(CLBlastCgemmWithTempBuffer, COMPLEX)
GEMM_WITH_BUFFER(CLBlastZgemmWithTempBuffer, DOUBLE_COMPLEX)
