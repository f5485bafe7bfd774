/* The index of the first NaN, or else of the first greatest key. The key is the magnitude with BY_MAGNITUDE and else
 * the real part, times SIGN.
 *
 * A search starts from index 0 with a key of minus infinity, which is also the answer if nothing beats it. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=7 -DBY_MAGNITUDE=1 -DSIGN=1 -DVECTOR_WIDTH=4 -DDEPTH=2 -DGROUP_SIZE=256 -DHAS_FENCE=1 -DBRIEF=0
#include "kernels/level1/walk.h"

#define INPUTS 1
#define CHAINS 4
#define PADDING ((vec)(SIGN < 0 ? INFINITY : BY_MAGNITUDE ? 0 : -INFINITY))
#define BLOCK_STEPS (1 << 16)

#if IS_DOUBLE
#define POSITION long
#else
#define POSITION int
#endif
typedef JOIN(POSITION, VECTOR_WIDTH) position_vec;

/* For complex numbers only the even lanes count. */
typedef struct {
  vec keys;
  position_vec positions;
} tally;

typedef struct {
  long index;
  real key;
#if !IS_DOUBLE
  real filler; /* Mesa miscompiles a local array of structs with padding */
#endif
} partial;

INLINE tally new_tally(void) { return (tally){(vec)(-INFINITY), (position_vec)0}; }
INLINE partial no_partial(void) { return (partial){0, -INFINITY}; }

INLINE tally add(tally t, vec x, vec y, int position) {
  vec keys = BY_MAGNITUDE ? fabs(x) : x;
  keys = SIGN * (BY_MAGNITUDE && IS_COMPLEX ? keys + swap_parts(keys) : keys);
  position_vec wins = !(keys <= t.keys) & (t.keys == t.keys);
  return (tally){wins ? keys : t.keys, wins ? (position_vec)position : t.positions};
}

/* Bitwise operators, since a GPU's compiler would branch on each logical one. */
INLINE partial merge(partial a, partial b) {
  bool tied = (a.key == b.key) | (isnan(a.key) & isnan(b.key));
  bool b_wins = (tied & (b.index < a.index)) | (!tied & ((b.key > a.key) | isnan(b.key)));
  return (partial){b_wins ? b.index : a.index, b_wins ? b.key : a.key};
}

INLINE partial partial_of(tally t, long first, bool wide) {
  vec_parts keys = {t.keys};
  union {
    position_vec whole;
    POSITION parts[VECTOR_WIDTH];
  } positions = {t.positions};
  partial best = no_partial();
#if IS_CPU
  NO_UNROLL
#else
  UNROLL
#endif
  for (int e = 0; e < (wide ? VECTOR_ELEMENTS : 1); e++)
    best = merge(best, (partial){first + positions.parts[e * PARTS] + e, keys.reals[e * PARTS]});
  return best;
}

INLINE void finish(partial p, number alpha, global void *result, long index) {
  if (OUTPUT_TYPE == I32)
    ((global int *)result)[index] = p.index;
  else
    ((global long *)result)[index] = p.index;
}

#include "kernels/level1/reduce.h"
