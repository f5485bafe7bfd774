/* What the drop-in does where CLBlast refuses, or has no counterpart in Kiln. */
#include "support/sample.h"
#include <clblast_c.h>
#include <clblast_half.h>
#include <math.h>

#define Q &here.queue, NULL

static void assert_values(sample *s, const value *expected) {
  for (int64_t i = 0; i < s->view.rows; i++)
    expect_at(s, 0, i, 0, expected[i], 0);
  assert_sample(s);
}

static void valid_blas_calls_succeed(void **state) {
  (void)state;
  sample x = VALUES(KILN_F32, 1, 2, 3), y = VALUES(KILN_F32, 10, 20, 30);
  cl_mem xs = x.view.buffer, ys = y.view.buffer;
  size_t at_x = (size_t)x.view.offset, at_y = (size_t)y.view.offset;
  assert_int_equal(CLBlastSaxpy(0, 1, xs, at_x, 1, ys, at_y, 1, Q), CLBlastSuccess);
  assert_int_equal(CLBlastSaxpy(3, 1, xs, at_x, 0, ys, at_y, 1, Q), CLBlastSuccess);
  assert_int_equal(CLBlastSaxpy(3, 1, xs, at_x, (size_t)-1, ys, at_y, 1, Q), CLBlastSuccess);
  assert_values(&y, (value[]){14, 23, 32});
  assert_int_equal(CLBlastSrot(3, xs, at_x, 1, ys, at_y, 1, 0, 1, Q), CLBlastSuccess);
  assert_values(&y, (value[]){-1, -2, -3});
  assert_int_equal(CLBlastSgemm(CLBlastLayoutColMajor, CLBlastTransposeNo, CLBlastTransposeNo, 3, 1, 0, 1, xs, at_x, 3,
                                xs, at_x, 1, 2, ys, at_y, 3, Q),
                   CLBlastSuccess);
  assert_values(&y, (value[]){-2, -4, -6});
  free_sample(&x);
  free_sample(&y);
}

static void half_precision_works_and_gives_an_event(void **state) {
  (void)state;
  const cl_half minus_one_and_a_half = 0xbe00;
  sample x = VALUES(KILN_F16, 2, 4), y = VALUES(KILN_F16, 1, 1);
  cl_event done = NULL;
  assert_int_equal(CLBlastHaxpy(2, minus_one_and_a_half, x.view.buffer, (size_t)x.view.offset, 1, y.view.buffer,
                                (size_t)y.view.offset, 1, &here.queue, &done),
                   CLBlastSuccess);
  assert_int_equal(clWaitForEvents(1, &done), CL_SUCCESS);
  clReleaseEvent(done);
  assert_values(&y, (value[]){-2, -5});
  free_sample(&x);
  free_sample(&y);
}

static void tuning_calls_are_accepted(void **state) {
  (void)state;
  size_t size = 1;
  assert_int_equal(
      CLBlastOverrideParameters(here.id, "Xgemm", CLBlastPrecisionSingle, 1, (const char *[]){"MWG"}, (size_t[]){64}),
      CLBlastSuccess);
  assert_int_equal(CLBlastFillCache(here.id), CLBlastSuccess);
  assert_int_equal(CLBlastClearCache(), CLBlastSuccess);
  assert_int_equal(CLBlastSGemmTempBufferSize(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, 999, 999,
                                              999, 0, 999, 0, 999, 0, 999, &here.queue, &size),
                   CLBlastSuccess);
  assert_int_equal(size, 0);
}

static void null_pointers_are_refused(void **state) {
  (void)state;
  assert_int_equal(CLBlastSscal(1, 2, NULL, 0, 1, NULL, NULL), CLBlastInvalidCommandQueue);
  assert_int_equal(CLBlastSaxpyBatched(1, NULL, NULL, NULL, 1, NULL, NULL, 1, 1, Q), CLBlastInvalidValue);
}

static void z_has_the_statuses_of_version_1_7(void **state) {
  (void)state;
  sample x = VALUES(KILN_F32, 1, 2, 3);
  cl_mem xs = x.view.buffer;
  assert_int_equal(CLBlastShad(2, 1, xs, 0, 1, xs, 0, 1, 0, NULL, 0, 1, Q), -2038);
  assert_int_equal(CLBlastShad(2, 1, xs, 0, 1, xs, 0, 1, 0, xs, 2, 0, Q), -2037);
  assert_int_equal(CLBlastShad(2, 1, xs, 0, 1, xs, 0, 1, 0, xs, 1000000, 1, Q), -2036);
  free_sample(&x);
}

/* One channel of 2 by 2 pixels, and a square window with no padding. */
#define WINDOW(size) CLBlastKernelModeCrossCorrelation, 1, 2, 2, size, size, 0, 0, 1, 1, 1, 1

static void a_window_larger_than_the_image_is_refused(void **state) {
  (void)state;
  sample x = VALUES(KILN_F32, 1, 2, 3, 4, 5, 6, 7, 8, 9), y = VALUES(KILN_F32, 1, 2, 3, 4, 5, 6, 7, 8, 9);
  cl_mem xs = x.view.buffer, ys = y.view.buffer;
  assert_int_equal(CLBlastSim2col(WINDOW(3), xs, 0, ys, 0, Q), CLBlastInvalidDimension);
  assert_int_equal(CLBlastScol2im(WINDOW(3), xs, 0, ys, 0, Q), CLBlastInvalidDimension);
  assert_int_equal(CLBlastSconvgemm(WINDOW(3), 1, 1, xs, 0, xs, 0, ys, 0, Q), CLBlastInvalidDimension);
  free_sample(&x);
  free_sample(&y);
}

static void the_result_of_convgemm_is_named_c(void **state) {
  (void)state;
  sample x = VALUES(KILN_F32, 1, 2, 3, 4);
  cl_mem xs = x.view.buffer;
  assert_int_equal(CLBlastSconvgemm(WINDOW(1), 1, 1, xs, 0, xs, 0, NULL, 0, Q), CLBlastInvalidMatrixC);
  assert_int_equal(CLBlastSconvgemm(WINDOW(1), 1, 1, xs, 0, xs, 0, xs, 1000000, Q), CLBlastInsufficientMemoryC);
  free_sample(&x);
}

static void halves_convert_exactly_and_round_to_even(void **state) {
  (void)state;
  const half infinity = 0x7c00, minus = 0x8000;
  for (half h = 0; h < infinity; h++) {
    float unit = ldexpf(1, h < 1024 ? -24 : h / 1024 - 25);
    float exact = unit * (float)(h < 1024 ? h : 1024 + h % 1024), tie = exact + unit / 2;
    assert_true(HalfToFloat(h) == exact && HalfToFloat(h | minus) == -exact);
    assert_int_equal(FloatToHalf(-exact), h | minus);
    assert_int_equal(FloatToHalf(nextafterf(tie, 0)), h);
    assert_int_equal(FloatToHalf(tie), h + h % 2);
    assert_int_equal(FloatToHalf(nextafterf(tie, INFINITY)), h + 1);
  }
  assert_true(HalfToFloat(FloatToHalf(1e9F)) == INFINITY);
  assert_true(isnan(HalfToFloat(FloatToHalf(NAN))));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(valid_blas_calls_succeed),
      cmocka_unit_test(half_precision_works_and_gives_an_event),
      cmocka_unit_test(tuning_calls_are_accepted),
      cmocka_unit_test(null_pointers_are_refused),
      cmocka_unit_test(z_has_the_statuses_of_version_1_7),
      cmocka_unit_test(halves_convert_exactly_and_round_to_even),
      cmocka_unit_test(a_window_larger_than_the_image_is_refused),
      cmocka_unit_test(the_result_of_convgemm_is_named_c),
  };
  return RUN_TESTS(tests, argc, argv);
}
