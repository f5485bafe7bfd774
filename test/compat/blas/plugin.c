/* A module with a BLAS of its own, as Python's extensions have. */
#include <complex.h>
#include <stdbool.h>
#include <stdint.h>

double ddot_(const int64_t *n, const double *x, const int64_t *x_stride, const double *y, const int64_t *y_stride);
void zdotc_(double complex *result, const int64_t *n, const double complex *x, const int64_t *x_stride,
            const double complex *y, const int64_t *y_stride);
void saxpy_(const int64_t *n, const float *alpha, const float *x, const int64_t *x_stride, float *y,
            const int64_t *y_stride);
int dtrsm_(const char *side, const char *triangle, const char *transposition, const char *diagonal, const int64_t *m,
           const int64_t *n, const double *alpha, const double *a, const int64_t *lda, double *b, const int64_t *ldb);
double cblas_dasum(long, long, long, long, long, long, long, long, long, long, double, double, double, double, double,
                   double, double, double, double);
extern const void *last_return_address;

static const int64_t zero = 0, one = 1;

/* An empty product goes to the host in every mode. With optimisation, this call is a jump. */
double identity_by_jump(void) { return ddot_(&zero, 0, &one, 0, &one); }
int identity(void) { return (int)ddot_(&zero, 0, &one, 0, &one); }

/* Whether the BLAS saw this module as its caller, so that nothing stood between them. */
bool calls_directly(void) {
  intptr_t distance = identity() ? (intptr_t)last_return_address - (intptr_t)identity : 0;
  return distance > -4096 && distance < 4096;
}

bool keeps_arguments(void) {
  return cblas_dasum(0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19) == 2469;
}

bool keeps_hidden_result(void) {
  double complex x = 2 * I, y = 3, result = 0;
  zdotc_(&result, &one, &x, &one, &y, &one);
  return result == -6 * I;
}

/* The length is 1 in its low half. */
bool has_long_integers(void) {
  const int64_t negative = -(one << 32) + 1;
  float x = 5, y = 0;
  saxpy_(&negative, &x, &x, &one, &y, &one);
  return y == -1;
}

void xerbla_(const char *name, int *position) {
  (void)name;
  *position = 42;
}

bool has_own_handler(void) {
  double a = 1;
  return dtrsm_("?", "U", "N", "N", &one, &one, &a, &a, &one, &a, &one) == 42;
}
