/* The epilogue of problem.h, for a CPU's vectors, which run down the columns of C. */
#pragma once
#include "kernels/common/cpu.h"
#include "kernels/gemm/cpu/masks.h"
#include "kernels/gemm/problem.h"

/* Whether the epilogue can work on whole vectors of C. */
INLINE bool takes_vectors(destination d) {
  return d.row_stride == 1 && addend_of(d).row_stride == 1 && !is_zero(d.alpha) &&
         (!BIASED || d.bias.row_stride == 0 || d.bias.row_stride == 1) &&
         (!HAS_ROW_SCALES || d.row_scales.stride == 0 || d.row_scales.stride == 1);
}

#if IS_SMOOTH && !IS_DOUBLE
/* 2^x for x <= 0, in place of the built-in function, whose care for range would double the cost of an activation.
 * Adding `rounder` leaves the exponent in the low bits, and the polynomial is a least-squares fit of 2^r for |r| <=
 * 1/2. */
INLINE output_vec quick_exp2(output_vec x) {
  const float rounder = 0x1.8p23F + 127;
  output_vec shifted = x + rounder, r = x - (shifted - rounder);
  output_vec fraction =
      ((((0.00132186725F * r + 0.00967169794F) * r + 0.0555089295F) * r + 0.24022238F) * r + 0.693146856F) * r + 1;
  return x < -100 ? 0 : fraction * JOIN(as_float, VECTOR_WIDTH)(JOIN(as_uint, VECTOR_WIDTH)(shifted) << 23);
}
#undef exp2
#define exp2 quick_exp2
#endif

ACTIVATION_FUNCTION(activate_vector, output_vec)

/* store_element() for vectors of interior elements, in three steps so that a tile can test beta once.
 * `rows` is a whole vector's, or with HAS_MASKS perhaps fewer. */
INLINE output_vec scaled_vector(destination d, long row, long column, vec sum) {
  return scale_vector(d.alpha,
                      SCALED(to_output_vector(sum),
                             d.row_scales.stride ? load_vector_as(d.row_scales.start + row, F32) : row_scale(d, row),
                             column_scale(d, column)));
}

INLINE output_vec add_old_vector(destination d, long row, int rows, long column, output_vec scaled) {
  addend_view addend = addend_of(d);
  global const output_element *address = addend.start + row + column * addend.column_stride;
  output_vec old = MASKED_OR_WHOLE(rows, load_first(address, rows, OUTPUT_TYPE), load_output_vector(address));
  return scale_add_vector(d.beta, conjugate_vector_if(addend.flags & LAYOUT_CONJUGATE, old), scaled);
}

INLINE output_vec bias_vector(destination d, long row, int rows, long column) {
  global const bias_element *bias = bias_address(d, row, column);
  if (!d.bias.row_stride)
    return repeat(from_bias(*bias));
  return MASKED_OR_WHOLE(rows, load_first(bias, rows, BIAS_TYPE), load_vector_as(bias, BIAS_TYPE));
}

INLINE void store_result_vector(destination d, long row, int rows, long column, output_vec v) {
  if (BIASED)
    v += conjugate_vector_if(d.bias.flags & LAYOUT_CONJUGATE, bias_vector(d, row, rows, column));
  global output_element *address = d.start + row + column * d.column_stride;
  v = activate_vector(v);
  MASKED_OR_WHOLE(rows, store_first(address, v, rows, OUTPUT_TYPE), store_output_vector(address, v));
}

INLINE void store_scaled_vector(destination d, long row, int rows, long column, vec sum) {
  output_vec scaled = scaled_vector(d, row, column, sum);
  store_result_vector(d, row, rows, column, is_zero(d.beta) ? scaled : add_old_vector(d, row, rows, column, scaled));
}

// NOLINTBEGIN(clang-analyzer-core.CallAndMessage): callers set the accumulators in loops that it cannot follow
/* The tests on the scalars fold away in the first two loops. */
INLINE void store_elements(destination d, long row, int rows, long column, const number *acc) {
  bool is_scaled = !is_zero(d.alpha) && !BIASED && !HAS_ADDEND && !ACTIVATION;
  global output_element *address = address_in(d, row, column);
  if (is_scaled && is_zero(d.beta)) {
    PLAIN_LOOP
    for (int i = 0; i < rows; i++, address += d.row_stride)
      store_output(address, interior_result(d, row + i, column, acc[i], 0));
  } else if (is_scaled) {
    PLAIN_LOOP
    for (int i = 0; i < rows; i++, address += d.row_stride)
      store_output(address, interior_result(d, row + i, column, acc[i], load_output(address)));
  } else {
    PLAIN_LOOP
    for (int i = 0; i < rows; i++)
      store_element(d, row + i, column, acc[i]);
  }
}
// NOLINTEND(clang-analyzer-core.CallAndMessage)

/* Stores adjacent elements of a column, none of them on a triangle's diagonal. They go as vectors while they last. */
INLINE void store_column(destination d, long row, int rows, long column, const private number *acc) {
  int i = 0;
  PLAIN_LOOP
  for (; takes_vectors(d) && i + VECTOR_ELEMENTS <= rows; i += VECTOR_ELEMENTS)
    store_scaled_vector(d, row + i, VECTOR_ELEMENTS, column, load_private_vector(acc + i));
#if HAS_MASKS
  if (takes_vectors(d) && i < rows) {
    store_scaled_vector(d, row + i, rows - i, column, load_first_private(acc + i, rows - i));
    return;
  }
#endif
  store_elements(d, row + i, rows - i, column, acc + i);
}
