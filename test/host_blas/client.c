/* A program that calls BLAS and checks the results. Its argument names what it does. */
#include <CL/cl.h>
#include <cblas.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_int reads_before_failure = -1;

/* Takes the place of OpenCL's own function, to make the device fail in the middle of a call. */
__attribute__((visibility("default"))) cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer,
                                                                  cl_bool blocking_read, size_t offset, size_t size,
                                                                  void *ptr, cl_uint num_events_in_wait_list,
                                                                  const cl_event *event_wait_list, cl_event *event) {
  __typeof__(clEnqueueReadBuffer) *real = dlsym(RTLD_NEXT, "clEnqueueReadBuffer");
  if (reads_before_failure-- == 0)
    return CL_OUT_OF_RESOURCES;
  return real(command_queue, buffer, blocking_read, offset, size, ptr, num_events_in_wait_list, event_wait_list, event);
}

/* C += A B, where A(i, l) = i % 7, B(l, j) = j % 5 and C is all 1, with a gap after each column of C. */
static bool multiplies(int n, int k) {
  int stride = n + 1;
  float *a = malloc(sizeof(float) * (size_t)(2 * n * k + stride * n)), *b = a + n * k, *c = b + n * k;
  for (int i = 0; i < n * k; i++) {
    a[i] = (float)(i % n % 7);
    b[i] = (float)(i / k % 5);
  }
  for (int i = 0; i < stride * n; i++)
    c[i] = 1;
  cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, k, 1, a, n, b, k, 1, c, stride);
  bool is_right = true;
  for (int i = 0; i < stride * n; i++)
    is_right &= c[i] == (float)(i % stride == n ? 1 : 1 + k * (i % stride % 7) * (i / stride % 5));
  free(a);
  return is_right;
}

static bool small(void) { return multiplies(40, 30); }
static bool large(void) { return multiplies(1700, 3); }
static bool repeated(void) { return multiplies(256, 256) && multiplies(257, 256) && multiplies(300, 256); }

static bool failing(void) {
  reads_before_failure = 1;
  return large() && small();
}

static bool forking(void) {
  int status = small() ? 0 : 1;
  pid_t child = fork();
  if (child == 0)
    _exit(small() ? status : 1);
  return waitpid(child, &status, 0) == child && status == 0 && small();
}

static void *multiply_often(void *failures) {
  for (int i = 0; i < 20; i++)
    *(atomic_int *)failures += !small();
  return NULL;
}

static bool threads(void) {
  pthread_t all[8];
  atomic_int failures = 0;
  for (int i = 0; i < 8; i++)
    pthread_create(&all[i], NULL, multiply_often, &failures);
  for (int i = 0; i < 8; i++)
    pthread_join(all[i], NULL);
  return failures == 0;
}

/* As in reference BLAS: an increment of 0 accumulates, inputs are not read with alpha 0, and GEMV with no columns and
 * SCAL with a negative increment do nothing. */
static bool edges(void) {
  float x[] = {1, 2, 3}, y = 10;
  cblas_saxpy(3, 2, x, 1, &y, 0);
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 1, 1, 9, 0, NULL, 9, NULL, 1, 2, &y, 1);
  cblas_sgemv(CblasColMajor, CblasNoTrans, 1, 0, 1, x, 1, x, 1, 5, &y, 1);
  cblas_sscal(1, 7, &y, -1);
  return y == 44;
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    bool (*run)(void);
  } scenes[] = {{"small", small},     {"large", large},     {"repeated", repeated}, {"failing", failing},
                {"forking", forking}, {"threads", threads}, {"edges", edges}};
  for (size_t i = 0; argc == 2 && i < sizeof scenes / sizeof *scenes; i++)
    if (!strcmp(argv[1], scenes[i].name))
      return scenes[i].run() ? EXIT_SUCCESS : EXIT_FAILURE;
  return EXIT_FAILURE;
}
