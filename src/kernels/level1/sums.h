/* Reductions that keep SUMS real sums. A routine's kernel sets SUMS and INPUTS, includes this file, and defines add()
 * and result_of().
 *
 * Each component of an accumulator takes at most BLOCK_STEPS plain additions. Beyond that each addition's rounding
 * error is kept, so the error of a sum does not grow with its length. */
#pragma once
#include "kernels/level1/walk.h"

#define CHAINS (SUMS == 1 ? 4 : 2)
#define BLOCK_STEPS 64
#define PADDING ((vec)0)

#ifdef SUMS_IN_F64
#define SUM double
#else
#define SUM REAL
#endif
typedef SUM sum;
typedef JOIN(SUM, VECTOR_WIDTH) sum_vec;
#define TO_SUM_VECTOR JOIN(JOIN(convert_, SUM), VECTOR_WIDTH)

typedef struct {
  sum_vec sums[SUMS];
} vec_accumulator;

typedef struct {
  sum sums[SUMS], errors[SUMS];
} partial;

/* The parts of a result. */
typedef struct {
  sum re, im;
} outcome;

INLINE vec_accumulator add(vec_accumulator t, vec x, vec y, int position);
INLINE outcome result_of(const sum *sums, number alpha);

/* A loop, because an initializer of zeros crashes Mesa's compiler. */
INLINE vec_accumulator new_accumulator(void) {
  vec_accumulator t;
  UNROLL
  for (int s = 0; s < SUMS; s++)
    t.sums[s] = 0;
  return t;
}

INLINE partial no_partial(void) { return (partial){{0}, {0}}; }

INLINE partial partial_of(vec_accumulator t, long first, bool as_vector) {
  partial p = no_partial();
  UNROLL
  for (int s = 0; s < SUMS; s++) {
    if (as_vector)
      FOLD_VECTOR(t.sums[s]);
    p.sums[s] = as_vector || IS_COMPLEX ? t.sums[s].s0 + t.sums[s].s1 : t.sums[s].s0;
  }
  return p;
}

/* Knuth's two-sum finds the rounding error exactly. A short sum has too few additions to need it. */
INLINE partial merge(partial a, partial b) {
  UNROLL
  for (int s = 0; s < SUMS; s++) {
    sum total = a.sums[s] + b.sums[s], from_b = total - a.sums[s];
    if (!IS_SHORT)
      a.errors[s] += b.errors[s] + ((a.sums[s] - (total - from_b)) + (b.sums[s] - from_b));
    a.sums[s] = total;
  }
  return a;
}

/* An infinite sum has NaN for its error. */
INLINE void store_result(partial p, number alpha, global void *result, long index) {
  UNROLL
  for (int s = 0; s < SUMS; s++)
    p.sums[s] += isfinite(p.errors[s]) ? p.errors[s] : 0;
  outcome o = result_of(p.sums, alpha);
  if (OUTPUT_TYPE == TYPE || IS_16_BIT)
    store_output((global output_element *)result + index, make_number(o.re, o.im));
  else
    ((global sum *)result)[index] = o.re;
}

#include "kernels/level1/reduce.h"
