/* SGEMM by its Fortran name. */
#pragma once
#include <cblas.h>

void sgemm_(const char *transpose_a, const char *transpose_b, const int *m, const int *n, const int *k,
            const float *alpha, const float *a, const int *lda, const float *b, const int *ldb, const float *beta,
            float *c, const int *ldc);

/* cblas_sgemm(), for column-major matrices that are not transposed. */
static inline void sgemm_in_fortran(enum CBLAS_ORDER layout, enum CBLAS_TRANSPOSE transpose_a,
                                    enum CBLAS_TRANSPOSE transpose_b, int m, int n, int k, float alpha, const float *a,
                                    int lda, const float *b, int ldb, float beta, float *c, int ldc) {
  (void)layout, (void)transpose_a, (void)transpose_b;
  sgemm_("N", "N", &m, &n, &k, &alpha, a, &lda, b, &ldb, &beta, c, &ldc);
}
