/* The Euclidean norm, in one pass and without a branch.
 *
 * The squares are summed three times: as they are, scaled up and scaled down. The plain sum serves unless it overflowed
 * or is small enough to have lost terms to underflow, and then one of the others is in range. The squares of F16 always
 * fit F32. */
// lint-options: -DTYPE=4 -DOUTPUT_TYPE=4 -DVECTOR_WIDTH=4 -DDEPTH=2 -DGROUP_SIZE=256 -DHAS_FENCE=1 -DIS_SHORT=0
#define INPUTS 1
#define SUMS (TYPE == F16 ? 1 : 3)
#include "kernels/level1/sums.h"

/* UP makes the square of the least subnormal normal, and DOWN makes that of the greatest number finite. FLOOR is far
 * too small to change a sum that needs DOWN. It keeps ordinary data from giving subnormal squares, which are slow. */
#if IS_DOUBLE
#define UP 0x1p600
#define DOWN 0x1p-513
#define FLOOR 0x1p-500
#define LEAST_PLAIN_SUM 0x1p-800
#else
#define UP 0x1p90F
#define DOWN 0x1p-65F
#define FLOOR 0x1p-55F
#define LEAST_PLAIN_SUM 0x1p-70F
#endif

enum { PLAIN, SCALED_UP, SCALED_DOWN };

INLINE vec_accumulator add(vec_accumulator t, vec x, vec y, int position) {
  t.sums[PLAIN] = fma(x, x, t.sums[PLAIN]);
#if SUMS > 1
  vec up = x * UP, down = fma(x, (vec)DOWN, (vec)FLOOR);
  t.sums[SCALED_UP] = fma(up, up, t.sums[SCALED_UP]);
  t.sums[SCALED_DOWN] = fma(down, down, t.sums[SCALED_DOWN]);
#endif
  return t;
}

INLINE outcome result_of(const sum *sums, number alpha) {
#if SUMS > 1
  if (isinf(sums[PLAIN]))
    return (outcome){sqrt(sums[SCALED_DOWN]) * (1 / DOWN), 0};
  if (sums[PLAIN] < LEAST_PLAIN_SUM)
    return (outcome){sqrt(sums[SCALED_UP]) * (1 / UP), 0};
#endif
  return (outcome){sqrt(sums[PLAIN]), 0};
}
