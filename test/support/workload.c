#include "workload.h"
#include <stdio.h>
#include <stdlib.h>

/* Each call is a product of this shape. */
static const struct {
  const char *name;
  int rows, columns, depth;
} shapes[WORKLOADS] = {
    [AXPY] = {"axpy", 1000, 1, 1}, [AXPY_BATCH] = {"axpy_batch", 100, 2, 1}, [LONG_DOT] = {"long dot", 1, 1, 100000},
    [GEMV] = {"gemv", 90, 1, 200}, [GEMM] = {"gemm", 130, 130, 130},         [DEEP_GEMM] = {"deep gemm", 16, 16, 16384},
};

const char *workload_name(workload_kind kind) { return shapes[kind].name; }

cl_context context_of(cl_command_queue queue) {
  cl_context context = NULL;
  clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
  return context;
}

cl_command_queue make_lone_queue(cl_device_id id) {
  return clCreateCommandQueue(clCreateContext(NULL, 1, &id, NULL, NULL, NULL), id, 0, NULL);
}

void release_lone_queue(cl_command_queue queue) {
  cl_context context = context_of(queue);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

cl_context make_context_of_two(cl_device_id id, cl_device_id ids[2]) {
  cl_platform_id platform;
  cl_uint count = 0;
  ids[0] = ids[1] = id;
  clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, ids, &count);
  if (count < 2)
    puts("The platform has one device, so no context holds two.");
  return clCreateContext(NULL, count < 2 ? 1 : 2, ids, NULL, NULL, NULL);
}

static cl_mem make_ones(cl_context context, int count) {
  float *ones = malloc((size_t)count * sizeof *ones);
  for (int i = 0; i < count; i++)
    ones[i] = 1;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, (size_t)count * sizeof *ones, ones, NULL);
  free(ones);
  return buffer;
}

workload make_workload(workload_kind kind, cl_command_queue queue) {
  return (workload){kind, 0, queue, make_ones(context_of(queue), shapes[kind].rows * shapes[kind].depth),
                    .output = make_ones(context_of(queue), shapes[kind].rows * shapes[kind].columns)};
}

kiln_status run_workload(workload *w, cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  int m = shapes[w->kind].rows, n = shapes[w->kind].columns, k = shapes[w->kind].depth;
  kiln_matrix a = kiln_col_major(w->input, KILN_F32, m, k, m), b = kiln_col_major(w->input, KILN_F32, k, n, k);
  kiln_matrix c = kiln_col_major(w->output, KILN_F32, m, n, m);
  kiln_vector x = kiln_column(b, 0), y = kiln_column(c, 0);
  kiln_scalar one = kiln_real(1);
  kiln_axpy_item items[] = {{.y_offset = m, .alpha = {1}}, {.alpha = {1}}};
  kiln_status status;
  switch (w->kind) {
  case AXPY: status = kiln_axpy(one, kiln_column(a, 0), y, w->queue, wait_count, wait_list, done); break;
  case AXPY_BATCH:
    status = kiln_axpy_batch(2, items, kiln_column(a, 0), y, w->queue, wait_count, wait_list, done);
    break;
  case LONG_DOT: status = kiln_dot(x, x, y, w->queue, wait_count, wait_list, done); break;
  case GEMV: status = kiln_gemv(one, a, x, one, y, w->queue, wait_count, wait_list, done); break;
  default: status = kiln_gemm(one, a, b, one, c, w->queue, wait_count, wait_list, done);
  }
  w->calls += status == KILN_SUCCESS;
  return status;
}

bool workload_is_right(const workload *w, cl_event after) {
  int count = shapes[w->kind].rows * shapes[w->kind].columns, depth = shapes[w->kind].depth;
  float expected = (float)(w->kind == LONG_DOT && w->calls > 0 ? depth : 1 + depth * w->calls);
  float *output = calloc((size_t)count, sizeof *output);
  bool right = clEnqueueReadBuffer(w->queue, w->output, CL_TRUE, 0, (size_t)count * sizeof *output, output,
                                   after != NULL, after ? &after : NULL, NULL) == CL_SUCCESS;
  for (int i = 0; i < count && right; i++)
    right = output[i] == expected;
  free(output);
  return right;
}

void free_workload(workload *w) {
  clReleaseMemObject(w->input);
  clReleaseMemObject(w->output);
}

bool workload_passes(workload_kind kind, cl_command_queue queue, int calls) {
  workload w = make_workload(kind, queue);
  cl_event last = NULL;
  for (int i = 0; i < calls; i++) {
    cl_event before = last;
    if (run_workload(&w, before != NULL, &before, &last) != KILN_SUCCESS)
      fprintf(stderr, "%s\n", kiln_last_error());
    else if (before)
      clReleaseEvent(before);
  }
  bool passes = w.calls == calls && workload_is_right(&w, last);
  if (last)
    clReleaseEvent(last);
  free_workload(&w);
  return passes;
}
