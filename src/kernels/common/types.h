/* The one header that knows the types. From TYPE and OUTPUT_TYPE, which are kiln.h's codes, it defines
 *
 *   element          an input as it is stored
 *   output_element   an output as it is stored
 *   number           what arithmetic is done in: float, double, or a pair of them
 *   real             one part of a number
 *
 * with the loads, stores and arithmetic that work the same for all of them. */
#pragma once

#define F16 1
#define BF16 2
#define F32 3
#define F64 4
#define C32 5
#define C64 6
#define I32 7
#define I64 8

#define IS_16_BIT (TYPE == F16 || TYPE == BF16)
#define IS_COMPLEX (TYPE == C32 || TYPE == C64)
#define IS_DOUBLE (TYPE == F64 || TYPE == C64)
#define OUTPUT_IS_16_BIT (OUTPUT_TYPE == F16 || OUTPUT_TYPE == BF16)
#define PARTS (IS_COMPLEX ? 2 : 1)

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define RARELY(condition) __builtin_expect(condition, 0)
#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)

/* PoCL specialises a kernel for its group size at launch anyway. Given a required size, PoCL 3.1 also confuses that
 * version with the general one that reading a binary makes, and aborts if the kernel is running meanwhile. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#define GROUP_OF(size)
#else
#define GROUP_OF(size) __attribute__((reqd_work_group_size(size, 1, 1)))
#endif

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#if IS_DOUBLE
#define REAL double
#else
#define REAL float
#endif
typedef REAL real;

#if IS_COMPLEX
typedef JOIN(REAL, 2) number;
#else
typedef real number;
#endif

#if IS_16_BIT
typedef ushort element;
#else
typedef number element;
#endif

#if OUTPUT_IS_16_BIT
typedef ushort output_element;
#else
typedef number output_element;
#endif

/* A kernel that only moves elements defines KEEPS_BITS as 1. F16 and BF16 then ride in the high half of a float. */
#ifndef KEEPS_BITS
#define KEEPS_BITS 0
#endif

INLINE float widen(ushort bits, int type) {
  return type == BF16 || KEEPS_BITS ? as_float((uint)bits << 16) : vload_half(0, (const private half *)&bits);
}

/* Rounds to the nearest F16 or BF16, ties to even. */
INLINE ushort narrow(float value, int type) {
  ushort bits;
  if (KEEPS_BITS)
    return as_uint(value) >> 16;
  if (type == F16) {
    vstore_half_rte(value, 0, (private half *)&bits);
    return bits;
  }
  /* Rounding a NaN could carry into its sign, and cutting it short could leave an infinity. */
  uint whole = as_uint(value);
  return (ushort)((isnan(value) ? whole | 0x400000 : whole + 0x7fff + (whole >> 16 & 1)) >> 16);
}

#if IS_16_BIT
INLINE number from_element(element e) { return widen(e, TYPE); }
INLINE element to_element(number n) { return narrow(n, TYPE); }
#else
INLINE number from_element(element e) { return e; }
INLINE element to_element(number n) { return n; }
#endif

#if OUTPUT_IS_16_BIT
INLINE number from_output(output_element e) { return widen(e, OUTPUT_TYPE); }
INLINE output_element to_output(number n) { return narrow(n, OUTPUT_TYPE); }
INLINE uint to_output_pair(number first, number second) { return to_output(first) | (uint)to_output(second) << 16; }
#else
INLINE number from_output(output_element e) { return e; }
INLINE output_element to_output(number n) { return n; }
#endif

/* A CPU works on the application's own memory, where a complex number is only as aligned as its parts. */
#if IS_COMPLEX && IS_CPU
#define READ(address) vload2(0, (global const real *)(address))
#define WRITE(address, value) vstore2(value, 0, (global real *)(address))
#else
#define READ(address) (*(address))
#define WRITE(address, value) (*(address) = (value))
#endif

INLINE number load(global const element *address) { return from_element(READ(address)); }
INLINE void store(global element *address, number n) { WRITE(address, to_element(n)); }
INLINE number load_output(global const output_element *address) { return from_output(READ(address)); }
INLINE void store_output(global output_element *address, number n) { WRITE(address, to_output(n)); }

#if IS_COMPLEX
INLINE number make_number(real re, real im) { return (number)(re, im); }
INLINE real real_part(number n) { return n.x; }
INLINE real imaginary_part(number n) { return n.y; }
INLINE number multiply(number a, number b) { return (number)(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x)); }

INLINE number multiply_add(number a, number b, number sum) {
  return (number)(fma(-a.y, b.y, fma(a.x, b.x, sum.x)), fma(a.y, b.x, fma(a.x, b.y, sum.y)));
}

/* Smith's method, which keeps the square of the divisor from overflowing. */
INLINE number divide(number a, number b) {
  if (b.y == 0)
    return a / b.x;
  if (fabs(b.x) < fabs(b.y)) {
    a = (number)(a.y, -a.x);
    b = (number)(b.y, -b.x);
  }
  real ratio = b.y / b.x;
  return (number)(fma(a.y, ratio, a.x), fma(-a.x, ratio, a.y)) / fma(b.y, ratio, b.x);
}
#else
INLINE number make_number(real re, real im) { return re; }
INLINE real real_part(number n) { return n; }
INLINE real imaginary_part(number n) { return 0; }
INLINE number multiply(number a, number b) { return a * b; }
INLINE number multiply_add(number a, number b, number sum) { return fma(a, b, sum); }
INLINE number divide(number a, number b) { return a / b; }
#endif

INLINE bool is_zero(number n) { return real_part(n) == 0 && imaginary_part(n) == 0; }
INLINE bool is_one(number n) { return real_part(n) == 1 && imaginary_part(n) == 0; }

INLINE number conjugate_if(bool condition, number n) {
  return make_number(real_part(n), condition ? -imaginary_part(n) : imaginary_part(n));
}

/* A real scalar scales each part alone, so that 1 * (Inf + 0i) has no NaN. */
INLINE number scale(number scalar, number n) {
  return imaginary_part(scalar) == 0 ? real_part(scalar) * n : multiply(scalar, n);
}

/* scalar * n + sum, with the same care. */
INLINE number scale_add(number scalar, number n, number sum) {
  return imaginary_part(scalar) == 0 ? fma((number)real_part(scalar), n, sum) : multiply_add(scalar, n, sum);
}
