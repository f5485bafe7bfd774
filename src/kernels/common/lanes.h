/* Adjacent elements as one OpenCL vector of LANES reals: a CPU's register, or a GPU's widest load. A complex number
 * takes two adjacent lanes. With ALIGNED set, every address must be a multiple of the size of what is loaded or stored.
 */
#pragma once
#include "kernels/common/types.h"

#ifndef ALIGNED
#define ALIGNED 0
#endif

typedef JOIN(REAL, LANES) lanes;
typedef JOIN(ushort, LANES) narrow_lanes;
#define LANE_ELEMENTS (LANES / PARTS)

/* Adds a vector's lanes in halves, until the first two hold the sums of the even and of the odd ones. */
#if LANES == 16
#define FOLD_LANES(v) ((v).lo += (v).hi, (v).s0123 += (v).s4567, (v).s01 += (v).s23)
#elif LANES == 8
#define FOLD_LANES(v) ((v).lo += (v).hi, (v).s01 += (v).s23)
#elif LANES == 4
#define FOLD_LANES(v) ((v).lo += (v).hi)
#else
#define FOLD_LANES(v) (void)(v)
#endif

#if ALIGNED
#define READ_LANES(vector, part, address) (*(global const vector *)(address))
#define WRITE_LANES(vector, part, address, value) (*(global vector *)(address) = (value))
#elif IS_CPU && defined(__clang__)
/* PoCL's vload and vstore come apart into smaller moves. A type with less alignment gives one unaligned move. */
typedef lanes loose_lanes __attribute__((aligned(sizeof(real))));
typedef narrow_lanes loose_narrow_lanes __attribute__((aligned(sizeof(ushort))));
#define READ_LANES(vector, part, address) (*(global const loose_##vector *)(address))
#define WRITE_LANES(vector, part, address, value) (*(global loose_##vector *)(address) = (value))
#else
#define READ_LANES(vector, part, address) JOIN(vload, LANES)(0, (global const part *)(address))
#define WRITE_LANES(vector, part, address, value) JOIN(vstore, LANES)(value, 0, (global part *)(address))
#endif

#if IS_DOUBLE || IS_COMPLEX
INLINE lanes load_lanes_as(global const void *address, int type) { return READ_LANES(lanes, real, address); }
INLINE void store_lanes_as(global void *address, lanes v, int type) { WRITE_LANES(lanes, real, address, v); }
#else
INLINE lanes load_lanes_as(global const void *address, int type) {
  if (type == F32)
    return READ_LANES(lanes, real, address);
  narrow_lanes bits = READ_LANES(narrow_lanes, ushort, address);
  if (type == BF16 || KEEPS_BITS)
    return JOIN(as_float, LANES)(JOIN(convert_uint, LANES)(bits) << 16);
  return JOIN(vload_half, LANES)(0, (const private half *)&bits);
}

/* Rounds as narrow() does. */
INLINE void store_lanes_as(global void *address, lanes v, int type) {
  if (type == F32) {
    WRITE_LANES(lanes, real, address, v);
    return;
  }
  narrow_lanes bits;
  JOIN(uint, LANES) whole = JOIN(as_uint, LANES)(v);
  if (KEEPS_BITS)
    bits = JOIN(convert_ushort, LANES)(whole >> 16);
  else if (type == BF16)
    bits = JOIN(convert_ushort, LANES)(select(whole + 0x7fff + (whole >> 16 & 1), whole | 0x400000, isnan(v)) >> 16);
  else
    JOIN(JOIN(vstore_half, LANES), _rte)(v, 0, (private half *)&bits);
  WRITE_LANES(narrow_lanes, ushort, address, bits);
}
#endif

INLINE lanes load_lanes(global const element *address) { return load_lanes_as(address, TYPE); }
INLINE void store_lanes(global element *address, lanes v) { store_lanes_as(address, v, TYPE); }
INLINE lanes load_output_lanes(global const output_element *address) { return load_lanes_as(address, OUTPUT_TYPE); }
INLINE void store_output_lanes(global output_element *address, lanes v) { store_lanes_as(address, v, OUTPUT_TYPE); }

/* Numbers that a work-item holds for itself, at any place of an array. */
typedef lanes held_vector __attribute__((aligned(sizeof(real))));
INLINE lanes held_lanes(const private number *held) { return *(const private held_vector *)held; }
INLINE void hold_lanes(private number *held, lanes v) { *(private held_vector *)held = v; }

/* For taking lanes apart with constant indices. */
typedef union {
  lanes whole;
  number numbers[LANE_ELEMENTS];
  real reals[LANES];
} lane_parts;

/* load_lanes() of elements that lie `stride` apart. */
INLINE lanes gather_lanes(global const element *address, long stride) {
  lane_parts v;
  UNROLL
  for (int e = 0; e < LANE_ELEMENTS; e++)
    v.numbers[e] = load(address + e * stride);
  return v.whole;
}

/* Lanes with `even` and `odd` by turns. */
INLINE lanes alternate(real even, real odd) {
  lanes v;
  v.even = even;
  v.odd = odd;
  return v;
}

INLINE lanes repeat(number n) { return IS_COMPLEX ? alternate(real_part(n), imaginary_part(n)) : (lanes)real_part(n); }

/* Exchanges the real and imaginary part of each number. */
INLINE lanes swap_parts(lanes v) {
  lanes swapped;
  swapped.even = v.odd;
  swapped.odd = v.even;
  return swapped;
}

INLINE lanes conjugate_lanes_if(bool condition, lanes v) { return IS_COMPLEX && condition ? v * alternate(1, -1) : v; }

/* multiply_add() of one number with each number of v. */
INLINE lanes multiply_add_lanes(number a, lanes v, lanes sum) {
  sum = fma((lanes)real_part(a), v, sum);
  return IS_COMPLEX ? fma(alternate(-imaginary_part(a), imaginary_part(a)), swap_parts(v), sum) : sum;
}

/* scale_add() and scale() of each number of v. */
INLINE lanes scale_add_lanes(number scalar, lanes v, lanes sum) {
  return imaginary_part(scalar) == 0 ? fma((lanes)real_part(scalar), v, sum) : multiply_add_lanes(scalar, v, sum);
}

INLINE lanes scale_lanes(number scalar, lanes v) { return scale_add_lanes(scalar, v, (lanes)(-(real)0)); }
