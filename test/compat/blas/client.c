/* A program that is linked to Kiln alone, calls BLAS and checks the results. */
#include "fortran.h"
#include "products.h"
#include "scenes.h"
#include <CL/cl.h>
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

void crotg_(float *a, const float *b, float *cosine, float *sine);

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

/* Likewise, to give the device an allocation limit of ALLOCATION_LIMIT bytes. */
__attribute__((visibility("default"))) cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name,
                                                              size_t param_value_size, void *param_value,
                                                              size_t *param_value_size_ret) {
  __typeof__(clGetDeviceInfo) *real = dlsym(RTLD_NEXT, "clGetDeviceInfo");
  cl_int error = real(device, param_name, param_value_size, param_value, param_value_size_ret);
  const char *limit = getenv("ALLOCATION_LIMIT");
  if (limit && param_value && param_name == CL_DEVICE_MAX_MEM_ALLOC_SIZE)
    *(cl_ulong *)param_value = strtoul(limit, NULL, 10);
  return error;
}

static bool large(void) { return multiplies(1700, 3); }

/* C has three panels, the last of them short, in either layout and with the other operand cut across its lines. */
static bool panels(void) {
  enum { LONG = 3100, SHORT = 1100, DEPTH = 2 };
  static float a[LONG * DEPTH], c[LONG * SHORT];
  for (int i = 0; i < LONG * DEPTH; i++)
    a[i] = (float)(i % 13);
  for (int by_rows = 0; by_rows < 2; by_rows++) {
    if (by_rows)
      cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, LONG, SHORT, DEPTH, 1, a, LONG, a, LONG, 1, c, SHORT);
    else
      cblas_sgemm(CblasColMajor, CblasNoTrans, CblasTrans, SHORT, LONG, DEPTH, 1, a, LONG, a, LONG, 0, c, SHORT);
    for (int i = 0; i < LONG * SHORT; i++)
      CHECK(c[i] == (float)(1 + by_rows) * (a[i % SHORT] * a[i / SHORT] + a[LONG + i % SHORT] * a[LONG + i / SHORT]));
  }
  return true;
}

/* As a program that uses LAPACK too, this calls through both interfaces. */
static bool repeated(void) {
  return multiplies_by(sgemm_in_fortran, 256, 256) && multiplies(257, 256) && multiplies(300, 256);
}

/* As NumPy does around LAPACK: a matrix is transposed by one COPY for each row, and back again. It follows products
 * that open the device. Each element size has a loop of its own. */
static bool transposing(void) {
  enum { ROWS = 4099, ROW_BYTES = 4096, FLOATS = ROWS * ROW_BYTES / 4 };
  static float a[FLOATS], t[FLOATS], back[FLOATS];
  typedef void copy_function(int, const void *, int, void *, int);
  static const char *const names[] = {"cblas_scopy", "cblas_dcopy", "cblas_zcopy"};
  for (int i = 0; i < FLOATS; i++)
    a[i] = (float)i;
  for (int which = 0; which < 3; which++) {
    copy_function *copy = dlsym(RTLD_DEFAULT, names[which]);
    int parts = 1 << which, columns = ROW_BYTES / 4 / parts;
    memset(back, 0, sizeof back);
    for (int j = 0; j < columns; j++)
      copy(ROWS, a + j * parts, columns, t + j * ROWS * parts, 1);
    for (int j = 0; j < columns; j++)
      copy(ROWS, t + j * ROWS * parts, 1, back + j * parts, columns);
    for (int i = 0; i < FLOATS; i++)
      CHECK(back[i] == a[i] && t[(i % 1024 / parts * ROWS + i / 1024) * parts + i % parts] == a[i]);
  }
  return true;
}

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

/* A parent that has only run calls on the host leaves the device to its child. */
static bool fork_then_open(void) {
  int status;
  cblas_sscal(0, 2, NULL, 1);
  pid_t child = fork();
  if (child == 0)
    _exit(!small());
  return waitpid(child, &status, 0) == child && status == 0;
}

static bool fork_after_own_opencl(void) {
  cl_platform_id platform;
  cl_device_id device;
  CHECK(!clGetPlatformIDs(1, &platform, NULL) && !clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  return fork_then_open();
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
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 1, 1, 3, 0, x, 3, x, 1, 2, &y, 1);
  cblas_sgemv(CblasColMajor, CblasNoTrans, 1, 0, 1, x, 1, x, 1, 5, &y, 1);
  cblas_sscal(1, 7, &y, -1);
  return y == 44;
}

/* With an alpha of zero, A and B are not read. Some host BLASes do read them, so this scene runs without one. */
static bool unread(void) {
  float y = 10;
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 1, 1, 9, 0, NULL, 9, NULL, 1, 2, &y, 1);
  return y == 20;
}

/* A complex ROTG only reads b, so Fortran may pass a constant, which lies in memory that cannot be written. */
static bool constant(void) {
  static const float b[2] = {4, 0};
  float a[2] = {3, 0}, cosine, sine[2];
  crotg_(a, b, &cosine, sine);
  return fabsf(a[0] - 5) < 1e-5F && fabsf(cosine - 0.6F) < 1e-6F;
}

/* The vectors are longer than a tile. Only a sum in F64 keeps the ones beside 2^30. */
static bool reductions(void) {
  enum { LENGTH = 3001 };
  static float x[LENGTH], ones[LENGTH];
  for (int i = 0; i < LENGTH; i++)
    x[i] = ones[i] = 1;
  x[700] = 0x1p30F;
  x[2900] = -0x1p30F;
  bool is_right = cblas_sdsdot(LENGTH, 5, x, -1, ones, 1) == LENGTH + 3 && cblas_isamax(LENGTH, x, 1) == 700 &&
                  cblas_isamax(1100, x + 702, 2) == 1099 && cblas_sasum(LENGTH, ones, 1) == LENGTH &&
                  fabsf(cblas_snrm2(2500, ones, 1) - 50) < 1e-4F;
  x[2950] = NAN;
  return is_right && cblas_isamax(LENGTH, x, 1) == 2950;
}

/* A band with ones on three diagonals, and a packed triangle of ones. Each is larger than a tile. */
static bool structures(void) {
  enum { ORDER = 600 };
  static float ones[ORDER * (ORDER + 1) / 2], y[ORDER];
  for (size_t i = 0; i < sizeof ones / sizeof *ones; i++)
    ones[i] = 1;
  cblas_sgbmv(CblasColMajor, CblasNoTrans, ORDER, ORDER, 1, 1, 1, ones, 3, ones, 1, 0, y, 1);
  cblas_sspmv(CblasRowMajor, CblasUpper, 50, 1, ones, ones, 1, 1, y, 1);
  bool is_right = true;
  for (int i = 0; i < ORDER; i++)
    is_right &= y[i] == (float)(3 - (i == 0 || i == ORDER - 1) + (i < 50 ? 50 : 0));
  return is_right;
}

int main(int argc, char **argv) {
  static const scene scenes[] = {SCENE(small),
                                 SCENE(large),
                                 SCENE(panels),
                                 SCENE(repeated),
                                 SCENE(transposing),
                                 SCENE(failing),
                                 SCENE(forking),
                                 SCENE(fork_then_open),
                                 SCENE(fork_after_own_opencl),
                                 SCENE(threads),
                                 SCENE(edges),
                                 SCENE(constant),
                                 SCENE(reductions),
                                 SCENE(structures),
                                 SCENE(unread),
                                 {0}};
  return run_scenes(scenes, argc, argv);
}
