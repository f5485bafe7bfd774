/* The least that the device can do: copy a problem's bytes, or launch a kernel that does nothing. */
#include "library.h"
#include <math.h>

static cl_kernel empty_kernel;
static cl_mem copy_buffers[2];
static size_t copy_size;

bool open_yardstick(library *self) {
  (void)self;
  return true;
}

/* A copy of half the bytes reads and writes as many in all as the problem does. */
bool prepare_copy(library *self, const problem *p) {
  copy_size = (size_t)ceil(p->bytes / 2);
  for (int i = 0; i < LENGTH(copy_buffers); i++) {
    if (copy_buffers[i])
      self->memory->destroy(copy_buffers[i]);
    copy_buffers[i] = self->memory->create(copy_size);
  }
  return !clEnqueueFillBuffer(opencl_queue, copy_buffers[0], &(cl_uchar){0x5a}, 1, 0, copy_size, 0, NULL, NULL);
}

int call_copy(library *self) { return self->memory->copy(copy_buffers[1], 0, copy_buffers[0], copy_size); }

/* The kernel is given the problem's buffers, since a driver does some work for each. */
bool prepare_launch(library *self, const problem *p) {
  if (!empty_kernel) {
    const char *source = "kernel void empty(global char *a, global char *b, global char *c) {}";
    cl_program program = clCreateProgramWithSource(opencl_context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &opencl_device, "", NULL, NULL);
    empty_kernel = clCreateKernel(program, "empty", NULL);
    clReleaseProgram(program);
  }
  int operands = 0, error = CL_SUCCESS;
  for (operand_name name = A; name < OPERAND_COUNT; name++)
    operands += p->operands[name].use != 0;
  for (int i = 0; i < 3 && !error; i++)
    error = clSetKernelArg(empty_kernel, (cl_uint)i, sizeof(cl_mem), i < operands ? &self->memory->buffers[i] : NULL);
  return !error;
}

int call_launch(library *self) {
  size_t one = 1;
  (void)self;
  return clEnqueueNDRangeKernel(opencl_queue, empty_kernel, 1, NULL, &one, &one, 0, NULL, NULL);
}
