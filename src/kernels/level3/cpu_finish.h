/* The epilogue of product.h, for a CPU's tile of vectors. */
#pragma once
#include "level3/cpu_tile.h"
#include "level3/product.h"

/* Whether the epilogue can work on whole vectors of C. */
INLINE bool takes_lanes(destination d) {
  return d.row_stride == 1 && !is_zero(d.alpha) && (!BIASED || d.bias_row_stride == 0 || d.bias_row_stride == 1);
}

#if ACTIVATION == GELU && !IS_DOUBLE
/* 2^x for x <= 0, in place of the built-in function, whose care for range would double the cost of GELU. Adding
 * `rounder` leaves the exponent in the low bits, and the polynomial is a least-squares fit of 2^r for |r| <= 1/2. */
INLINE lanes quick_exp2(lanes x) {
  const float rounder = 0x1.8p23F + 127;
  lanes shifted = x + rounder, r = x - (shifted - rounder);
  lanes fraction =
      ((((0.00132186725F * r + 0.00967169794F) * r + 0.0555089295F) * r + 0.24022238F) * r + 0.693146856F) * r + 1;
  return x < -100 ? 0 : fraction * JOIN(as_float, LANES)(JOIN(as_uint, LANES)(shifted) << 23);
}
#undef exp2
#define exp2 quick_exp2
#endif

ACTIVATION_FUNCTION(activate_lanes, lanes)

/* finish() for a vector of interior elements. */
INLINE void finish_lanes(destination d, long row, long column, lanes sum) {
  global output_element *address = d.start + row + column * d.column_stride;
  lanes v = scale_lanes(d.alpha, sum);
  if (!is_zero(d.beta))
    v = scale_add_lanes(d.beta, load_output_lanes(address), v);
  if (BIASED) {
    global const output_element *bias = d.bias + row * d.bias_row_stride + column * d.bias_column_stride;
    number first = load_output(bias);
    lanes repeated = alternate(real_part(first), IS_COMPLEX ? imaginary_part(first) : real_part(first));
    v += conjugate_lanes_if(d.conjugate_bias, d.bias_row_stride ? load_output_lanes(bias) : repeated);
  }
  store_output_lanes(address, activate_lanes(v));
}

SHARED void finish_any_tile(const destination *target, long row, int vectors, long column, int columns, const tile *t) {
  destination d = *target;
  PLAIN_LOOP
  for (int j = 0; j < columns; j++) {
    PLAIN_LOOP
    for (int v = 0; v < vectors; v++) {
      long first = row + v * LANE_ELEMENTS;
      if (takes_lanes(d) && block_is_interior(d, first, LANE_ELEMENTS, column + j, 1)) {
        finish_lanes(d, first, column + j, t->at[j][v]);
      } else if (block_is_wanted(d, first, LANE_ELEMENTS, column + j, 1)) {
        lane_parts sums = {t->at[j][v]};
        PLAIN_LOOP
        for (int i = 0; i < min(d.rows - first, (long)LANE_ELEMENTS); i++)
          finish(d, first + i, column + j, sums.numbers[i]);
      }
    }
  }
}

/* The common case goes straight from the registers. It is unrolled, so it is kept to epilogues that are short. */
INLINE void finish_tile(const destination *d, long row, int vectors, long column, int columns, tile t) {
  bool is_short = !OUTPUT_IS_NARROW && !(ACTIVATION == GELU && IS_DOUBLE) && imaginary_part(d->alpha) == 0 &&
                  imaginary_part(d->beta) == 0;
  if (is_short && takes_lanes(*d) && block_is_interior(*d, row, TILE_ROWS, column, TILE_COLUMNS)) {
    destination copy = *d;
    UNROLL
    for (int j = 0; j < TILE_COLUMNS; j++) {
      UNROLL
      for (int v = 0; v < TILE_VECTORS; v++)
        finish_lanes(copy, row + v * LANE_ELEMENTS, column + j, t.at[j][v]);
    }
  } else {
    tile spilled = t;
    finish_any_tile(d, row, vectors, column, columns, &spilled);
  }
}
