/* Bad arguments. Each gets its reason, its operand and its sentence, and nothing is built or enqueued. */
#include "support/vectors.h"
#include "support/workload.h"

enum { ELEMENTS = 4096 };

static sample first, second;
static kiln_statistics before;
static cl_event done;
static const kiln_scalar one = {.real = 1};

#define TAIL here.queue, 0, NULL, &done
#define REFUSED(call, reason, operand, text) check_refusal(__LINE__, call, KILN_##reason, KILN_OPERAND_##operand, text)

static void check_refusal(int line, kiln_status status, kiln_reason reason, kiln_operand operand, const char *text) {
  describe_case("line %d", line);
  assert_refused(status, reason, operand, text);
  assert_int_equal(kiln_get_statistics().launches, before.launches);
  assert_int_equal(kiln_get_statistics().builds, before.builds);
  assert_null(done);
  assert_sample(&first);
  assert_sample(&second);
}

static void prepare(void) {
  if (first.mirror)
    FREE_SAMPLES(&first, &second);
  first = make_vector(OUTPUT, KILN_F32, ELEMENTS, (placement){0}, SMALL_INTEGERS);
  second = make_vector(OUTPUT, KILN_F32, ELEMENTS, (placement){0}, SMALL_INTEGERS);
  before = kiln_get_statistics();
}

static kiln_vector x_of(kiln_type type, int64_t length) { return kiln_contiguous(first.view.buffer, type, length); }
static kiln_vector y_of(kiln_type type, int64_t length) { return kiln_contiguous(second.view.buffer, type, length); }
static kiln_vector x(int64_t length) { return x_of(KILN_F32, length); }
static kiln_vector y(int64_t length) { return y_of(KILN_F32, length); }

static kiln_matrix matrix_in(const sample *s, int64_t rows, int64_t columns) {
  return kiln_col_major(s->view.buffer, KILN_F32, rows, columns, rows);
}

static void refuses_bad_handles(void **state) {
  (void)state;
  prepare();
  cl_event missing = NULL;
  REFUSED(kiln_axpy(one, x(4), y(4), NULL, 0, NULL, &done), INVALID_HANDLE, QUEUE, "axpy: queue is null");
  REFUSED(kiln_axpy(one, x(4), y(4), here.queue, 2, NULL, &done), INVALID_HANDLE, WAIT_LIST, "wait_count is 2");
  REFUSED(kiln_axpy(one, x(4), y(4), here.queue, 1, &missing, &done), INVALID_HANDLE, WAIT_LIST, "at index 0");
  REFUSED(kiln_axpy(one, kiln_contiguous(NULL, KILN_F32, 4), y(4), TAIL), INVALID_HANDLE, X, "x has a null buffer");
  REFUSED(kiln_axpy(kiln_over(one, kiln_element(NULL, KILN_F32, 0)), x(4), y(4), TAIL), INVALID_HANDLE, ALPHA,
          "null buffer");
  REFUSED(kiln_copy(kiln_contiguous(kiln_placeholder(), KILN_F32, 4), y(4), TAIL), INVALID_HANDLE, X,
          "kiln_placeholder()");
}

static void refuses_bad_sizes(void **state) {
  (void)state;
  prepare();
  kiln_matrix a = matrix_in(&first, 8, 8), c = matrix_in(&second, 8, 8);
  REFUSED(kiln_axpy(one, x(5), y(4), TAIL), SIZE_MISMATCH, X, "axpy: x has 5 elements; expected 4");
  REFUSED(kiln_dot(x(5), x(4), y(1), TAIL), SIZE_MISMATCH, Y, "dot: y has 4 elements; expected 5");
  REFUSED(kiln_nrm2(x(5), y(2), TAIL), SIZE_MISMATCH, RESULT, "result has 2 elements; expected 1");
  REFUSED(kiln_gemm(one, a, matrix_in(&first, 7, 8), one, c, TAIL), SIZE_MISMATCH, B,
          "gemm: B is 7 by 8; expected 8 by 8");
  REFUSED(kiln_gemm(one, a, matrix_in(&first, 8, 5), one, kiln_batched(matrix_in(&second, 5, 8), 3, 40), TAIL),
          SIZE_MISMATCH, A, "A is 8 by 8; expected 5 by 8 (C is 5 by 8 in a batch of 3, B is 8 by 5)");
  REFUSED(kiln_gemv(one, a, x(8), one, y(7), TAIL), SIZE_MISMATCH, A, "(y has 7 elements, x has 8 elements)");
  REFUSED(kiln_asum(kiln_vector_batched(x(4), 3, 4), y(1), TAIL), SIZE_MISMATCH, X,
          "inner batch count of 3; expected 1");
  REFUSED(kiln_rotm(x(4), y(4), kiln_vector_at(x(4), 8), TAIL), SIZE_MISMATCH, PARAMETERS, "expected 5");
  REFUSED(kiln_laswp(c, 6, x_of(KILN_I32, 3), KILN_FORWARD, TAIL), SIZE_MISMATCH, PIVOTS,
          "from row 6, but A has 8 rows");
  REFUSED(kiln_scal(one, x(-1), TAIL), INVALID_VALUE, X, "x has a negative size, -1");
  REFUSED(kiln_scal(one, kiln_vector_batched(x(1), -1, 1), TAIL), INVALID_VALUE, X, "negative batch count");
}

static void refuses_views_outside_their_buffers(void **state) {
  (void)state;
  prepare();
  kiln_vector huge = kiln_strided(first.view.buffer, KILN_F32, INT64_C(1) << 32, 0);
  REFUSED(kiln_axpy(one, x(5000), y(5000), TAIL), OUT_OF_BOUNDS, Y, "y needs 5000 elements, its buffer holds 4105");
  REFUSED(kiln_copy(kiln_vector_at(x(4), 4102), y(4), TAIL), OUT_OF_BOUNDS, X, "x needs 4106 elements");
  REFUSED(kiln_copy(kiln_vector_at(x(4), -1), y(4), TAIL), OUT_OF_BOUNDS, X, "reaches element -1");
  REFUSED(kiln_scal(one, kiln_vector_batched(x(4), 2, 4102), TAIL), OUT_OF_BOUNDS, X, "needs 4106");
  REFUSED(kiln_scal(kiln_times(one, kiln_vector_at(y(1), 4105)), x(4), TAIL), OUT_OF_BOUNDS, ALPHA, "needs 4106");
  REFUSED(kiln_scal(one, kiln_strided(first.view.buffer, KILN_F32, 5, INT64_C(1) << 62), TAIL), SIZE_OVERFLOW, X,
          "overflow");
  REFUSED(kiln_scal(one, kiln_vector_batched_outer(kiln_vector_batched(x(1), INT64_MAX, 0), 2, 0), TAIL), SIZE_OVERFLOW,
          X, "batch counts");
  REFUSED(kiln_iamax(huge, y_of(KILN_I32, 1), TAIL), SIZE_OVERFLOW, RESULT, "I32, which cannot index 4294967296");
  kiln_matrix countless = kiln_batched(kiln_col_major(kiln_placeholder(), KILN_F32, 1, 1, 1), INT64_C(1) << 40, 1);
  REFUSED(kiln_laswp(countless, 0, x_of(KILN_I32, 1), KILN_FORWARD, TAIL), SIZE_OVERFLOW, NONE,
          "a launch has at most 2147483647");
}

static void refuses_bad_types(void **state) {
  (void)state;
  prepare();
  kiln_vector complex_x = x_of(KILN_C32, 4), complex_y = y_of(KILN_C32, 4);
  REFUSED(kiln_axpy(one, x(4), complex_y, TAIL), TYPE_MISMATCH, Y, "y is C32; expected F32 for F32 data");
  REFUSED(kiln_axpy(one, x(4), y_of(KILN_F16, 4), TAIL), TYPE_MISMATCH, Y, "y is F16");
  REFUSED(kiln_axpy(one, x_of(KILN_I32, 4), y(4), TAIL), TYPE_MISMATCH, X,
          "x is I32; it must be of a floating-point type");
  REFUSED(kiln_copy(x_of(99, 4), y(4), TAIL), TYPE_MISMATCH, X, "an unknown type");
  REFUSED(kiln_scal(kiln_complex(1, 2), x(4), TAIL), TYPE_MISMATCH, ALPHA,
          "must be real, but has the imaginary part 2");
  REFUSED(kiln_scal(kiln_times(one, y_of(KILN_F16, 1)), x(4), TAIL), TYPE_MISMATCH, ALPHA, "alpha is F16");
  REFUSED(kiln_rot(complex_x, complex_y, kiln_complex(0, 1), one, TAIL), TYPE_MISMATCH, COSINE, "must be real");
  REFUSED(kiln_rotm(complex_x, complex_y, x(5), TAIL), TYPE_MISMATCH, X, "must be of a real type");
  REFUSED(kiln_nrm2(complex_x, y_of(KILN_C32, 1), TAIL), TYPE_MISMATCH, RESULT, "expected F32");
  REFUSED(kiln_iamax(x(4), y(1), TAIL), TYPE_MISMATCH, RESULT,
          "iamax: result is F32; expected I32 or I64 for F32 data");
  REFUSED(kiln_dot(x(4), x(4), y_of(KILN_F16, 1), TAIL), TYPE_MISMATCH, RESULT, "expected F32 or F64 for");
  REFUSED(kiln_sum(complex_x, y_of(KILN_F16, 1), TAIL), TYPE_MISMATCH, RESULT, "expected F32 or C32 for");
  REFUSED(kiln_axpy(one, x_of(KILN_BF16, 4), complex_y, TAIL), TYPE_MISMATCH, Y, "expected BF16 or F32 for");
  REFUSED(kiln_omatcopy(one, kiln_as_column(x(4)), kiln_as_column(complex_y), TAIL), TYPE_MISMATCH, B,
          "expected F16, BF16, F32 or F64 for");
  REFUSED(kiln_copy(x_of(-7, 4), y_of(1 << 30, 4), TAIL), TYPE_MISMATCH, Y, "y is an unknown type");
  REFUSED(kiln_laswp(matrix_in(&second, 4, 4), 0, x(4), KILN_FORWARD, TAIL), TYPE_MISMATCH, PIVOTS, "expected I32");
}

static void without_f64(device *d) { d->has_f64 = false; }

static void refuses_f64_on_a_device_without_it(void **state) {
  (void)state;
  use_fixture(without_f64);
  prepare();
  REFUSED(kiln_axpy(one, x_of(KILN_F64, 4), y_of(KILN_F64, 4), TAIL), TYPE_UNSUPPORTED, Y, "has no double precision");
  REFUSED(kiln_scal(one, x_of(KILN_C64, 4), TAIL), TYPE_UNSUPPORTED, X, "x is C64");
  REFUSED(kiln_dot(x(4), x(4), y_of(KILN_F64, 1), TAIL), TYPE_UNSUPPORTED, RESULT, "result is F64");
  REFUSED(kiln_sdsdot(one, x(4), x(4), y(1), TAIL), TYPE_UNSUPPORTED, RESULT, "is summed in F64");
}

static void with_short_loops(device *d) { d->longest_side = 8; }

static void refuses_what_a_driver_would_cut_short(void **state) {
  (void)state;
  use_fixture(with_short_loops);
  prepare();
  kiln_matrix a = matrix_in(&first, 4, 9);
  kiln_vector long_x = kiln_strided(first.view.buffer, KILN_F32, 1 << 30, 0);
  REFUSED(kiln_gemm(one, a, kiln_transpose(a), one, matrix_in(&second, 4, 4), TAIL), SIZE_OVERFLOW, A,
          "A has a side of 9");
  REFUSED(kiln_asum(long_x, y(1), TAIL), SIZE_OVERFLOW, X, "cuts long loops short");
}

static void refuses_bad_fields_and_structure(void **state) {
  (void)state;
  prepare();
  kiln_matrix a = matrix_in(&first, 8, 8), c = matrix_in(&second, 8, 8);
  kiln_vector reserved = x(4), flagged = x(4);
  reserved.reserved[1] = 1;
  flagged.flags = 1 << 9;
  REFUSED(kiln_scal(one, reserved, TAIL), INVALID_VALUE, X, "reserved field");
  REFUSED(kiln_scal(one, flagged, TAIL), INVALID_VALUE, X, "unknown flag");
  REFUSED(kiln_scal((kiln_scalar){.reserved = {1}}, x(4), TAIL), INVALID_VALUE, ALPHA, "reserved field");
  REFUSED(kiln_scal(one, kiln_slice(x(4), 3, 2), TAIL), INVALID_VALUE, X, "outside the view it came from");
  REFUSED(kiln_laswp(c, 0, x_of(KILN_I32, 1), 2, TAIL), INVALID_VALUE, NONE, "laswp: direction is 2");
  REFUSED(kiln_gemm(one, kiln_col_major(a.buffer, KILN_F32, 8, 8, 7), a, one, c, TAIL), INVALID_STRIDE, A,
          "leading dimension");
  REFUSED(kiln_gemm(one, a, kiln_lower(a), one, c, TAIL), INVALID_STRUCTURE, B, "B must not be a triangle");
  REFUSED(kiln_scal(one, kiln_vector_conjugate(x_of(KILN_C32, 4)), TAIL), INVALID_STRUCTURE, X,
          "must not be conjugated");
}

static void refuses_another_context(void **state) {
  (void)state;
  prepare();
  cl_command_queue other = make_lone_queue(here.id);
  cl_event foreign = clCreateUserEvent(context_of(other), NULL);
  REFUSED(kiln_copy(x(4), y(4), other, 0, NULL, &done), WRONG_CONTEXT, Y, "y has a buffer of another context");
  REFUSED(kiln_copy(x(4), y(4), here.queue, 1, &foreign, &done), WRONG_CONTEXT, WAIT_LIST,
          "another context at index 0");
  clSetUserEventStatus(foreign, CL_COMPLETE);
  clReleaseEvent(foreign);
  release_lone_queue(other);
}

static void keeps_to_the_access_flags(void **state) {
  (void)state;
  prepare();
  kiln_vector readable = kiln_contiguous(clCreateBuffer(here.context, CL_MEM_READ_ONLY, 16, NULL, NULL), KILN_F32, 4);
  kiln_vector writable = kiln_contiguous(clCreateBuffer(here.context, CL_MEM_WRITE_ONLY, 16, NULL, NULL), KILN_F32, 4);
  kiln_matrix a = matrix_in(&first, 4, 4), b = matrix_in(&first, 4, 1);
  REFUSED(kiln_copy(x(4), readable, TAIL), ACCESS_DENIED, Y, "y is an output in a read-only buffer");
  REFUSED(kiln_copy(writable, y(4), TAIL), ACCESS_DENIED, X, "x is an input in a write-only buffer");
  REFUSED(kiln_axpy(one, x(4), writable, TAIL), ACCESS_DENIED, Y, "y is read as well as written");
  REFUSED(kiln_gemm(one, a, b, one, kiln_as_column(writable), TAIL), ACCESS_DENIED, C, "C is read as well as written");
  assert_succeeds(kiln_axpby(one, x(4), kiln_real(0), writable, ON_QUEUE));
  assert_succeeds(kiln_dot(x(4), x(4), kiln_slice(writable, 0, 1), ON_QUEUE));
  clReleaseMemObject(readable.buffer);
  clReleaseMemObject(writable.buffer);
}

static void refuses_overlap(void **state) {
  (void)state;
  prepare();
  kiln_matrix whole = matrix_in(&first, 16, 16), a = matrix_in(&second, 8, 8);
  REFUSED(kiln_axpy(one, x(4), kiln_vector_at(x(4), 3), TAIL), OVERLAP, X, "axpy: x overlaps the output y");
  REFUSED(kiln_copy(kiln_reverse(x(4)), x(4), TAIL), OVERLAP, X, "overlaps");
  REFUSED(kiln_dot(y(4), x(4), kiln_vector_at(x(1), 2), TAIL), OVERLAP, Y, "y overlaps the output result");
  REFUSED(kiln_scal(kiln_over(one, x(1)), x(4), TAIL), OVERLAP, ALPHA, "alpha overlaps the output x");
  REFUSED(kiln_gemm(one, a, kiln_block(whole, 7, 7, 8, 8), one, kiln_block(whole, 0, 0, 8, 8), TAIL), OVERLAP, B,
          "output C");
  REFUSED(kiln_syrk(one, kiln_block(whole, 7, 0, 8, 3), one, kiln_lower(kiln_block(whole, 0, 2, 8, 8)), TAIL), OVERLAP,
          A, "syrk: A overlaps the output C");
  REFUSED(kiln_trsm(KILN_LEFT, one, kiln_unit_diagonal(kiln_lower(kiln_block(whole, 0, 0, 8, 8))),
                    kiln_block(whole, 7, 6, 8, 4), TAIL),
          OVERLAP, A, "trsm: A overlaps the output B");
  REFUSED(kiln_copy(x(4), kiln_strided(second.view.buffer, KILN_F32, 4, 0), TAIL), INVALID_STRIDE, Y,
          "name an element twice");
  REFUSED(kiln_scal(one, kiln_vector_batched(x(4), 2, 3), TAIL), INVALID_STRIDE, X, "name an element twice");
}

static kiln_vector in_sub_buffer(size_t first_element, int64_t length) {
  cl_buffer_region region = {first_element * sizeof(float), (size_t)length * sizeof(float)};
  return kiln_contiguous(clCreateSubBuffer(first.view.buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL), KILN_F32,
                         length);
}

static void sees_through_sub_buffers(void **state) {
  (void)state;
  prepare();
  kiln_vector low = in_sub_buffer(0, 2048), middle = in_sub_buffer(1024, 2048), high = in_sub_buffer(2048, 2048);
  REFUSED(kiln_axpy(one, low, middle, TAIL), OVERLAP, X, "overlaps");
  REFUSED(kiln_axpy(one, x(2048), middle, TAIL), OVERLAP, X, "overlaps");
  REFUSED(kiln_axpy(one, y(2048), kiln_vector_at(low, 1), TAIL), OUT_OF_BOUNDS, Y, "its buffer holds 2048");
  assert_succeeds(kiln_axpy(one, low, high, ON_QUEUE));
  for (int64_t i = 0; i < 2048; i++)
    expect_at(&first, 0, 2048 + i, 0, value_at(&first, 0, i, 0) + value_at(&first, 0, 2048 + i, 0), 0);
  assert_sample(&first);
  clReleaseMemObject(low.buffer);
  clReleaseMemObject(middle.buffer);
  clReleaseMemObject(high.buffer);
}

static kiln_status axpy_pair(int64_t x_offset, int64_t y_offset, double imaginary, kiln_vector input) {
  kiln_axpy_item items[] = {{0, 100, {1, 0}}, {x_offset, y_offset, {1, imaginary}}};
  return kiln_axpy_batch(2, items, input, y(4), TAIL);
}

static void refuses_bad_items(void **state) {
  (void)state;
  prepare();
  kiln_axpy_item item = {.alpha = {1}};
  REFUSED(kiln_axpy_batch(-1, &item, x(4), y(4), TAIL), INVALID_VALUE, ITEMS, "negative count");
  REFUSED(kiln_axpy_batch(1, NULL, x(4), y(4), TAIL), INVALID_HANDLE, ITEMS, "is null, but count is 1");
  REFUSED(kiln_axpy_batch(1, &item, x(4), kiln_vector_batched(y(4), 2, 4), TAIL), SIZE_MISMATCH, Y,
          "must not be batched");
  REFUSED(axpy_pair(4102, 0, 0, x(4)), OUT_OF_BOUNDS, X, "at the offset 4102 of item 1");
  REFUSED(axpy_pair(0, INT64_MAX, 0, x(4)), OUT_OF_BOUNDS, Y, "of item 1");
  REFUSED(axpy_pair(0, 97, 0, x(4)), OVERLAP, Y, "two items that overlap, at offsets 97 and 100");
  REFUSED(axpy_pair(9, 8, 0, y(4)), OVERLAP, X, "overlaps the output y in item 1");
  REFUSED(axpy_pair(0, 0, 1, x(4)), TYPE_MISMATCH, ITEMS, "complex scalar at index 1");
}

static void empty_views_need_no_buffer(void **state) {
  (void)state;
  kiln_vector nothing = kiln_vector_at(kiln_contiguous(NULL, KILN_F32, 0), -5);
  assert_succeeds(kiln_axpy(one, nothing, nothing, ON_QUEUE));
  assert_succeeds(kiln_scal(kiln_real(2), kiln_vector_batched(kiln_contiguous(NULL, KILN_F32, 9), 0, 9), ON_QUEUE));
  assert_succeeds(kiln_axpy_batch(0, NULL, nothing, nothing, ON_QUEUE));
}

static void a_zeroed_batch_is_no_batch_but_a_helper_can_make_an_empty_one(void **state) {
  (void)state;
  sample v = VALUES(KILN_F32, 1, 2, 3, 4), factor = VALUES(KILN_F32, 2);
  kiln_vector by_hand = {.buffer = v.view.buffer, .type = KILN_F32, .offset = v.view.offset, .length = 4, .stride = 1};
  assert_succeeds(kiln_scal(kiln_real(3), kiln_vector_batched(by_hand, 0, 0), ON_QUEUE));
  assert_succeeds(kiln_scal(kiln_real(3), kiln_vector_batched_outer(by_hand, 0, 0), ON_QUEUE));
  kiln_scalar two = {
      .real = 1, .times = {.buffer = factor.view.buffer, .type = KILN_F32, .offset = factor.view.offset, .length = 1}};
  assert_succeeds(kiln_scal(two, by_hand, ON_QUEUE));
  ASSERT_VALUES(&v, 2, 4, 6, 8);
  free_sample(&factor);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(refuses_bad_handles),
      cmocka_unit_test(refuses_bad_sizes),
      cmocka_unit_test(refuses_views_outside_their_buffers),
      cmocka_unit_test(refuses_bad_types),
      cmocka_unit_test(refuses_f64_on_a_device_without_it),
      cmocka_unit_test(refuses_what_a_driver_would_cut_short),
      cmocka_unit_test(refuses_bad_fields_and_structure),
      cmocka_unit_test(refuses_another_context),
      cmocka_unit_test(keeps_to_the_access_flags),
      cmocka_unit_test(refuses_overlap),
      cmocka_unit_test(sees_through_sub_buffers),
      cmocka_unit_test(refuses_bad_items),
      cmocka_unit_test(a_zeroed_batch_is_no_batch_but_a_helper_can_make_an_empty_one),
      cmocka_unit_test(empty_views_need_no_buffer),
  };
  return RUN_TESTS(tests, argc, argv);
}
