/* Exchanges among the WARP_SIZE lanes of a warp, all of which must take part unless a function says otherwise. Where
 * there is no way to exchange registers, a warp is one work-item. */
#pragma once
#include "kernels/common/types.h"

#if NVIDIA_SM
#define WARP_SIZE 32

INLINE uint word_from_lane(uint word, int lane) {
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(lane));
  return word;
}

/* From the lane whose number differs in the bits of the mask. */
INLINE uint word_from_lane_xor(uint word, int mask) {
  __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(mask));
  return word;
}

/* A bit for each lane in which the condition holds. */
INLINE uint lanes_where(bool condition) {
  uint lanes;
  __asm__ volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1;}"
                   : "=r"(lanes)
                   : "r"((uint)condition));
  return lanes;
}

/* Whether a condition holds in all of these lanes, which alone take part. The compiler then knows that a branch on it
 * keeps them together. */
INLINE bool lanes_agree(uint lanes, bool condition) {
  uint all = condition;
  __asm__ volatile("{.reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.all.pred p, p, %1; selp.u32 %0, 1, 0, p;}"
                   : "+r"(all)
                   : "r"(lanes));
  return all;
}

/* The lanes that have come this way together. */
INLINE uint active_lanes(void) {
  uint lanes;
  __asm__ volatile("activemask.b32 %0;" : "=r"(lanes));
  return lanes;
}
#else
#define WARP_SIZE 1

INLINE uint word_from_lane(uint word, int lane) { return word; }
INLINE uint word_from_lane_xor(uint word, int mask) { return word; }
INLINE bool lanes_agree(uint lanes, bool condition) { return condition; }
INLINE uint active_lanes(void) { return 1; }
#endif

INLINE int lane_id(void) { return get_local_id(0) % WARP_SIZE; }
INLINE bool warp_agrees(bool condition) { return lanes_agree(UINT_MAX, condition); }

INLINE ulong long_from_lane(ulong value, int lane) {
  return upsample(word_from_lane(value >> 32, lane), word_from_lane(value, lane));
}

INLINE number from_lane_xor(number n, int mask) {
  union {
    number value;
    uint words[sizeof(number) / 4];
  } parts = {n};
  UNROLL
  for (int w = 0; w < sizeof(number) / 4; w++)
    parts.words[w] = word_from_lane_xor(parts.words[w], mask);
  return parts.value;
}

/* The shuffle tells the compiler that a warp agrees on this, so what follows from it can stay in uniform registers. */
INLINE uint uniform_word(uint value) { return word_from_lane(value, 0); }

INLINE int warp_id(void) { return uniform_word(get_local_id(0) / WARP_SIZE); }

INLINE int greatest_in_warp(int own) {
#if NVIDIA_SM >= 80
  __asm__ volatile("redux.sync.max.s32 %0, %0, -1;" : "+r"(own));
#else
  UNROLL
  for (int mask = WARP_SIZE / 2; mask > 0; mask /= 2)
    own = max(own, (int)word_from_lane_xor(own, mask));
#endif
  return own;
}

#if NVIDIA_SM >= 80
INLINE uint warp_maximum(uint value) {
  __asm__ volatile("redux.sync.max.u32 %0, %0, -1;" : "+r"(value));
  return value;
}

INLINE uint warp_sum(uint value) {
  __asm__ volatile("redux.sync.add.u32 %0, %0, -1;" : "+r"(value));
  return value;
}

INLINE uint warp_union(uint bits) {
  __asm__ volatile("redux.sync.or.b32 %0, %0, -1;" : "+r"(bits));
  return bits;
}
#endif
