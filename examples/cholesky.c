/* A blocked Cholesky factorisation, A = L L^T, in place on views of one buffer.
 *
 * Nearly all the work is TRSM and SYRK on the device. Only the small blocks on the diagonal visit the host. */
#include <kiln.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { ORDER = 500, BLOCK = 96 };

static void require(bool condition, const char *complaint) {
  if (!condition) {
    fprintf(stderr, "%s\n", complaint);
    exit(EXIT_FAILURE);
  }
}

static void check(kiln_status status) { require(status == KILN_SUCCESS, kiln_last_error()); }

/* Factorises the lower triangle of a column-major block. Mapping it waits for the updates that came before. */
static void factorise_on_host(kiln_matrix block, cl_command_queue queue) {
  int64_t n = block.rows, stride = block.column_stride;
  size_t start = sizeof(float) * (size_t)block.offset, bytes = sizeof(float) * (size_t)((n - 1) * stride + n);
  float *a =
      clEnqueueMapBuffer(queue, block.buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, start, bytes, 0, NULL, NULL, NULL);
  require(a != NULL, "The block could not be mapped.");
  for (int64_t j = 0; j < n; j++) {
    float *column = a + j * stride;
    for (int64_t p = 0; p < j; p++)
      for (int64_t i = j; i < n; i++)
        column[i] -= a[i + p * stride] * a[j + p * stride];
    require(column[j] > 0, "The matrix is not positive definite.");
    float root = sqrtf(column[j]);
    for (int64_t i = j; i < n; i++)
      column[i] /= root;
  }
  clEnqueueUnmapMemObject(queue, block.buffer, a, 0, NULL, NULL);
}

/* Replaces the lower triangle of A with L. The upper triangle is neither read nor written. */
static void factorise(kiln_matrix a, cl_command_queue queue) {
  for (int64_t done = 0; done < a.rows; done += BLOCK) {
    int64_t size = a.rows - done < BLOCK ? a.rows - done : BLOCK, next = done + size, left = a.rows - next;
    kiln_matrix diagonal = kiln_block(a, done, done, size, size);
    kiln_matrix below = kiln_block(a, next, done, left, size);
    kiln_matrix rest = kiln_block(a, next, next, left, left);

    factorise_on_host(diagonal, queue);
    check(kiln_trsm(KILN_RIGHT, kiln_real(1), kiln_transpose(kiln_lower(diagonal)), below, queue, 0, NULL, NULL));
    check(kiln_syrk(kiln_real(-1), below, kiln_real(1), kiln_lower(rest), queue, 0, NULL, NULL));
  }
}

/* A positive definite matrix whose elements fade with their distance from the diagonal. */
static float element(int row, int column) { return 1 / (1 + (float)abs(row - column)); }

static double largest_error(const float *l) {
  double largest = 0;
  for (int j = 0; j < ORDER; j++)
    for (int i = j; i < ORDER; i++) {
      double error = -element(i, j);
      for (int p = 0; p <= j; p++)
        error += (double)l[i + p * ORDER] * l[j + p * ORDER];
      largest = fabs(error) > largest || isnan(error) ? fabs(error) : largest;
    }
  return largest;
}

int main(void) {
  static float a[ORDER * ORDER];
  for (int i = 0; i < ORDER * ORDER; i++)
    a[i] = element(i % ORDER, i / ORDER);

  cl_device_id device;
  check(kiln_default_device(&device));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof a, a, NULL);

  factorise(kiln_col_major(buffer, KILN_F32, ORDER, ORDER, ORDER), queue);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof a, a, 0, NULL, NULL);
  double error = largest_error(a);
  printf("The largest element of L L^T - A is %.1e.\n", error);

  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return error < 1e-5 ? EXIT_SUCCESS : EXIT_FAILURE;
}
