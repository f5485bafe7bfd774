/* alpha + the sum of x[i] y[i]. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DVECTOR_WIDTH=4 -DDEPTH=2 -DGROUP_SIZE=256 -DHAS_FENCE=1 -DIS_SHORT=0
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=4 -DVECTOR_WIDTH=4 -DDEPTH=2 -DGROUP_SIZE=256 -DHAS_FENCE=1 -DIS_SHORT=0 -DSUMS_IN_F64=1 -DDEVICE_SCALARS=1
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=3 -DVECTOR_WIDTH=4 -DDEPTH=2 -DGROUP_SIZE=256 -DHAS_FENCE=1 -DIS_SHORT=1 -DNVIDIA_SM=80
#define INPUTS 2
#define SUMS PARTS
#include "kernels/level1/sums.h"

INLINE vec_accumulator add(vec_accumulator t, vec x, vec y, int position) {
#if IS_COMPLEX
  t.sums[0] = fma(x * alternate(1, -1), y, t.sums[0]);
  t.sums[1] = fma(x, swap_parts(y), t.sums[1]);
#else
  t.sums[0] = fma(TO_SUM_VECTOR(x), TO_SUM_VECTOR(y), t.sums[0]);
#endif
  return t;
}

INLINE outcome result_of(const sum *sums, number alpha) {
  return (outcome){sums[0] + real_part(alpha), sums[SUMS - 1]};
}
