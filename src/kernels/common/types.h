/* The one header that knows the types. From TYPE and OUTPUT_TYPE, which are kiln.h's codes, it defines
 *
 *   element          an input as it is stored
 *   output_element   an output as it is stored
 *   number           what arithmetic is done in: float, double, a pair of them, or int for I8
 *   real             one part of a number
 *   output_number    what scalars are, and what a sum becomes on its way to the output: a number, except with I8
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
#define I8 9

#define HAS_16_BITS(type) ((type) == F16 || (type) == BF16)
#define IS_16_BIT HAS_16_BITS(TYPE)
#define IS_COMPLEX (TYPE == C32 || TYPE == C64)
#define IS_DOUBLE (TYPE == F64 || TYPE == C64)
#define IS_INTEGER (TYPE == I8)
#define OUTPUT_IS_INTEGER (IS_INTEGER && OUTPUT_TYPE == I32)
#define OUTPUT_IS_16_BIT HAS_16_BITS(OUTPUT_TYPE)
#define PARTS (IS_COMPLEX ? 2 : 1)

#define INLINE static inline __attribute__((always_inline))
/* For large code that seldom runs. A CPU's compiler is slow over many copies, and on a GPU a call costs registers. */
#if IS_CPU
#define OUT_OF_LINE_ON_CPU static inline __attribute__((noinline))
#else
#define OUT_OF_LINE_ON_CPU INLINE
#endif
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

/* GROUP_OF for kernels that keep many loads in flight. If NVIDIA's assembler knows the size of a group, it ignores the
 * host's limit on registers, and saves some by waiting for each load before it issues the next. */
#if NVIDIA_SM
#define STREAMING_GROUP_OF(size)
#else
#define STREAMING_GROUP_OF(size) GROUP_OF(size)
#endif

/* The core cuts a long launch into parts with global offsets, which OpenCL leaves out of a group's number.
 * get_num_groups() and get_global_size() still describe only one part. */
#ifdef IN_PARTS
#undef get_group_id
#define get_group_id(dimension) (get_global_id(dimension) / get_local_size(dimension))
#endif

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#if IS_DOUBLE
#define REAL double
#elif IS_INTEGER
#define REAL int
#else
#define REAL float
#endif
typedef REAL real;

/* A device without FMA hardware emulates fma() at great cost. FP64 always has it, and integers have no fma(). */
#if (defined(NO_FMA) && !IS_DOUBLE) || IS_INTEGER
#define HAS_FMA 0
#undef fma
#define fma(a, b, c) ((a) * (b) + (c))
#else
#define HAS_FMA 1
#endif

/* A buffer over the application's own memory is only as aligned as the parts of its numbers. A CPU's kernels always
 * allow for that, and a GPU's when the core defines MISALIGNED. Every type that is read from or written to an operand's
 * buffer, and is wider than a real, must be declared with IN_BUFFER_OF. Compilers ignore that in a kernel's own
 * parameters, so those point to void. */
#ifndef MISALIGNED
#define MISALIGNED IS_CPU
#endif
#if MISALIGNED
#define IN_BUFFER_OF(part) __attribute__((aligned(sizeof(part))))
#else
#define IN_BUFFER_OF(part)
#endif

#if IS_INTEGER
typedef uchar smallest_part;
#else
typedef ushort smallest_part;
#endif
typedef ushort bytes_2 IN_BUFFER_OF(smallest_part);
typedef uint bytes_4 IN_BUFFER_OF(smallest_part);
typedef uint2 bytes_8 IN_BUFFER_OF(smallest_part);
typedef uint4 bytes_16 IN_BUFFER_OF(smallest_part);

#if IS_COMPLEX
typedef JOIN(REAL, 2) number;
#else
typedef real number;
#endif

#if IS_16_BIT
typedef ushort element;
#elif IS_INTEGER
typedef char element;
#else
typedef number element IN_BUFFER_OF(real);
#endif

/* Sums of I8 products never overflow, but the arithmetic of an I32 output may. It is unsigned, and so wraps. */
#if !IS_INTEGER
#define OUTPUT_REAL REAL
typedef number output_number;
#elif OUTPUT_IS_INTEGER
#define OUTPUT_REAL uint
typedef uint output_number;
#else
#define OUTPUT_REAL float
typedef float output_number;
#endif

#if OUTPUT_IS_16_BIT
typedef ushort output_element;
#else
typedef output_number output_element IN_BUFFER_OF(real);
#endif

/* A kernel that only moves elements defines KEEPS_BITS as 1. F16 and BF16 then pass through the high half of a float
 * unchanged. */
#ifndef KEEPS_BITS
#define KEEPS_BITS 0
#endif

INLINE float from_16_bits(ushort bits, int type) {
  return type == BF16 || KEEPS_BITS ? as_float((uint)bits << 16) : vload_half(0, (const private half *)&bits);
}

/* Rounds to the nearest F16 or BF16, ties to even. */
INLINE ushort to_16_bits(float value, int type) {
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
INLINE number from_element(element e) { return from_16_bits(e, TYPE); }
INLINE element to_element(number n) { return to_16_bits(n, TYPE); }
#else
INLINE number from_element(element e) { return e; }
INLINE element to_element(number n) { return n; }
#endif

#if OUTPUT_IS_16_BIT
INLINE output_number from_output(output_element e) { return from_16_bits(e, OUTPUT_TYPE); }
INLINE output_element to_output(output_number n) { return to_16_bits(n, OUTPUT_TYPE); }
INLINE uint to_output_pair(output_number first, output_number second) {
  return to_output(first) | (uint)to_output(second) << 16;
}
#else
INLINE output_number from_output(output_element e) { return e; }
INLINE output_element to_output(output_number n) { return n; }
#endif

/* The e-th of the I8 elements in a word. */
INLINE char byte_in(uint word, int e) { return (char)(word >> 8 * e); }

/* Hides how an address was found from NVIDIA's compiler, which would otherwise keep a pointer of its own for each load
 * of a loop. */
INLINE global const element *opaque(global const element *address) {
#if NVIDIA_SM
  __asm__("" : "+l"(address));
#endif
  return address;
}

INLINE number load(global const element *address) { return from_element(*address); }
INLINE void store(global element *address, number n) { *address = to_element(n); }
INLINE output_number load_output(global const output_element *address) { return from_output(*address); }
INLINE void store_output(global output_element *address, output_number n) { *address = to_output(n); }

#if IS_COMPLEX
INLINE number make_number(real re, real im) { return (number)(re, im); }
INLINE real real_part(number n) { return n.x; }
INLINE real imaginary_part(number n) { return n.y; }
INLINE number multiply(number a, number b) { return (number)(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x)); }

INLINE number multiply_add(number a, number b, number sum) {
  return (number)(fma(-a.y, b.y, fma(a.x, b.x, sum.x)), fma(a.y, b.x, fma(a.x, b.y, sum.y)));
}
#elif IS_INTEGER
/* As macros, these keep the type that they are given, which may be a number or an output_number. */
#define make_number(re, im) (re)
#define real_part(n) (n)
#define imaginary_part(n) 0
#define multiply(a, b) ((a) * (b))

/* Most GPUs multiply 24 bits much faster than 32. */
INLINE number multiply_add(number a, number b, number sum) {
  return IS_CPU || NVIDIA_SM ? a * b + sum : mad24(a, b, sum);
}
#else
INLINE number make_number(real re, real im) { return re; }
INLINE real real_part(number n) { return n; }
INLINE real imaginary_part(number n) { return 0; }
INLINE number multiply(number a, number b) { return a * b; }
INLINE number multiply_add(number a, number b, number sum) { return fma(a, b, sum); }
#endif

INLINE bool is_zero(output_number n) { return real_part(n) == 0 && imaginary_part(n) == 0; }
INLINE bool is_one(output_number n) { return real_part(n) == 1 && imaginary_part(n) == 0; }

#if IS_INTEGER
#define conjugate_if(condition, n) (n)
INLINE output_number scale(output_number scalar, output_number n) { return scalar * n; }
INLINE output_number scale_add(output_number scalar, output_number n, output_number sum) { return scalar * n + sum; }
#else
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
#endif
