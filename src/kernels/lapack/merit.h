/* The order of candidates for a pivot. */
#pragma once
#include "kernels/common/magnitude.h"
#include "kernels/common/warp.h"
#include "kernels/lapack/constants.h"

/* Merits compare word by word. After the magnitude comes the position, so the first row wins a tie, as in LAPACK. */
#define MERIT_WORDS (IS_DOUBLE ? 3 : 2)

typedef struct {
  int words[MERIT_WORDS];
} merit;

/* The position is -1 for a row that is no candidate. */
INLINE merit merit_of(number element, int position) {
#if IS_COMPLEX
  key size = magnitude_key(element);
#else
  key size = JOIN(as_, KEY)(element) & GREATEST_KEY; /* quicker, since any NaN may win */
#endif
  size = position < 0 ? -GREATEST_KEY : size;
#if IS_DOUBLE
  return (merit){{size >> 32, (int)size ^ INT_MIN, -position}};
#else
  return (merit){{size, -position}};
#endif
}

INLINE bool is_better(merit a, merit b) {
  bool wins = false;
  FOR_COUNT(i, MERIT_WORDS) {
    int w = MERIT_WORDS - 1 - i;
    wins = (a.words[w] > b.words[w]) | ((a.words[w] == b.words[w]) & wins);
  }
  return wins;
}

INLINE int position_of(merit m) { return -m.words[MERIT_WORDS - 1]; }

#if NVIDIA_SM
/* A mask with the bit of the best lane. The first word nearly always decides. */
INLINE uint best_lane(merit own) {
  bool is_level = own.words[0] == greatest_in_warp(own.words[0]);
  uint lanes = lanes_where(is_level);
  if (RARELY(lanes & (lanes - 1))) {
    FOR_COUNT(w, MERIT_WORDS - 1) {
      int word = is_level ? own.words[w + 1] : INT_MIN;
      is_level &= word == greatest_in_warp(word);
    }
    lanes = lanes_where(is_level);
    lanes &= -lanes;
  }
  return lanes;
}

#else
INLINE uint best_lane(merit own) { return 1; }
#endif

/* The best lane's number. For positions below 2^26, this has no branch, and so the shortest latency. */
INLINE int best_lane_quickly(merit own) {
  bool is_level = true;
  FOR_COUNT(w, MERIT_WORDS - 1) {
    int word = is_level ? own.words[w] : INT_MIN;
    is_level &= word == greatest_in_warp(word);
  }
  int last = own.words[MERIT_WORDS - 1] * WARP_SIZE + lane_id();
  return greatest_in_warp(is_level ? last : INT_MIN) & (WARP_SIZE - 1);
}

INLINE bool is_best_in_warp(merit own) { return best_lane(own) == 1U << lane_id(); }
