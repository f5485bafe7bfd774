/* CLBlast's type for half precision on the host, which holds the bits of an IEEE binary16, and its conversions. */
#ifndef KILN_CLBLAST_HALF_H
#define KILN_CLBLAST_HALF_H
#include <stdint.h>
#include <string.h>

typedef unsigned short half;

/* Rounds to the nearest half, and a tie to the even one. */
static inline half FloatToHalf(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  const uint32_t sign = bits >> 16 & 0x8000, size = bits & 0x7fffffff;
  if (size >= 0x47800000) /* 2^16 or more, or NaN */
    return (half)(sign | (size > 0x7f800000 ? 0x7e00 : 0x7c00));
  if (size < 0x33000000) /* under half of the least subnormal */
    return (half)sign;
  /* A normal half has a bias 112 smaller and 13 bits fewer. A subnormal one loses more, and shows its leading 1. */
  const uint32_t exponent = size >> 23, dropped = exponent > 112 ? 13 : 126 - exponent;
  const uint32_t exact = exponent > 112 ? size - 0x38000000 : (size & 0x7fffff) | 0x800000;
  return (half)(sign | (exact + ((uint32_t)1 << (dropped - 1)) - 1 + (exact >> dropped & 1)) >> dropped);
}

static inline float HalfToFloat(half value) {
  const uint32_t size = value & 0x7fffU, bits = (size << 13) + (size >= 0x7c00 ? 0x70000000 : 0x38000000);
  float result = (float)size / 16777216; /* a subnormal counts units of 2^-24 */
  if (size >= 0x400)
    memcpy(&result, &bits, sizeof result);
  return value >> 15 ? -result : result;
}

#endif
