/* The epilogue of problem.h, for a CPU's tile of vectors. */
#pragma once
#include "kernels/gemm/cpu/micro_kernel.h"
#include "kernels/gemm/problem.h"

/* Whether the epilogue can work on whole vectors of C. */
INLINE bool takes_vectors(destination d) {
  return d.row_stride == 1 && !is_zero(d.alpha) && (!BIASED || d.bias.row_stride == 0 || d.bias.row_stride == 1);
}

#if ACTIVATION == GELU && !IS_DOUBLE
/* 2^x for x <= 0, in place of the built-in function, whose care for range would double the cost of GELU. Adding
 * `rounder` leaves the exponent in the low bits, and the polynomial is a least-squares fit of 2^r for |r| <= 1/2. */
INLINE vec quick_exp2(vec x) {
  const float rounder = 0x1.8p23F + 127;
  vec shifted = x + rounder, r = x - (shifted - rounder);
  vec fraction =
      ((((0.00132186725F * r + 0.00967169794F) * r + 0.0555089295F) * r + 0.24022238F) * r + 0.693146856F) * r + 1;
  return x < -100 ? 0 : fraction * JOIN(as_float, VECTOR_WIDTH)(JOIN(as_uint, VECTOR_WIDTH)(shifted) << 23);
}
#undef exp2
#define exp2 quick_exp2
#endif

ACTIVATION_FUNCTION(activate_vector, vec)

/* store_element() for vectors of interior elements, in two steps so that a tile can test beta once. */
INLINE vec add_old_vector(destination d, long row, long column, vec scaled) {
  return scale_add_vector(d.beta, load_output_vector(d.start + row + column * d.column_stride), scaled);
}

INLINE void store_result_vector(destination d, long row, long column, vec v) {
  if (BIASED) {
    global const output_element *bias = bias_address(d, row, column);
    v += conjugate_vector_if(d.bias.flags & LAYOUT_CONJUGATE,
                             d.bias.row_stride ? load_output_vector(bias) : repeat(load_output(bias)));
  }
  store_output_vector(d.start + row + column * d.column_stride, activate_vector(v));
}

INLINE void store_scaled_vector(destination d, long row, long column, vec sum) {
  vec scaled = scale_vector(d.alpha, sum);
  store_result_vector(d, row, column, is_zero(d.beta) ? scaled : add_old_vector(d, row, column, scaled));
}

/* The tests on the scalars fold away in the first two loops. */
INLINE void store_elements(destination d, long row, int rows, long column, const number *acc) {
  bool is_scaled = !is_zero(d.alpha) && !BIASED && !ACTIVATION;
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

/* A column's elements off the diagonal go as vectors while they last. */
SHARED void store_any_tile(const destination *target, long row, long column, int columns, const tile *t) {
  destination d = *target;
  int height = min(d.rows - row, (long)TILE_ROWS);
  PLAIN_LOOP
  for (int j = 0; j < columns; j++) {
    const private number *acc = (const private number *)t->at[j];
    int i = 0, end = height;
    if (TRIANGULAR) {
      int diagonal = clamp(column + j - row, -1L, (long)height);
      if (diagonal >= 0 && diagonal < height)
        store_element(d, row + diagonal, column + j, acc[diagonal]);
      i = d.flags & LAYOUT_LOWER ? diagonal + 1 : 0;
      end = d.flags & LAYOUT_LOWER ? height : diagonal;
    }
    PLAIN_LOOP
    for (; takes_vectors(d) && i + VECTOR_ELEMENTS <= end; i += VECTOR_ELEMENTS)
      store_scaled_vector(d, row + i, column + j, load_private_vector(acc + i));
    store_elements(d, row + i, end - i, column + j, acc + i);
  }
}

/* The common case goes straight from the registers. It is unrolled, so it is kept to epilogues that are short. */
INLINE void store_tile(const destination *d, long row, long column, int columns, tile t) {
  bool is_short = !OUTPUT_IS_16_BIT && !(ACTIVATION == GELU && IS_DOUBLE) && imaginary_part(d->alpha) == 0 &&
                  imaginary_part(d->beta) == 0;
  if (is_short && takes_vectors(*d) && block_is_interior(*d, row, TILE_ROWS, column, TILE_COLUMNS)) {
    destination copy = *d;
    FOR_EACH_VECTOR(j, v) t.at[j][v] = scale_vector(copy.alpha, t.at[j][v]);
    if (!is_zero(copy.beta))
      FOR_EACH_VECTOR(j, v) t.at[j][v] = add_old_vector(copy, row + v * VECTOR_ELEMENTS, column + j, t.at[j][v]);
    FOR_EACH_VECTOR(j, v) store_result_vector(copy, row + v * VECTOR_ELEMENTS, column + j, t.at[j][v]);
  } else {
    tile spilled = t;
    store_any_tile(d, row, column, columns, &spilled);
  }
}
