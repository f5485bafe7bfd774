/* The helpers that make views, by where they put each element. */
#include "core/view.h"
#include "support/fixture.h"

static int64_t place_of(kiln_matrix a, int64_t i, int64_t j) {
  return a.offset + i * a.row_stride + j * a.column_stride;
}

static void helpers_place_elements(void **state) {
  (void)state;
  kiln_matrix a = kiln_at(kiln_col_major(NULL, KILN_F32, 4, 6, 10), 100);
  kiln_vector x = kiln_vector_at(kiln_strided(NULL, KILN_F32, 5, 3), 100);
  const struct {
    kiln_matrix view;
    int64_t rows, columns, first, last;
  } rows[] = {
      {a, 4, 6, 100, 153},
      {kiln_row_major(NULL, KILN_F32, 4, 6, 10), 4, 6, 0, 35},
      {kiln_transpose(a), 6, 4, 100, 153},
      {kiln_block(a, 1, 2, 2, 3), 2, 3, 121, 142},
      {kiln_block(kiln_transpose(a), 1, 2, 5, 1), 5, 1, 112, 152},
      {kiln_as_column(kiln_row(a, 3)), 6, 1, 103, 153},
      {kiln_as_column(kiln_column(a, 5)), 4, 1, 150, 153},
      {kiln_as_column(kiln_diagonal(a)), 4, 1, 100, 133},
      {kiln_band_col_major(NULL, KILN_F32, 5, 4, 2, 1, 7), 5, 4, 1, 23},
      {kiln_band_row_major(NULL, KILN_F32, 5, 4, 2, 1, 7), 5, 4, 2, 29},
      {kiln_as_column(kiln_diagonal(kiln_band_col_major(NULL, KILN_F32, 5, 4, 2, 1, 7))), 4, 1, 1, 22},
      {kiln_as_column(kiln_contiguous(NULL, KILN_F32, 5)), 5, 1, 0, 4},
      {kiln_as_column(kiln_strided(NULL, KILN_F32, 5, -3)), 5, 1, 12, 0},
      {kiln_as_column(kiln_element(NULL, KILN_F32, 7)), 1, 1, 7, 7},
      {kiln_as_column(kiln_slice(x, 1, 3)), 3, 1, 103, 109},
      {kiln_as_column(kiln_reverse(x)), 5, 1, 112, 100},
  };
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    kiln_matrix v = rows[i].view;
    if (v.rows != rows[i].rows || v.columns != rows[i].columns || place_of(v, 0, 0) != rows[i].first ||
        place_of(v, v.rows - 1, v.columns - 1) != rows[i].last || v.flags >> VIEW_FAULT_SHIFT)
      fail_msg("row %zu is misplaced", i);
  }
}

static void helpers_set_flags(void **state) {
  (void)state;
  kiln_matrix a = kiln_col_major(NULL, KILN_C32, 4, 4, 4);
  const uint32_t rows[][2] = {
      {kiln_transpose(kiln_lower(a)).flags, KILN_UPPER},
      {kiln_adjoint(kiln_unit_diagonal(kiln_upper(a))).flags, KILN_LOWER | KILN_UNIT_DIAGONAL | KILN_CONJUGATE},
      {kiln_conjugate(kiln_adjoint(a)).flags, 0},
      {kiln_packed_row_major(NULL, KILN_F32, 4, KILN_LOWER).flags, KILN_PACKED | KILN_LOWER},
      {kiln_diagonal(kiln_conjugate(kiln_lower(a))).flags, KILN_CONJUGATE},
      {kiln_vector_conjugate(kiln_row(a, 0)).flags, KILN_CONJUGATE},
  };
  for (size_t i = 0; i < COUNT_OF(rows); i++)
    assert_int_equal(rows[i][0], rows[i][1]);
}

static void helpers_keep_the_batch(void **state) {
  (void)state;
  kiln_matrix a = kiln_batched_outer(kiln_batched(kiln_col_major(NULL, KILN_F32, 4, 4, 4), 2, 16), 3, -32);
  kiln_vector x = kiln_vector_batched_outer(kiln_vector_batched(kiln_contiguous(NULL, KILN_F32, 4), 2, 16), 3, -32);
  const kiln_batch expected[2] = {{2, 16}, {3, -32}};
  const kiln_vector views[] = {kiln_row(a, 1), kiln_diagonal(kiln_transpose(a)), kiln_reverse(kiln_slice(x, 1, 2))};
  for (size_t i = 0; i < COUNT_OF(views); i++)
    assert_memory_equal(views[i].batch, expected, sizeof expected);
}

static void misused_helpers_leave_the_first_fault(void **state) {
  (void)state;
  kiln_matrix a = kiln_col_major(NULL, KILN_F32, 4, 4, 4);
  kiln_vector x = kiln_column(a, 0);
  const uint32_t rows[][2] = {
      {kiln_col_major(NULL, KILN_F32, 4, 4, 3).flags, FAULT_LEADING_DIMENSION},
      {kiln_row(kiln_row_major(NULL, KILN_F32, 2, 4, 3), 9).flags, FAULT_LEADING_DIMENSION},
      {kiln_band_col_major(NULL, KILN_F32, 4, 4, 1, 1, 2).flags, FAULT_LEADING_DIMENSION},
      {kiln_block(a, 3, 0, 2, 1).flags, FAULT_RANGE},
      {kiln_block(a, 1, 0, INT64_MAX, 1).flags, FAULT_RANGE},
      {kiln_block(a, 4, 4, 0, 0).flags, FAULT_NONE},
      {kiln_column(a, -1).flags, FAULT_RANGE},
      {kiln_slice(x, 2, 3).flags, FAULT_RANGE},
      {kiln_block(kiln_lower(a), 0, 0, 1, 1).flags, FAULT_STRUCTURE},
      {kiln_upper(kiln_lower(a)).flags, FAULT_STRUCTURE},
      {kiln_packed_col_major(NULL, KILN_F32, 4, 0).flags, FAULT_STRUCTURE},
      {kiln_diagonal(kiln_packed_col_major(NULL, KILN_F32, 4, KILN_UPPER)).flags, FAULT_STRUCTURE},
      {kiln_at(kiln_at(a, INT64_MAX), 1).flags, FAULT_OVERFLOW},
      {kiln_strided(NULL, KILN_F32, 3, INT64_MIN).flags, FAULT_OVERFLOW},
      {kiln_times(kiln_times(kiln_real(1), x), x).times.flags, FAULT_SECOND_FACTOR},
  };
  for (size_t i = 0; i < COUNT_OF(rows); i++)
    if (rows[i][0] >> VIEW_FAULT_SHIFT != rows[i][1])
      fail_msg("row %zu has fault %u", i, rows[i][0] >> VIEW_FAULT_SHIFT);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(helpers_place_elements), cmocka_unit_test(helpers_set_flags),
                                     cmocka_unit_test(helpers_keep_the_batch),
                                     cmocka_unit_test(misused_helpers_leave_the_first_fault)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
