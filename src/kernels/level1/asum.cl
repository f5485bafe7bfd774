/* The sum of |Re x[i]| + |Im x[i]|. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=3 -DVECTOR_WIDTH=4 -DDEPTH=2 -DGROUP_SIZE=256 -DHAS_FENCE=1 -DIS_SHORT=0
#define INPUTS 1
#define SUMS 1
#include "kernels/level1/sums.h"

INLINE vec_accumulator add(vec_accumulator t, vec x, vec y, int position) {
  return (vec_accumulator){{t.sums[0] + fabs(x)}};
}
INLINE outcome result_of(const sum *sums, number alpha) { return (outcome){sums[0], 0}; }
