/* Fits a Gaussian process to noisy samples of a curve, and predicts between them with error bars.
 *
 * With K + noise I = L L^T for the samples' covariance K, the mean at new points is k^T (K + noise I)^-1 y, and the
 * variance is 1 - |L^-1 k|^2. The host waits only once, for the results. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS 1 /* for clCreateCommandQueue, which every system has */
#include <kiln.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 500, POINTS = 9 };
static const float NOISE = 0.1F, LENGTH_SCALE = 0.15F;

static void require(bool condition, const char *complaint) {
  if (!condition) {
    fprintf(stderr, "%s\n", complaint);
    exit(EXIT_FAILURE);
  }
}

static void check(kiln_status status) { require(status == KILN_SUCCESS, kiln_last_error()); }

static float curve(float x) { return sinf(7 * x) + x; }
static float covariance(float x, float y) { return expf(-(x - y) * (x - y) / (2 * LENGTH_SCALE * LENGTH_SCALE)); }
static float sample_at(int i) { return (float)i / (SAMPLES - 1); }
static float point_at(int j) { return (float)(j + 1) / (POINTS + 1); }

/* Evenly spread about zero, with a standard deviation of NOISE. */
static float noise_at(int i) { return NOISE * sqrtf(12) * (fmodf((float)(i * i) * 0.618034F, 1) - 0.5F); }

typedef struct {
  float k[SAMPLES][SAMPLES], cross[POINTS][SAMPLES], y[SAMPLES]; /* by columns */
  float mean[POINTS], explained[POINTS];
  cl_int info;
} model;

static void describe(model *m) {
  for (int i = 0; i < SAMPLES; i++) {
    m->y[i] = curve(sample_at(i)) + noise_at(i);
    for (int j = 0; j <= i; j++)
      m->k[j][i] = covariance(sample_at(i), sample_at(j)) + (i == j ? NOISE * NOISE : 0);
    for (int j = 0; j < POINTS; j++)
      m->cross[j][i] = covariance(sample_at(i), point_at(j));
  }
}

/* The whole model lies in one buffer, and each of its fields is a view. */
#define OFFSET(field) ((int64_t)(offsetof(model, field) / sizeof(float)))
#define MATRIX(field, rows, columns) kiln_at(kiln_col_major(buffer, KILN_F32, rows, columns, rows), OFFSET(field))

static void fit_and_predict(cl_mem buffer, cl_command_queue queue) {
  kiln_matrix l = kiln_lower(MATRIX(k, SAMPLES, SAMPLES)), cross = MATRIX(cross, SAMPLES, POINTS);
  kiln_matrix y = MATRIX(y, SAMPLES, 1);
  check(kiln_posv(l, y, kiln_element(buffer, KILN_I32, OFFSET(info)), queue, 0, NULL, NULL));
  check(kiln_gemm(kiln_real(1), kiln_transpose(cross), y, kiln_real(0), MATRIX(mean, POINTS, 1), queue, 0, NULL, NULL));

  check(kiln_trsm(KILN_LEFT, kiln_real(1), l, cross, queue, 0, NULL, NULL));
  kiln_vector columns = kiln_vector_batched(kiln_column(cross, 0), POINTS, SAMPLES);
  kiln_vector explained = kiln_vector_batched(kiln_element(buffer, KILN_F32, OFFSET(explained)), POINTS, 1);
  check(kiln_dot(columns, columns, explained, queue, 0, NULL, NULL));
}

int main(void) {
  static model m;
  describe(&m);

  cl_device_id device;
  check(kiln_default_device(&device));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof m, &m, NULL);
  fit_and_predict(buffer, queue);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof m, &m, 0, NULL, NULL);
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);

  require(m.info == 0, "The covariance is not positive definite.");
  bool fits = true;
  for (int j = 0; j < POINTS; j++) {
    float x = point_at(j), deviation = sqrtf(1 - m.explained[j]);
    printf("x = %.1f: %6.3f +- %.3f, where the curve has %6.3f\n", x, m.mean[j], deviation, curve(x));
    fits &= fabsf(m.mean[j] - curve(x)) < 4 * deviation && deviation < NOISE / 2;
  }
  return fits ? EXIT_SUCCESS : EXIT_FAILURE;
}
