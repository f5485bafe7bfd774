/* The sum of |Re x[i]| + |Im x[i]|. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=3 -DVECTOR_WIDTH=4 -DDEPTH=2 -DGROUP_SIZE=256 -DHAS_FENCE=1 -DBRIEF=0
#define INPUTS 1
#define SUMS 1
#include "kernels/level1/sums.h"

INLINE tally add(tally t, vec x, vec y, int position) { return (tally){{t.sums[0] + fabs(x)}}; }
INLINE outcome conclude(const sum *sums, number alpha) { return (outcome){sums[0], 0}; }
