/* The structs that the host passes to kernels by value. Both compilers read this file, so the two cannot disagree.
 * Every struct is a whole number of 64-bit words without padding. */
#pragma once

#ifdef __OPENCL_VERSION__
typedef long int64_t;
typedef int int32_t;
typedef uint uint32_t;
#else
#include <stdint.h>
#endif

/* Kernels number the members of a batch with one index: inner + inner_count * outer. */
typedef struct {
  int64_t inner_count, inner_stride, outer_stride;
} batch_layout;

/* The flags of a layout. The first six are kiln.h's, and the last two view.h's. */
enum {
  LAYOUT_CONJUGATE = 1 << 0,
  LAYOUT_LOWER = 1 << 1,
  LAYOUT_UPPER = 1 << 2,
  LAYOUT_UNIT_DIAGONAL = 1 << 3,
  LAYOUT_BAND = 1 << 4,
  LAYOUT_PACKED = 1 << 5,
  LAYOUT_SYMMETRIC = 1 << 8,
  LAYOUT_HERMITIAN = 1 << 9,
};

typedef struct {
  int64_t offset, length, stride;
  batch_layout batch;
  int64_t flags;
} vector_layout;

/* Element (i, j) is stored if -superdiagonals <= i - j <= subdiagonals, whatever the structure. */
typedef struct {
  int64_t offset, rows, columns, row_stride, column_stride, subdiagonals, superdiagonals;
  batch_layout batch;
  int64_t flags;
} matrix_layout;

/* How a scalar's device element is stored, next to the kernel's own types. */
enum { FACTOR_ABSENT, FACTOR_NUMBER, FACTOR_REAL, FACTOR_ELEMENT };

typedef struct {
  int64_t offset;
  batch_layout batch;
  int32_t form, conjugate;
} factor_layout;

/* The bits of a real and an imaginary part in the kernel's precision. F32 uses the low half of each word. */
typedef struct {
  int64_t real_bits, imaginary_bits;
} host_number;

typedef struct {
  host_number value;
  factor_layout times, over;
} scalar_layout;
