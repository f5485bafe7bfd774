/* C = A B on the default device. With CBLAS this would be:
 *   cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 2, 2, 3, 1, a, 3, b, 2, 0, c, 2); */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS 1 /* for clCreateCommandQueue, which every system has */
#include <kiln.h>
#include <stdio.h>

int main(void) {
  float a[] = {1, 2, 3, 4, 5, 6}, b[] = {7, 8, 9, 10, 11, 12}, c[4] = {0};

  cl_device_id device;
  if (kiln_default_device(&device) != KILN_SUCCESS) {
    fprintf(stderr, "%s\n", kiln_last_error());
    return 1;
  }
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem a_buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof a, a, NULL);
  cl_mem b_buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof b, b, NULL);
  cl_mem c_buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof c, NULL, NULL);

  kiln_matrix a_view = kiln_row_major(a_buffer, KILN_F32, 2, 3, 3);
  kiln_matrix b_view = kiln_row_major(b_buffer, KILN_F32, 3, 2, 2);
  kiln_matrix c_view = kiln_row_major(c_buffer, KILN_F32, 2, 2, 2);
  if (kiln_gemm(kiln_real(1), a_view, b_view, kiln_real(0), c_view, queue, 0, NULL, NULL) != KILN_SUCCESS) {
    fprintf(stderr, "%s\n", kiln_last_error());
    return 1;
  }
  clEnqueueReadBuffer(queue, c_buffer, CL_TRUE, 0, sizeof c, c, 0, NULL, NULL);
  printf("%g %g\n%g %g\n", c[0], c[1], c[2], c[3]);

  clReleaseMemObject(a_buffer);
  clReleaseMemObject(b_buffer);
  clReleaseMemObject(c_buffer);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return c[0] == 58 && c[1] == 64 && c[2] == 139 && c[3] == 154 ? 0 : 1;
}
