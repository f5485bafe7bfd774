/* The helpers that make views and scalars. A vector is handled as a matrix of one column. */
#include "view.h"

static uint32_t with_fault(uint32_t flags, view_fault fault) {
  return flags >> VIEW_FAULT_SHIFT ? flags : flags | (uint32_t)fault << VIEW_FAULT_SHIFT;
}

static kiln_matrix require(kiln_matrix a, bool condition, view_fault fault) {
  if (!condition)
    a.flags = with_fault(a.flags, fault);
  return a;
}

static kiln_matrix advance(kiln_matrix a, int64_t steps, int64_t stride) {
  int64_t distance;
  bool overflowed = multiply_overflows(steps, stride, &distance) || add_overflows(a.offset, distance, &a.offset);
  return require(a, !overflowed, FAULT_OVERFLOW);
}

static kiln_vector first_column(kiln_matrix a) {
  return (kiln_vector){a.buffer,
                       a.type,
                       a.flags,
                       a.offset,
                       a.rows,
                       a.row_stride,
                       {a.batch[0], a.batch[1]},
                       {a.reserved[0], a.reserved[1]}};
}

kiln_matrix kiln_as_column(kiln_vector x) {
  return (kiln_matrix){.buffer = x.buffer,
                       .type = x.type,
                       .flags = x.flags,
                       .offset = x.offset,
                       .rows = x.length,
                       .columns = 1,
                       .row_stride = x.stride,
                       .batch = {x.batch[0], x.batch[1]},
                       .reserved = {x.reserved[0], x.reserved[1]}};
}

static kiln_matrix matrix(cl_mem buffer, kiln_type type, int64_t rows, int64_t columns, int64_t column_stride) {
  return (kiln_matrix){.buffer = buffer,
                       .type = type,
                       .rows = rows,
                       .columns = columns,
                       .row_stride = 1,
                       .column_stride = column_stride,
                       .batch = {{1, 0}, {1, 0}}};
}

kiln_matrix kiln_col_major(cl_mem buffer, kiln_type type, int64_t rows, int64_t columns, int64_t leading_dimension) {
  kiln_matrix a = matrix(buffer, type, rows, columns, leading_dimension);
  return require(a, leading_dimension >= rows, FAULT_LEADING_DIMENSION);
}

kiln_matrix kiln_row_major(cl_mem buffer, kiln_type type, int64_t rows, int64_t columns, int64_t leading_dimension) {
  return kiln_transpose(kiln_col_major(buffer, type, columns, rows, leading_dimension));
}

/* BLAS keeps (i, j) at superdiagonals + i - j + j * leading_dimension, which is an offset and two strides. */
kiln_matrix kiln_band_col_major(cl_mem buffer, kiln_type type, int64_t rows, int64_t columns, int64_t subdiagonals,
                                int64_t superdiagonals, int64_t leading_dimension) {
  int64_t column_stride = max64(leading_dimension, 0) - 1;
  kiln_matrix a = matrix(buffer, type, rows, columns, column_stride);
  a.flags = KILN_BAND;
  a.subdiagonals = subdiagonals;
  a.superdiagonals = a.offset = superdiagonals;
  return require(a, column_stride - max64(subdiagonals, 0) >= superdiagonals, FAULT_LEADING_DIMENSION);
}

kiln_matrix kiln_band_row_major(cl_mem buffer, kiln_type type, int64_t rows, int64_t columns, int64_t subdiagonals,
                                int64_t superdiagonals, int64_t leading_dimension) {
  return kiln_transpose(
      kiln_band_col_major(buffer, type, columns, rows, superdiagonals, subdiagonals, leading_dimension));
}

kiln_matrix kiln_packed_col_major(cl_mem buffer, kiln_type type, int64_t order, uint32_t triangle) {
  kiln_matrix a = matrix(buffer, type, order, order, 0);
  a.flags = KILN_PACKED | (triangle & VIEW_TRIANGLE);
  return require(a, triangle == KILN_LOWER || triangle == KILN_UPPER, FAULT_STRUCTURE);
}

kiln_matrix kiln_packed_row_major(cl_mem buffer, kiln_type type, int64_t order, uint32_t triangle) {
  return kiln_transpose(kiln_packed_col_major(buffer, type, order, triangle ^ VIEW_TRIANGLE));
}

kiln_matrix kiln_at(kiln_matrix a, int64_t offset) { return advance(a, offset, 1); }

kiln_matrix kiln_transpose(kiln_matrix a) {
  transpose_view(&a);
  return a;
}

kiln_matrix kiln_conjugate(kiln_matrix a) {
  a.flags ^= KILN_CONJUGATE;
  return a;
}

kiln_matrix kiln_adjoint(kiln_matrix a) { return kiln_conjugate(kiln_transpose(a)); }

static kiln_matrix triangle_of(kiln_matrix a, uint32_t triangle) {
  a.flags |= triangle;
  return require(a, (a.flags & VIEW_TRIANGLE) == triangle, FAULT_STRUCTURE);
}

kiln_matrix kiln_lower(kiln_matrix a) { return triangle_of(a, KILN_LOWER); }
kiln_matrix kiln_upper(kiln_matrix a) { return triangle_of(a, KILN_UPPER); }

kiln_matrix kiln_unit_diagonal(kiln_matrix a) {
  a.flags |= KILN_UNIT_DIAGONAL;
  return a;
}

static bool is_within(int64_t first, int64_t count, int64_t size) {
  return first >= 0 && count >= 0 && first <= size && count <= size - first;
}

kiln_matrix kiln_block(kiln_matrix a, int64_t row, int64_t column, int64_t rows, int64_t columns) {
  a = require(a, !(a.flags & VIEW_STRUCTURE), FAULT_STRUCTURE);
  a = require(a, is_within(row, rows, a.rows) && is_within(column, columns, a.columns), FAULT_RANGE);
  a.rows = rows;
  a.columns = columns;
  return advance(advance(a, row, a.row_stride), column, a.column_stride);
}

kiln_vector kiln_column(kiln_matrix a, int64_t column) { return first_column(kiln_block(a, 0, column, a.rows, 1)); }
kiln_vector kiln_row(kiln_matrix a, int64_t row) { return kiln_column(kiln_transpose(a), row); }

kiln_vector kiln_diagonal(kiln_matrix a) {
  a = require(a, !(a.flags & (KILN_PACKED | KILN_UNIT_DIAGONAL)), FAULT_STRUCTURE);
  a.flags &= ~(uint32_t)VIEW_STRUCTURE;
  a.rows = min64(a.rows, a.columns);
  bool overflowed = add_overflows(a.row_stride, a.column_stride, &a.row_stride);
  return first_column(require(a, !overflowed, FAULT_OVERFLOW));
}

/* Two zeros would mean that the dimension is not batched. */
static kiln_batch batch_of(int64_t count, int64_t stride) { return (kiln_batch){count, count || stride ? stride : 1}; }

kiln_matrix kiln_batched(kiln_matrix a, int64_t count, int64_t stride) {
  a.batch[0] = batch_of(count, stride);
  return a;
}

kiln_matrix kiln_batched_outer(kiln_matrix a, int64_t count, int64_t stride) {
  a.batch[1] = batch_of(count, stride);
  return a;
}

kiln_vector kiln_contiguous(cl_mem buffer, kiln_type type, int64_t length) {
  return first_column(matrix(buffer, type, length, 1, 0));
}

kiln_vector kiln_strided(cl_mem buffer, kiln_type type, int64_t length, int64_t stride) {
  kiln_matrix a = matrix(buffer, type, length, 1, 0);
  a.row_stride = stride;
  return first_column(stride < 0 && length > 0 ? advance(a, 1 - length, stride) : a);
}

kiln_vector kiln_element(cl_mem buffer, kiln_type type, int64_t offset) {
  return kiln_vector_at(kiln_contiguous(buffer, type, 1), offset);
}

kiln_vector kiln_vector_at(kiln_vector x, int64_t offset) { return first_column(kiln_at(kiln_as_column(x), offset)); }

kiln_vector kiln_slice(kiln_vector x, int64_t first, int64_t length) {
  return first_column(kiln_block(kiln_as_column(x), first, 0, length, 1));
}

kiln_vector kiln_reverse(kiln_vector x) {
  kiln_matrix a = advance(kiln_as_column(x), max64(x.length, 1) - 1, x.stride);
  bool overflowed = subtract_overflows(0, x.stride, &a.row_stride);
  return first_column(require(a, !overflowed, FAULT_OVERFLOW));
}

kiln_vector kiln_vector_conjugate(kiln_vector x) { return first_column(kiln_conjugate(kiln_as_column(x))); }

kiln_vector kiln_vector_batched(kiln_vector x, int64_t count, int64_t stride) {
  return first_column(kiln_batched(kiln_as_column(x), count, stride));
}

kiln_vector kiln_vector_batched_outer(kiln_vector x, int64_t count, int64_t stride) {
  return first_column(kiln_batched_outer(kiln_as_column(x), count, stride));
}

kiln_scalar kiln_real(double value) { return kiln_complex(value, 0); }
kiln_scalar kiln_complex(double real, double imaginary) { return (kiln_scalar){.real = real, .imaginary = imaginary}; }

static kiln_vector only_factor(kiln_vector earlier, kiln_vector element) {
  if (earlier.type != 0)
    element.flags = with_fault(element.flags, FAULT_SECOND_FACTOR);
  return element;
}

kiln_scalar kiln_times(kiln_scalar scalar, kiln_vector element) {
  scalar.times = only_factor(scalar.times, element);
  return scalar;
}

kiln_scalar kiln_over(kiln_scalar scalar, kiln_vector element) {
  scalar.over = only_factor(scalar.over, element);
  return scalar;
}

kiln_scalar scalar_conjugate(kiln_scalar s) {
  s.imaginary = -s.imaginary;
  s.times.flags ^= KILN_CONJUGATE;
  s.over.flags ^= KILN_CONJUGATE;
  return s;
}
