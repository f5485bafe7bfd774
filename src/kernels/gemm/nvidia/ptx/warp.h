/* PTX for one warp, from sm_80: conversions, asynchronous copies, and matrix fragments. What F16 products need also
 * has a form for sm_75.
 *
 * In a 16 by 8 fragment of accumulators, lane 4 g + q holds columns 2 q and 2 q + 1 of row g, and then of row g + 8. */
#pragma once
#include "kernels/common/warp.h"

#if NVIDIA_SM >= 75
/* What tensor cores sum in, and the letter of its registers in an asm statement. */
typedef real accumulator;
#if IS_INTEGER
#define ACC_REGISTER "r"
#else
#define ACC_REGISTER "f"
#endif

INLINE uint shared_address(local const void *pointer) { return (uint)(size_t)pointer; }
INLINE void sync_warp(void) { __asm__ volatile("bar.warp.sync -1;" ::: "memory"); }

/* The compiler cannot tell that this is get_group_id(0), so it keeps nothing that it has worked out from that. The
 * hardware's own number will not do for a launch in parts, since it starts again from 0 in each part. */
INLINE uint reread_group_id(void) {
  uint id;
#ifdef IN_PARTS
  __asm__ volatile("mov.u32 %0, %1;" : "=r"(id) : "r"((uint)get_group_id(0)));
#else
  __asm__ volatile("mov.u32 %0, %%ctaid.x;" : "=r"(id));
#endif
  return id;
}

/* A predicated *sum += x y, where the compiler would branch or select. */
INLINE void add_product_if(bool condition, float *sum, float x, float y) {
  __asm__("{.reg .pred p; setp.ne.u32 p, %3, 0; @p fma.rn.f32 %0, %1, %2, %0;}"
          : "+f"(*sum)
          : "f"(x), "f"(y), "r"((uint)condition));
}

/* Two floats, each rounded to nearest, the first in the low half. */
INLINE uint to_f16_pair(float first, float second) {
  uint pair;
#if NVIDIA_SM >= 80
  __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
#else
  __asm__("{.reg .f16 x, y; cvt.rn.f16.f32 x, %1; cvt.rn.f16.f32 y, %2; mov.b32 %0, {x, y};}"
          : "=r"(pair)
          : "f"(first), "f"(second));
#endif
  return pair;
}

INLINE uint to_bf16_pair(float first, float second) {
  uint pair;
  __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
  return pair;
}

INLINE uint to_16_bit_pair(float first, float second) {
  return OUTPUT_TYPE == F16 ? to_f16_pair(first, second) : to_bf16_pair(first, second);
}

INLINE float2 from_f16_pair(uint pair) {
  float first, second;
  __asm__("{.reg .f16 x, y; mov.b32 {x, y}, %2; cvt.f32.f16 %0, x; cvt.f32.f16 %1, y;}"
          : "=f"(first), "=f"(second)
          : "r"(pair));
  return (float2)(first, second);
}

/* Each digit of the selector picks a byte of the result: from 0 to 3 one of `low`, and from 4 to 7 one of `high`. */
INLINE uint pick_bytes(uint low, uint high, uint selector) {
  __asm__("prmt.b32 %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(selector));
  return low;
}

/* The e-th byte of each of four words. Taking all four values of e shares half of the instructions. */
INLINE uint transposed_bytes(uint4 words, int e) {
  uint selector = e < 2 ? 0x5140 : 0x7362;
  return pick_bytes(pick_bytes(words.x, words.y, selector), pick_bytes(words.z, words.w, selector),
                    e % 2 ? 0x7632 : 0x5410);
}

INLINE void bring_to_cache(global const void *address) { __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

#if NVIDIA_SM >= 80
/* Starts to copy 16 bytes to shared memory. It is predicated, so that it can sit between products. */
INLINE void start_copy_if(bool condition, uint target, global const void *source) {
  __asm__ volatile(
      "{.reg .pred p; setp.ne.u32 p, %2, 0; @p cp.async.cg.shared.global.L2::128B [%0], [%1], 16;}" ::"r"(target),
      "l"(source), "r"((uint)condition)
      : "memory");
}

/* Starts to fill 16 bytes of shared memory with the first `bytes` of the source, and then zeros. */
INLINE void start_partial_copy(uint target, global const void *source, int bytes) {
  __asm__ volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(target), "l"(source), "r"(bytes)
                   : "memory");
}

INLINE void end_copy_group(void) { __asm__ volatile("cp.async.commit_group;" ::: "memory"); }
#define AWAIT_COPY_GROUPS_BUT(pending) __asm__ volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory")
#else
/* Turing has no asynchronous copies. These pass through registers, and are complete when they return. */
INLINE void store_shared_if(bool condition, uint target, uint4 v) {
  __asm__ volatile("{.reg .pred p; setp.ne.u32 p, %5, 0; @p st.shared.v4.b32 [%0], {%1, %2, %3, %4};}" ::"r"(target),
                   "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w), "r"((uint)condition)
                   : "memory");
}

/* The load is not volatile, so that the compiler can issue it long before the store. */
INLINE void start_copy_if(bool condition, uint target, global const void *source) {
  uint x, y, z, w;
  __asm__("{.reg .pred p; setp.ne.u32 p, %5, 0; @p ld.global.nc.v4.b32 {%0, %1, %2, %3}, [%4];}"
          : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
          : "l"(source), "r"((uint)condition));
  store_shared_if(condition, target, (uint4)(x, y, z, w));
}

INLINE void start_partial_copy(uint target, global const void *source, int bytes) {
  global const ushort *halves = source;
  uint words[4] = {0};
  UNROLL
  for (int i = 0; i < 8; i++)
    words[i / 2] |= 2 * i < bytes ? (uint)halves[i] << i % 2 * 16 : 0;
  store_shared_if(true, target, (uint4)(words[0], words[1], words[2], words[3]));
}

INLINE void end_copy_group(void) {}
#define AWAIT_COPY_GROUPS_BUT(pending)
#endif

/* Loads four 8 by 8 matrices of 16-bit values. Lane 8 m + r gives the address of row r of matrix m. */
INLINE uint4 load_matrices(uint address, bool transposed) {
  uint x, y, z, w;
  if (transposed)
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                     : "r"(address)
                     : "memory");
  else
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                     : "r"(address)
                     : "memory");
  return (uint4)(x, y, z, w);
}

#define MMA_16_BIT(type, acc, a, b)                                                                                    \
  __asm__("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 "                                               \
          "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                                            \
          : "+f"((acc)[0]), "+f"((acc)[1]), "+f"((acc)[2]), "+f"((acc)[3])                                             \
          : "r"((a).x), "r"((a).y), "r"((a).z), "r"((a).w), "r"((b).x), "r"((b).y))

/* acc += a b in F16, for 16 rows, 8 columns and a depth of 8. */
INLINE void mma_16x8x8(float *acc, uint2 a, uint b) {
  __asm__("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
          : "+f"(acc[0]), "+f"(acc[1]), "+f"(acc[2]), "+f"(acc[3])
          : "r"(a.x), "r"(a.y), "r"(b));
}

/* acc += a b, for 16 rows, 8 columns and a depth of 16. The type, F16 or BF16, must be a constant. */
INLINE void mma_16_bit(float *acc, uint4 a, uint2 b, int type) {
  if (NVIDIA_SM < 80) {
    mma_16x8x8(acc, a.lo, b.x);
    mma_16x8x8(acc, a.hi, b.y);
  } else if (type == F16) {
    MMA_16_BIT("f16", acc, a, b);
  } else {
    MMA_16_BIT("bf16", acc, a, b);
  }
}

/* The same for the kernel's own elements. I8 has a depth of 32, and in bytes the same fragments. */
#if IS_16_BIT
INLINE void mma_elements(float *acc, uint4 a, uint2 b) { mma_16_bit(acc, a, b, TYPE); }
#elif IS_INTEGER
INLINE void mma_elements(int *acc, uint4 a, uint2 b) {
  __asm__("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
          "{%0, %1, %2, %3};"
          : "+r"(acc[0]), "+r"(acc[1]), "+r"(acc[2]), "+r"(acc[3])
          : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
}
#endif

#ifdef cl_khr_fp64
/* x, in a register of its own. An mma operand takes adjacent registers, and if it holds the same value twice, the
 * assembler lays it out anew for each instruction. Adding -0 changes no value. */
INLINE double distinct_copy(double x) {
  __asm__("add.rn.f64 %0, %0, 0d8000000000000000;" : "+d"(x));
  return x;
}

INLINE void mma_8x8x4(double *acc, double a, double b) {
  __asm__("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
          : "+d"(acc[0]), "+d"(acc[1])
          : "d"(a), "d"(b));
}

/* acc += a b.x + next_a b.y, each for 16 rows, 8 columns and a depth of 4. Lane 4 g + q gives depth q of rows g and
 * g + 8 of a and next_a, and of column g of b. As one instruction, it passes the accumulators through the registers
 * only once. */
INLINE void mma_double(double *acc, double2 a, double2 next_a, double2 b) {
#if NVIDIA_SM >= 90
  __asm__("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
          "{%0, %1, %2, %3};"
          : "+d"(acc[0]), "+d"(acc[1]), "+d"(acc[2]), "+d"(acc[3])
          : "d"(a.x), "d"(a.y), "d"(next_a.x), "d"(next_a.y), "d"(b.x), "d"(b.y));
#else
  mma_8x8x4(acc, a.x, b.x);
  mma_8x8x4(acc + 2, a.y, b.x);
  mma_8x8x4(acc, next_a.x, b.y);
  mma_8x8x4(acc + 2, next_a.y, b.y);
#endif
}
#endif
#endif
