/* A host BLAS that any device beats. Its SGEMM takes only column-major matrices that are not transposed. */
#include <cblas.h>
#include <unistd.h>

void cblas_sgemm(enum CBLAS_ORDER Order, enum CBLAS_TRANSPOSE TransA, enum CBLAS_TRANSPOSE TransB, int M, int N, int K,
                 float alpha, const float *A, int lda, const float *B, int ldb, float beta, float *C, int ldc) {
  (void)Order, (void)TransA, (void)TransB;
  for (int j = 0; j < N; j++)
    for (int i = 0; i < M; i++) {
      float sum = 0;
      for (int l = 0; l < K; l++)
        sum += A[i + l * lda] * B[l + j * ldb];
      C[i + j * ldc] = alpha * sum + beta * C[i + j * ldc];
    }
  sleep(1);
}
