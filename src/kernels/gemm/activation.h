/* ACTIVATION_FUNCTION(name, type) defines what an epilogue applies last, for a number or for a vector of them. */
#pragma once
#include "kernels/common/types.h"

#ifndef ACTIVATION
#define ACTIVATION 0
#endif
#define RELU 1
#define GELU 2

/* RECTIFY keeps a NaN, and TAIL_EXP2 may flush a subnormal result. Each is then one instruction on NVIDIA's cards. */
#if NVIDIA_SM >= 80 && !IS_DOUBLE && !IS_COMPLEX
INLINE float greater_or_nan(float x, float y) {
  __asm__("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
  return x;
}

INLINE float flushing_exp2(float x) {
  __asm__("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
#define RECTIFY(x) greater_or_nan(x, 0)
#define TAIL_EXP2 flushing_exp2
#else
#define RECTIFY(x) ((x) < 0 ? 0 : (x))
#define TAIL_EXP2 exp2
#endif

/* The normal distribution's tail beyond t. In F32 it is right to within 2^-25 before rounding: the polynomial is a
 * minimax fit of its logarithm on [0, 6], weighted by the tail itself, and keeps falling past that. */
#if IS_DOUBLE
#define NORMAL_TAIL(t) (erfc((t)*M_SQRT1_2) / 2)
#else
#define HIGH_TERMS(t)                                                                                                  \
  ((((-1.7772104e-6F * (t) + 2.82695019e-5F) * (t)-1.40570279e-4F) * (t)-2.30405203e-4F) * (t) + 7.16452906e-3F)
#define NORMAL_TAIL(t) TAIL_EXP2((((HIGH_TERMS(t) * (t)-5.25521934e-2F) * (t)-0.459194154F) * (t)-1.15110636F) * (t)-1)
#endif

/* A GPU's epilogue has a hundred uses of the function, and erfc is too long to inline that often. */
#if IS_DOUBLE && ACTIVATION == GELU
#define ACTIVATION_LINKAGE static __attribute__((noinline))
#else
#define ACTIVATION_LINKAGE INLINE
#endif

/* GELU is ReLU less |x| times the tail, which is 0 from 40 on in either precision. */
#if ACTIVATION
#define ACTIVATION_FUNCTION(name, type)                                                                                \
  ACTIVATION_LINKAGE type name(type x) {                                                                               \
    type rectified = RECTIFY(x), size = fmin(fabs(x), (real)40);                                                       \
    return ACTIVATION == RELU ? rectified : fma(-size, NORMAL_TAIL(size), rectified);                                  \
  }
#else
#define ACTIVATION_FUNCTION(name, type)                                                                                \
  INLINE type name(type x) { return x; }
#endif
