/* The sum of x[i]. For a real result, the sum of all the parts. */
// lint-options: -DTYPE=6 -DOUTPUT_TYPE=6 -DVECTOR_WIDTH=4 -DDEPTH=2 -DGROUP_SIZE=256 -DHAS_FENCE=1 -DIS_SHORT=0
#define INPUTS 1
#define SUMS (OUTPUT_TYPE == TYPE ? PARTS : 1)
#include "kernels/level1/sums.h"

INLINE vec_accumulator add(vec_accumulator t, vec x, vec y, int position) {
#if SUMS == 2
  t.sums[0].even += x.even;
  t.sums[1].odd += x.odd;
#else
  t.sums[0] += x;
#endif
  return t;
}

INLINE outcome result_of(const sum *sums, number alpha) { return (outcome){sums[0], sums[SUMS - 1]}; }
