/* The vector loops behind columns.h. Each takes a whole number of vectors from contiguous columns. Those without a
 * result return 0, so that IN_VECTORS() can stand for any of them. */
#pragma once
#include "kernels/common/cpu.h"
#include "kernels/common/division.h"
#include "kernels/common/vectors.h"
#include "kernels/lapack/block.h"

/* Enough independent sums to hide the latency of a multiply-add. */
#define CHAINS 4
/* The columns read side by side. More would defeat the prefetcher, and may all fall into one set of the cache. */
#define STREAMS 6

INLINE void subtract_from_vectors(int vectors, block a, long first, long end, long count, block x, bool conjugates) {
  vec rest[CHAINS];
  UNROLL
  for (int v = 0; v < vectors; v++)
    rest[v] = load_vector(at(a, 0, count) + v * VECTOR_ELEMENTS);
  PLAIN_LOOP
  for (long k = first; k < end; k++) {
    number factor = -conjugate_if(conjugates, *at(x, k, 0));
    UNROLL
    for (int v = 0; v < vectors; v++)
      rest[v] = multiply_add_vector(factor, load_vector(at(a, 0, k) + v * VECTOR_ELEMENTS), rest[v]);
  }
  UNROLL
  for (int v = 0; v < vectors; v++)
    store_vector(at(a, 0, count) + v * VECTOR_ELEMENTS, rest[v]);
}

SHARED int subtract_earlier_vectors(block a, long rows, long count, block x, bool conjugates) {
  for (long first = 0; first < count; first += STREAMS) {
    long i = 0, end = min(first + STREAMS, count);
    for (; i + CHAINS * VECTOR_ELEMENTS <= rows; i += CHAINS * VECTOR_ELEMENTS)
      subtract_from_vectors(CHAINS, from(a, i, 0), first, end, count, x, conjugates);
    for (; i < rows; i += VECTOR_ELEMENTS)
      subtract_from_vectors(1, from(a, i, 0), first, end, count, x, conjugates);
  }
  return 0;
}

SHARED int scale_vectors(global element *x, long rows, real scaling, number factor) {
  PLAIN_LOOP
  for (long i = 0; i < rows; i += VECTOR_ELEMENTS)
    store_vector(x + i, scale_vector(factor, scaling * load_vector(x + i)));
  return 0;
}

SHARED int add_vectors(number factor, global const element *x, bool conjugates, global element *y, long rows) {
  PLAIN_LOOP
  for (long i = 0; i < rows; i += VECTOR_ELEMENTS)
    store_vector(y + i,
                 multiply_add_vector(factor, conjugate_vector_if(conjugates, load_vector(x + i)), load_vector(y + i)));
  return 0;
}

/* `same` sums the products of like parts, and `crossed` those of a real and an imaginary part. */
SHARED number dot_vectors(global const element *x, bool conjugates, global const element *y, long rows, real scaling) {
  vec same = 0, crossed = 0, waiting_same = 0, waiting_crossed = 0;
  PLAIN_LOOP
  for (long i = 0; i < rows; i += VECTOR_ELEMENTS) {
    vec of_x = scaling * conjugate_vector_if(conjugates, load_vector(x + i)), of_y = scaling * load_vector(y + i);
    /* Two sets of sums take turns, so that no multiply-add waits for the one before it. */
    vec next_same = fma(of_x, of_y, waiting_same), next_crossed = fma(of_x, swap_parts(of_y), waiting_crossed);
    waiting_same = same;
    waiting_crossed = crossed;
    same = next_same;
    crossed = next_crossed;
  }
  same += waiting_same;
  crossed += waiting_crossed;
  FOLD_VECTOR(same);
  FOLD_VECTOR(crossed);
  return make_number(IS_COMPLEX ? same.s0 - same.s1 : same.s0 + same.s1, crossed.s0 + crossed.s1);
}

INLINE vec magnitudes(vec v) { return IS_COMPLEX ? fabs(v) + swap_parts(fabs(v)) : fabs(v); }

/* Each component keeps its greatest magnitude, and the first vector that had it. */
SHARED long largest_in_vectors(global const element *x, long rows) {
  typedef __typeof__((vec)0 > (vec)0) counts;
  vec_parts largest = {.whole = 0};
  counts where = 0, index = 0;
  PLAIN_LOOP
  for (long i = 0; i < rows; i += VECTOR_ELEMENTS, index += 1) {
    vec size = magnitudes(load_vector(x + i));
    where = size > largest.whole ? index : where;
    largest.whole = size > largest.whole ? size : largest.whole;
  }
  long row = 0;
  real greatest = 0;
  UNROLL
  for (int e = 0; e < VECTOR_ELEMENTS; e++) {
    real size = largest.reals[e * PARTS];
    long other = (long)where[e * PARTS] * VECTOR_ELEMENTS + e;
    row = size > greatest || (size == greatest && other < row) ? other : row;
    greatest = size > greatest ? size : greatest;
  }
  return row;
}
