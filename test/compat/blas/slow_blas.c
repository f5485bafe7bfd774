/* A host BLAS that any device beats. Its SGEMM takes only column-major matrices that are not transposed. */
#include "fortran.h"
#include <unistd.h>

void sgemm_(const char *transpose_a, const char *transpose_b, const int *m, const int *n, const int *k,
            const float *alpha, const float *a, const int *lda, const float *b, const int *ldb, const float *beta,
            float *c, const int *ldc) {
  (void)transpose_a, (void)transpose_b;
  for (int j = 0; j < *n; j++)
    for (int i = 0; i < *m; i++) {
      float sum = 0;
      for (int l = 0; l < *k; l++)
        sum += a[i + l * *lda] * b[l + j * *ldb];
      c[i + j * *ldc] = *alpha * sum + *beta * c[i + j * *ldc];
    }
  sleep(1);
}

/* As in reference CBLAS, this goes through whichever sgemm_ the program has. */
void cblas_sgemm(enum CBLAS_ORDER Order, enum CBLAS_TRANSPOSE TransA, enum CBLAS_TRANSPOSE TransB, int M, int N, int K,
                 float alpha, const float *A, int lda, const float *B, int ldb, float beta, float *C, int ldc) {
  sgemm_in_fortran(Order, TransA, TransB, M, N, K, alpha, A, lda, B, ldb, beta, C, ldc);
}
