/* Leaves out the last element. */
void cblas_saxpy(int n, float alpha, const float *x, int incx, float *y, int incy) {
  for (long i = 0; i < n - 1; i++)
    y[i * incy] += alpha * x[i * incx];
}
