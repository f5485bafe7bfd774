/* A vec holds adjacent elements as one OpenCL vector of VECTOR_WIDTH reals: a CPU's register, or a GPU's widest load.
 * A complex number takes two adjacent components. With ALIGNED set, each load and store must lie a multiple of its own
 * size from the start of its buffer. */
#pragma once
#include "kernels/common/types.h"

#ifndef ALIGNED
#define ALIGNED 0
#endif

typedef JOIN(REAL, VECTOR_WIDTH) vec;
typedef JOIN(OUTPUT_REAL, VECTOR_WIDTH) output_vec; /* of output_numbers */
typedef JOIN(ushort, VECTOR_WIDTH) vec_of_16_bits;
typedef JOIN(char, VECTOR_WIDTH) vec_of_8_bits;
#define VECTOR_ELEMENTS (VECTOR_WIDTH / PARTS)

/* Adds a vector's halves until its first two components hold the sums of the even and of the odd ones. */
#if VECTOR_WIDTH == 16
#define FOLD_VECTOR(v) ((v).lo += (v).hi, (v).s0123 += (v).s4567, (v).s01 += (v).s23)
#elif VECTOR_WIDTH == 8
#define FOLD_VECTOR(v) ((v).lo += (v).hi, (v).s01 += (v).s23)
#elif VECTOR_WIDTH == 4
#define FOLD_VECTOR(v) ((v).lo += (v).hi)
#else
#define FOLD_VECTOR(v) (void)(v)
#endif

#if ALIGNED && !MISALIGNED
#define READ_VECTOR(vector, part, address) (*(global const vector *)(address))
#define WRITE_VECTOR(vector, part, address, value) (*(global vector *)(address) = (value))
#elif IS_CPU && defined(__clang__)
/* PoCL's vload and vstore come apart into smaller moves. A type with less alignment gives one unaligned move. */
typedef vec loose_vec __attribute__((aligned(sizeof(real))));
typedef output_vec loose_output_vec __attribute__((aligned(sizeof(real))));
typedef vec_of_16_bits loose_vec_of_16_bits __attribute__((aligned(sizeof(ushort))));
typedef vec_of_8_bits loose_vec_of_8_bits __attribute__((aligned(1)));
#define READ_VECTOR(vector, part, address) (*(global const loose_##vector *)(address))
#define WRITE_VECTOR(vector, part, address, value) (*(global loose_##vector *)(address) = (value))
#else
#define READ_VECTOR(vector, part, address) JOIN(vload, VECTOR_WIDTH)(0, (global const part *)(address))
#define WRITE_VECTOR(vector, part, address, value) JOIN(vstore, VECTOR_WIDTH)(value, 0, (global part *)(address))
#endif

/* Conversions between F32 and F16 or BF16, which round as to_16_bits() does. Kernels that cannot have 16-bit data get
 * stubs, which only dead branches call. */
#if IS_DOUBLE || IS_COMPLEX || OUTPUT_IS_INTEGER
INLINE output_vec widen_vector(vec_of_16_bits bits, int type) { return 0; }
INLINE vec_of_16_bits narrow_vector(output_vec v, int type) { return 0; }
#else
INLINE output_vec widen_vector(vec_of_16_bits bits, int type) {
  if (type == BF16 || KEEPS_BITS)
    return JOIN(as_float, VECTOR_WIDTH)(JOIN(convert_uint, VECTOR_WIDTH)(bits) << 16);
  return JOIN(vload_half, VECTOR_WIDTH)(0, (const private half *)&bits);
}

INLINE vec_of_16_bits narrow_vector(output_vec v, int type) {
  vec_of_16_bits bits;
  JOIN(uint, VECTOR_WIDTH) whole = JOIN(as_uint, VECTOR_WIDTH)(v);
  if (KEEPS_BITS)
    bits = JOIN(convert_ushort, VECTOR_WIDTH)(whole >> 16);
  else if (type == BF16)
    bits = JOIN(convert_ushort,
                VECTOR_WIDTH)(select(whole + 0x7fff + (whole >> 16 & 1), whole | 0x400000, isnan(v)) >> 16);
  else
    JOIN(JOIN(vstore_half, VECTOR_WIDTH), _rte)(v, 0, (private half *)&bits);
  return bits;
}
#endif

/* These take any type but I8. */
INLINE output_vec load_vector_as(global const void *address, int type) {
  if (HAS_16_BITS(type))
    return widen_vector(READ_VECTOR(vec_of_16_bits, ushort, address), type);
  return READ_VECTOR(output_vec, OUTPUT_REAL, address);
}

INLINE void store_vector_as(global void *address, output_vec v, int type) {
  if (HAS_16_BITS(type))
    WRITE_VECTOR(vec_of_16_bits, ushort, address, narrow_vector(v, type));
  else
    WRITE_VECTOR(output_vec, OUTPUT_REAL, address, v);
}

#if IS_INTEGER
INLINE vec load_vector(global const element *address) {
  return JOIN(convert_int, VECTOR_WIDTH)(READ_VECTOR(vec_of_8_bits, char, address));
}
INLINE output_vec to_output_vector(vec v) { return JOIN(JOIN(convert_, OUTPUT_REAL), VECTOR_WIDTH)(v); }
#else
INLINE vec load_vector(global const element *address) { return load_vector_as(address, TYPE); }
INLINE void store_vector(global element *address, vec v) { store_vector_as(address, v, TYPE); }
INLINE output_vec to_output_vector(vec v) { return v; }
#endif
INLINE output_vec load_output_vector(global const output_element *address) {
  return load_vector_as(address, OUTPUT_TYPE);
}
INLINE void store_output_vector(global output_element *address, output_vec v) {
  store_vector_as(address, v, OUTPUT_TYPE);
}

/* These take a vector at any index of a private array. */
typedef vec private_vec __attribute__((aligned(sizeof(real))));
INLINE vec load_private_vector(const private number *held) { return *(const private private_vec *)held; }
INLINE void store_private_vector(private number *held, vec v) { *(private private_vec *)held = v; }

/* For taking a vector apart with constant indices. */
typedef union {
  vec whole;
  number numbers[VECTOR_ELEMENTS];
  real reals[VECTOR_WIDTH];
} vec_parts;

/* load_vector() of elements that lie `stride` apart. */
INLINE vec gather_vector(global const element *address, long stride) {
  vec_parts v;
  UNROLL
  for (int e = 0; e < VECTOR_ELEMENTS; e++)
    v.numbers[e] = load(address + e * stride);
  return v.whole;
}

/* A vector with `even` in its even components and `odd` in the others. */
INLINE vec alternate(real even, real odd) {
  vec v;
  v.even = even;
  v.odd = odd;
  return v;
}

/* Exchanges the real and imaginary part of each number. */
INLINE vec swap_parts(vec v) {
  vec swapped;
  swapped.even = v.odd;
  swapped.odd = v.even;
  return swapped;
}

/* multiply_add() of one number with each number of v. */
INLINE vec multiply_add_vector(number a, vec v, vec sum) {
  sum = fma((vec)real_part(a), v, sum);
  return IS_COMPLEX ? fma(alternate(-imaginary_part(a), imaginary_part(a)), swap_parts(v), sum) : sum;
}

#if IS_INTEGER
#define conjugate_vector_if(condition, v) (v)
INLINE output_vec repeat(output_number n) { return n; }
INLINE output_vec scale_add_vector(output_number scalar, output_vec v, output_vec sum) { return scalar * v + sum; }
INLINE output_vec scale_vector(output_number scalar, output_vec v) { return scalar * v; }
#else
INLINE vec conjugate_vector_if(bool condition, vec v) { return IS_COMPLEX && condition ? v * alternate(1, -1) : v; }
INLINE vec repeat(number n) { return IS_COMPLEX ? alternate(real_part(n), imaginary_part(n)) : (vec)real_part(n); }

/* scale_add() and scale() of each number of v. */
INLINE vec scale_add_vector(number scalar, vec v, vec sum) {
  return imaginary_part(scalar) == 0 ? fma((vec)real_part(scalar), v, sum) : multiply_add_vector(scalar, v, sum);
}

INLINE vec scale_vector(number scalar, vec v) { return scale_add_vector(scalar, v, (vec)(-(real)0)); }
#endif
