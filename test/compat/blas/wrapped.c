/* A program whose BLAS is wrapper.c. */
double ddot_(const int *n, const double *x, const int *x_stride, const double *y, const int *y_stride);
int isamax_(const int *n, const float *x, const int *stride);

int main(void) {
  const int n = 2, one = 1;
  const double x[] = {3, 4};
  const float y[] = {1, 2};
  int failures = 0;
  for (int i = 0; i < 3; i++)
    failures += ddot_(&n, x, &one, x, &one) != 25 || isamax_(&n, y, &one) != 2;
  return failures;
}
