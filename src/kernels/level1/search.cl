/* The index of the first NaN, or else of the first greatest key. Keys order numbers by magnitude with BY_MAGNITUDE and
 * else by real part, and a SIGN of -1 reverses that order.
 *
 * A search starts from index 0 with a key below all others. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=7 -DBY_MAGNITUDE=1 -DSIGN=1 -DVECTOR_WIDTH=4 -DDEPTH=2 -DGROUP_SIZE=256 -DHAS_FENCE=1 -DIS_SHORT=0
#include "kernels/common/magnitude.h"
#include "kernels/level1/walk.h"

#define INPUTS 1
#define CHAINS 4
#define PADDING ((vec)(SIGN < 0 ? INFINITY : BY_MAGNITUDE ? 0 : -INFINITY))
#define BLOCK_STEPS (1 << 16)

typedef JOIN(KEY, VECTOR_WIDTH) key_vec;
#define AS_KEYS JOIN(JOIN(as_, KEY), VECTOR_WIDTH)

/* The best so far in each component. For complex numbers only the even components count. */
typedef struct {
  key_vec keys, positions;
} vec_accumulator;

typedef struct {
  long index, best;
} partial;

INLINE vec_accumulator new_accumulator(void) { return (vec_accumulator){(key_vec)(-GREATEST_KEY), (key_vec)0}; }
INLINE partial no_partial(void) { return (partial){0, -GREATEST_KEY}; }

INLINE key_vec keys_of(vec x) {
  vec size = fabs(x), other = BY_MAGNITUDE && IS_COMPLEX ? swap_parts(size) : size;
  key_vec keys = BY_MAGNITUDE && IS_COMPLEX ? KEY_OF_SUM(AS_KEYS, size, other) : AS_KEYS(size);
  if (!BY_MAGNITUDE)
    keys = x < 0 ? -keys : keys;
  return isnan(size) | isnan(other) ? (key_vec)GREATEST_KEY : SIGN * keys;
}

INLINE vec_accumulator add(vec_accumulator t, vec x, vec y, int position) {
  key_vec keys = keys_of(x), wins = keys > t.keys;
  return (vec_accumulator){wins ? keys : t.keys, wins ? (key_vec)position : t.positions};
}

/* Bitwise operators, since a GPU's compiler would branch on each logical one. */
INLINE partial merge(partial a, partial b) {
  bool b_wins = ((key)b.best > (key)a.best) | (((key)b.best == (key)a.best) & (b.index < a.index));
  return (partial){b_wins ? b.index : a.index, b_wins ? b.best : a.best};
}

INLINE partial partial_of(vec_accumulator t, long first, bool as_vector) {
  union {
    key_vec whole;
    key parts[VECTOR_WIDTH];
  } keys = {t.keys}, positions = {t.positions};
  partial best = no_partial();
#if IS_CPU
  NO_UNROLL
#else
  UNROLL
#endif
  for (int e = 0; e < (as_vector ? VECTOR_ELEMENTS : 1); e++)
    best = merge(best, (partial){first + positions.parts[e * PARTS] + e, keys.parts[e * PARTS]});
  return best;
}

INLINE void store_result(partial p, number alpha, global void *result, long index) {
  if (OUTPUT_TYPE == I32)
    ((global int *)result)[index] = p.index;
  else
    ((global long *)result)[index] = p.index;
}

#include "kernels/level1/reduce.h"
