/* What Kiln needs of the compiler beyond C11. GCC and Clang have it all. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Has a function's format string checked. MinGW's plain `printf` would mean Microsoft's dialect, which lacks %zu. */
#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_LIKE(format_index, first_argument) __attribute__((format(gnu_printf, format_index, first_argument)))
#else
#define PRINTF_LIKE(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))
#endif

/* Makes a definition visible outside its shared library. */
#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

/* Runs a function when its program or library is loaded. */
#define AT_LOAD __attribute__((constructor))

/* Makes a typedef a SIMD vector of this many bytes. */
#define SIMD_VECTOR(bytes) __attribute__((vector_size(bytes)))

/* Each stores its result, wrapped if need be, and returns whether it overflowed. */
static inline bool add_overflows(int64_t a, int64_t b, int64_t *sum) { return __builtin_add_overflow(a, b, sum); }

static inline bool subtract_overflows(int64_t a, int64_t b, int64_t *difference) {
  return __builtin_sub_overflow(a, b, difference);
}

static inline bool multiply_overflows(int64_t a, int64_t b, int64_t *product) {
  return __builtin_mul_overflow(a, b, product);
}

/* Of a value that is not zero. */
static inline int leading_zero_bits(uint64_t value) { return __builtin_clzll(value); }
