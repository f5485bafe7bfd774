/* Solves A x = b by conjugate gradients. The step lengths are ratios of dot products, which stay on the device, so the
 * host enqueues every iteration without waiting for any. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS 1 /* for clCreateCommandQueue, which every system has */
#include <kiln.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 400, ITERATIONS = 20 };

static cl_context context;
static cl_command_queue queue;

#define ON_QUEUE queue, 0, NULL, NULL

static void check(kiln_status status) {
  if (status != KILN_SUCCESS) {
    fprintf(stderr, "%s\n", kiln_last_error());
    exit(EXIT_FAILURE);
  }
}

static kiln_vector make_vector(int64_t length, float *values) {
  cl_mem_flags flags = values ? CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE;
  return kiln_contiguous(clCreateBuffer(context, flags, (size_t)length * sizeof(float), values, NULL), KILN_F32,
                         length);
}

static kiln_scalar ratio(double sign, kiln_vector above, kiln_vector below) {
  return kiln_over(kiln_times(kiln_real(sign), above), below);
}

/* x starts as zeros and the residual as b. */
static void solve(kiln_matrix a, kiln_vector x, kiln_vector residual) {
  kiln_vector direction = make_vector(N, NULL), image = make_vector(N, NULL), dots = make_vector(3, NULL);
  kiln_vector curvature = kiln_slice(dots, 2, 1);
  check(kiln_copy(residual, direction, ON_QUEUE));
  check(kiln_dot(residual, residual, kiln_slice(dots, 0, 1), ON_QUEUE));
  for (int i = 0; i < ITERATIONS; i++) {
    kiln_vector old_square = kiln_slice(dots, i % 2, 1), new_square = kiln_slice(dots, 1 - i % 2, 1);
    check(kiln_gemv(kiln_real(1), a, direction, kiln_real(0), image, ON_QUEUE));
    check(kiln_dot(direction, image, curvature, ON_QUEUE));
    check(kiln_axpy(ratio(1, old_square, curvature), direction, x, ON_QUEUE));
    check(kiln_axpy(ratio(-1, old_square, curvature), image, residual, ON_QUEUE));
    check(kiln_dot(residual, residual, new_square, ON_QUEUE));
    check(kiln_axpby(kiln_real(1), residual, ratio(1, new_square, old_square), direction, ON_QUEUE));
  }
  clReleaseMemObject(direction.buffer);
  clReleaseMemObject(image.buffer);
  clReleaseMemObject(dots.buffer);
}

int main(void) {
  /* A(i, j) = 2^-|i - j| is positive definite, with a condition number under 9. The solution is cos(i). */
  static float a[N * N], b[N], x[N];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      a[i * N + j] = ldexpf(1, -abs(i - j));
      b[i] += a[i * N + j] * cosf((float)j);
    }

  cl_device_id device;
  check(kiln_default_device(&device));
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  kiln_matrix matrix = kiln_row_major(make_vector(N * N, a).buffer, KILN_F32, N, N, N);
  kiln_vector solution = make_vector(N, x), residual = make_vector(N, b);
  solve(matrix, solution, residual);
  clEnqueueReadBuffer(queue, solution.buffer, CL_TRUE, 0, sizeof x, x, 0, NULL, NULL);

  float squares = 0;
  for (int i = 0; i < N; i++)
    squares += powf(x[i] - cosf((float)i), 2);
  printf("After %d iterations the error's norm is %.1e.\n", ITERATIONS, sqrtf(squares));

  clReleaseMemObject(matrix.buffer);
  clReleaseMemObject(solution.buffer);
  clReleaseMemObject(residual.buffer);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return sqrtf(squares) < 1e-4F ? EXIT_SUCCESS : EXIT_FAILURE;
}
