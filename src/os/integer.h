/* Small integer helpers. */
#pragma once
#include "compiler.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline int64_t min64(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t max64(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t clamp64(int64_t value, int64_t low, int64_t high) { return max64(low, min64(value, high)); }
static inline int64_t abs64(int64_t value) { return value < 0 ? -value : value; }
static inline int64_t divide_up(int64_t value, int64_t divisor) { return value / divisor + (value % divisor != 0); }
static inline int64_t round_up(int64_t value, int64_t multiple) { return divide_up(value, multiple) * multiple; }

static inline int log2_floor(int64_t value) { return 63 - leading_zero_bits((uint64_t)max64(value, 1)); }
static inline int log2_ceiling(int64_t value) { return value <= 1 ? 0 : log2_floor(value - 1) + 1; }

static inline int64_t greatest_common_divisor(int64_t a, int64_t b) {
  return b ? greatest_common_divisor(b, a % b) : a;
}

/* For sizes that are only compared with a limit: a product that overflows is past every limit. */
static inline int64_t saturating_product(int64_t a, int64_t b) {
  int64_t product;
  return multiply_overflows(a, b, &product) ? INT64_MAX : product;
}
