/* A product of small integers, which is exact wherever it runs. */
#pragma once
#include <cblas.h>
#include <stdbool.h>
#include <stdlib.h>

/* C += A B, where A(i, l) = i % 7, B(l, j) = j % 5 and C is all 1, with a gap after each column of C. */
static inline bool multiplies_by(__typeof__(cblas_sgemm) *sgemm, int n, int k) {
  int stride = n + 1;
  float *a = malloc(sizeof(float) * (size_t)(2 * n * k + stride * n)), *b = a + n * k, *c = b + n * k;
  for (int i = 0; i < n * k; i++) {
    a[i] = (float)(i % n % 7);
    b[i] = (float)(i / k % 5);
  }
  for (int i = 0; i < stride * n; i++)
    c[i] = 1;
  sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, k, 1, a, n, b, k, 1, c, stride);
  bool is_right = true;
  for (int i = 0; i < stride * n; i++)
    is_right &= c[i] == (float)(i % stride == n ? 1 : 1 + k * (i % stride % 7) * (i / stride % 5));
  free(a);
  return is_right;
}

static inline bool multiplies(int n, int k) { return multiplies_by(cblas_sgemm, n, k); }
static inline bool small(void) { return multiplies(40, 30); }
