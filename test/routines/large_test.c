/* Indices beyond 32 bits, and a device that is nearly full. */
#include "support/vectors.h"

static const int64_t FOUR_GIB = INT64_C(1) << 32;

static cl_mem make_buffer(int64_t bytes) {
  if (bytes > here.device.max_allocation) {
    print_message("The device allows no buffer of %lld bytes.\n", (long long)bytes);
    skip();
  }
  cl_mem buffer = clCreateBuffer(here.context, 0, (size_t)bytes, NULL, NULL);
  assert_non_null(buffer);
  return buffer;
}

static void needs_a_gpu(void) {
  if (here.device.is_cpu) {
    print_message("On a CPU this would take most of the host's memory.\n");
    skip();
  }
}

/* With the library's own copy: NVIDIA's clEnqueueFillBuffer() goes wrong beyond 32 bits. */
static void fill_with_ones(cl_mem buffer, kiln_type type, int64_t count) {
  sample one = VALUES(type, 1);
  assert_succeeds(
      kiln_copy(kiln_strided(one.view.buffer, type, count, 0), kiln_contiguous(buffer, type, count), ON_QUEUE));
  free_sample(&one);
}

static double element_of(cl_mem buffer, kiln_type type, int64_t index) {
  value element;
  size_t size = kiln_type_size(type);
  assert_int_equal(
      clEnqueueReadBuffer(here.queue, buffer, CL_TRUE, (size_t)index * size, size, &element, 0, NULL, NULL),
      CL_SUCCESS);
  return creal(decode(&element, type, 0));
}

/* Only two pages are touched, so a CPU can do it too. */
static void strides_pass_two_to_the_31(void **state) {
  (void)state;
  int64_t far = FOUR_GIB / 2 + 5;
  cl_mem buffer = make_buffer(2 * (far + 1));
  sample x = VALUES(KILN_F16, 3, 4), norm = VALUES(KILN_F32, 0);
  assert_succeeds(kiln_copy(vector_of(&x), kiln_strided(buffer, KILN_F16, 2, far), ON_QUEUE));
  assert_succeeds(kiln_nrm2(kiln_strided(buffer, KILN_F16, 2, -far), vector_of(&norm), ON_QUEUE));
  assert_true(element_of(buffer, KILN_F16, far) == 4);
  ASSERT_VALUES(&norm, 5);
  free_sample(&x);
  clReleaseMemObject(buffer);
}

static void vectors_pass_two_to_the_32(void **state) {
  (void)state;
  needs_a_gpu();
  int64_t length = FOUR_GIB + 4096, peak = length - 3;
  kiln_vector x = kiln_contiguous(make_buffer(2 * length), KILN_F16, length);
  sample index = VALUES(KILN_I64, -1), sum = VALUES(KILN_F32, 0);
  fill_with_ones(x.buffer, KILN_F16, length);
  assert_succeeds(kiln_scal(kiln_real(2), x, ON_QUEUE));
  assert_succeeds(kiln_asum(x, vector_of(&sum), ON_QUEUE));
  assert_succeeds(kiln_scal(kiln_real(-4), kiln_slice(x, peak, 1), ON_QUEUE));
  assert_succeeds(kiln_iamax(x, vector_of(&index), ON_QUEUE));
  ASSERT_VALUES(&sum, 2 * (double)length);
  ASSERT_VALUES(&index, (double)peak);
  assert_true(element_of(x.buffer, KILN_F16, peak) == -8 && element_of(x.buffer, KILN_F16, length - 1) == 2);
  clReleaseMemObject(x.buffer);
}

static void a_product_passes_two_to_the_32(void **state) {
  (void)state;
  needs_a_gpu();
  const int64_t n = 65600, k = 64;
  kiln_matrix c = kiln_col_major(make_buffer(2 * n * n), KILN_F16, n, n, n);
  kiln_matrix a = kiln_col_major(make_buffer(2 * n * k), KILN_F16, n, k, n);
  sample least = VALUES(KILN_I64, -1), greatest = VALUES(KILN_I64, -1);
  fill_with_ones(a.buffer, KILN_F16, n * k);
  fill_with_ones(c.buffer, KILN_F16, n * n);
  assert_succeeds(kiln_scal(kiln_real(2), kiln_row(a, n - 1), ON_QUEUE));
  assert_succeeds(kiln_gemm(kiln_real(1), a, kiln_transpose(a), kiln_real(1), c, ON_QUEUE));
  assert_succeeds(kiln_imin(kiln_contiguous(c.buffer, KILN_F16, n * n), vector_of(&least), ON_QUEUE));
  assert_succeeds(kiln_imax(kiln_contiguous(c.buffer, KILN_F16, n * n), vector_of(&greatest), ON_QUEUE));
  ASSERT_VALUES(&least, 0);
  ASSERT_VALUES(&greatest, (double)(n * n - 1));
  assert_true(element_of(c.buffer, KILN_F16, 0) == (double)k + 1);
  assert_true(element_of(c.buffer, KILN_F16, n * n - 1) == 4 * (double)k + 1);
  clReleaseMemObject(a.buffer);
  clReleaseMemObject(c.buffer);
}

enum { MOST_BALLAST = 256, SMALLEST_BALLAST = 64 << 20 };

/* Takes memory until the device has less than SMALLEST_BALLAST left, or all that it claims to have is taken. */
static int take_ballast(cl_mem ballast[MOST_BALLAST]) {
  cl_ulong left = 0;
  clGetDeviceInfo(here.id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof left, &left, NULL);
  int count = 0;
  for (size_t bytes = (size_t)min64(FOUR_GIB, here.device.max_allocation);
       bytes >= SMALLEST_BALLAST && count < MOST_BALLAST;) {
    cl_mem buffer = bytes <= left ? clCreateBuffer(here.context, 0, bytes, NULL, NULL) : NULL;
    if (buffer && clEnqueueFillBuffer(here.queue, buffer, &count, sizeof count, 0, 16, 0, NULL, NULL) == CL_SUCCESS &&
        clFinish(here.queue) == CL_SUCCESS) {
      ballast[count++] = buffer;
      left -= bytes;
    } else {
      if (buffer)
        clReleaseMemObject(buffer);
      bytes /= 2;
    }
  }
  return count;
}

static void a_large_product_runs_on_a_nearly_full_device(void **state) {
  (void)state;
  needs_a_gpu();
  allow_fallbacks();
  const int64_t n = 8192;
  kiln_matrix a = kiln_col_major(make_buffer(4 * n * n), KILN_F32, n, n, n), c = a;
  c.buffer = make_buffer(4 * n * n);
  sample sum = VALUES(KILN_F32, 0);
  fill_with_ones(a.buffer, KILN_F32, n * n);
  fill_with_ones(c.buffer, KILN_F32, n * n);
  clFinish(here.queue);
  kiln_trim_scratch();
  cl_mem ballast[MOST_BALLAST];
  int count = take_ballast(ballast);
  kiln_status status = kiln_gemm(kiln_real(1), a, a, kiln_real((double)n), c, ON_QUEUE);
  clFinish(here.queue);
  for (int i = 0; i < count; i++)
    clReleaseMemObject(ballast[i]);
  assert_succeeds(status);
  assert_succeeds(kiln_sum(kiln_contiguous(c.buffer, KILN_F32, n * n), vector_of(&sum), ON_QUEUE));
  ASSERT_VALUES(&sum, (double)(2 * n * n * n));
  clReleaseMemObject(a.buffer);
  clReleaseMemObject(c.buffer);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(strides_pass_two_to_the_31),
      cmocka_unit_test(vectors_pass_two_to_the_32),
      cmocka_unit_test(a_product_passes_two_to_the_32),
      cmocka_unit_test(a_large_product_runs_on_a_nearly_full_device),
  };
  return RUN_TESTS(tests, argc, argv);
}
