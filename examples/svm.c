/* Kiln on shared virtual memory. A buffer made with CL_MEM_USE_HOST_PTR on an SVM allocation is that same memory, so
 * nothing is copied. */
#include <kiln.h>
#include <stdio.h>

enum { N = 1000, SKIPPED = 77 };

int main(void) {
  cl_device_id device;
  if (kiln_default_device(&device) != KILN_SUCCESS) {
    fprintf(stderr, "%s\n", kiln_last_error());
    return 1;
  }
  cl_device_svm_capabilities svm = 0;
  clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, NULL);
  if (!svm) {
    puts("This device has no shared virtual memory.");
    return SKIPPED;
  }
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);

  size_t size = sizeof(float) * 2 * N;
  float *x = clSVMAlloc(context, CL_MEM_READ_WRITE, size, 0);
  if (!x || clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, x, size, 0, NULL, NULL) != CL_SUCCESS)
    return 1;
  float *y = x + N;
  for (int i = 0; i < N; i++) {
    x[i] = (float)i;
    y[i] = 1;
  }
  clEnqueueSVMUnmap(queue, x, 0, NULL, NULL);

  /* The buffer must start where the allocation does. A pointer into it becomes an offset. */
  cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, size, x, NULL);
  kiln_vector x_view = kiln_contiguous(buffer, KILN_F32, N);
  if (kiln_axpy(kiln_real(2), x_view, kiln_vector_at(x_view, y - x), queue, 0, NULL, NULL) != KILN_SUCCESS) {
    fprintf(stderr, "%s\n", kiln_last_error());
    return 1;
  }

  int wrong = 0;
  clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, x, size, 0, NULL, NULL);
  for (int i = 0; i < N; i++)
    wrong += y[i] != (float)(2 * i + 1);
  printf("%d of %d elements are wrong\n", wrong, N);
  clEnqueueSVMUnmap(queue, x, 0, NULL, NULL);

  clFinish(queue);
  clReleaseMemObject(buffer);
  clSVMFree(context, x);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return wrong ? 1 : 0;
}
