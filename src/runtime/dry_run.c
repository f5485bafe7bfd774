#include "dry_run.h"

static bool set_empty_arguments(cl_kernel kernel, const launch_shape *shape) {
  static const char zeros[4096]; /* as much as any driver takes for all of a kernel's arguments */
  for (cl_uint i = 0; i < shape->argument_count; i++) {
    size_t size = shape->argument_sizes[i];
    if (size > sizeof zeros || clSetKernelArg(kernel, i, size ? size : sizeof(cl_mem), zeros) != CL_SUCCESS)
      return false;
  }
  return true;
}

void dry_run(cl_context context, cl_device_id id, cl_program handle, const char *name, const launch_shape *shape) {
  cl_kernel kernel = clCreateKernel(handle, name, NULL);
  if (!kernel)
    return;
  cl_command_queue queue = set_empty_arguments(kernel, shape) ? clCreateCommandQueue(context, id, 0, NULL) : NULL;
  if (queue) {
    size_t group[] = {shape->group_size, 1};
    size_t all[] = {(size_t)round_up(shape->is_large ? LARGE_LAUNCH : 1, (int64_t)shape->group_size), 1};
    clEnqueueNDRangeKernel(queue, kernel, 2, NULL, all, group, 0, NULL, NULL);
    clFinish(queue);
    clReleaseCommandQueue(queue);
  }
  clReleaseKernel(kernel);
}
