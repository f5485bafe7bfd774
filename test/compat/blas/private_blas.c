/* A BLAS of a few functions, which says who it is: its DDOT returns IDENTITY. It has 64-bit integers if that is 64.
 * Like MKL, it stores a complex result through a hidden first argument. */
#include <complex.h>
#include <stddef.h>
#include <stdint.h>

#if IDENTITY == 64
typedef int64_t integer;
#else
typedef int32_t integer;
#endif

const void *last_return_address;

double ddot_(void) {
  last_return_address = __builtin_return_address(0);
  return IDENTITY;
}

integer isamax_(const integer *n, const float *x) {
  integer best = 0;
  for (integer i = 1; i < *n; i++)
    best = x[i] > x[best] ? i : best;
  return *n > 0 ? best + 1 : 0;
}

float sasum_(const integer *n, const float *x) { return *n > 0 ? *x : 0; }

void zdotc_(double complex *result, const integer *n, const double complex *x, const integer *x_stride,
            const double complex *y) {
  (void)x_stride;
  *result = *n > 0 ? conj(*x) * *y : 0;
}

/* Only what it takes to show how it was called. */
void saxpy_(const integer *n, const float *alpha, const float *x, const integer *x_stride, float *y) {
  (void)alpha, (void)x, (void)x_stride;
  *y = *n < 0 ? -1 : 1;
}

/* Weighs its arguments, which are more than any routine has, in registers of both kinds and on the stack. */
double cblas_dasum(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, double p, double q,
                   double r, double s, double t, double u, double v, double w, double x) {
  return (double)(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j) + 11 * p + 12 * q +
         13 * r + 14 * s + 15 * t + 16 * u + 17 * v + 18 * w + 19 * x;
}

/* Weak, so that the compiler leaves the call below to the dynamic linker. */
__attribute__((weak)) void xerbla_(const char *name, int *position) { *position = *name != 0; }

int dtrsm_(void) {
  int position = 1;
  xerbla_("DTRSM ", &position);
  return position;
}
