/* Finds each row's scale, and the certificate for the residue engine: the first two steps of certificate.h.
 *
 * If no element has a bit that the scaling rounds away, the product is exact. Otherwise two things must hold.
 *
 * - Rounding to integers puts an output off by at most 0.71 √k u ‖a‖₂ ‖b‖₂, and typically by under u ‖a‖₂ ‖b‖₂. So
 *   |a|·|b| must not be much less than ‖a‖₂ ‖b‖₂. The ratio is the cosine of the angle between |a| and |b|. That
 *   angle is at most the sum of their angles to a vector of ones, each with a cosine of ‖x‖₁ / (√k ‖x‖₂).
 * - Plain arithmetic must not be exact. It is not if an element of 28 bits or more meets another, as it must if a row
 *   and a column have over k of those between them.
 *
 * It is enough to check A's worst row with B's worst. The groups gather those in the scratch counters, and the last one
 * to arrive gives the verdict. */
// lint-options: -DTYPE=4 -DOUTPUT_TYPE=4 -DMIRRORED=1 -DNVIDIA_SM=80
// lint-options: -DTYPE=6 -DOUTPUT_TYPE=6
#include "kernels/gemm/residues/residues.h"

#define WAYS (RESIDUE_GROUP_SIZE / SURVEY_ROWS)
#define LEAST_COSINE 0.15F

/* Two norms of this range keep every scale, and the product of any two, a normal number. */
#define MOST_NORM_SQUARE_EXPONENT 880

typedef struct {
  double squares, magnitudes;
  int lowest_bit; /* the exponent of the lowest set bit of any element, or INT_MAX if all are zero */
  int long_count; /* elements of 28 bits or more, in every part */
} row_facts;

/* The counters, all of which only grow. The last two are for A and then for B. */
enum { ARRIVED, OUT_OF_RANGE, ROUNDS, MOST_SHORT, WIDEST_ANGLE = MOST_SHORT + 2, COUNTERS = WIDEST_ANGLE + 2 };

INLINE void add_element(row_facts *f, number n) {
  bool is_long = true;
  UNROLL
  for (int part = 0; part < PARTS; part++) {
    double x = part_of(n, part);
    ulong bits = as_ulong(x) & LONG_MAX, significand = bits | 1UL << 52;
    int zeros = 63 - clz(significand & -significand);
    f->squares = fma(x, x, f->squares);
    f->magnitudes += fabs(x);
    f->lowest_bit = bits ? min(f->lowest_bit, (int)(bits >> 52) - 1075 + zeros) : f->lowest_bit;
    is_long &= 53 - zeros >= 28;
  }
  f->long_count += is_long;
}

INLINE row_facts joined(row_facts a, row_facts b) {
  return (row_facts){a.squares + b.squares, a.magnitudes + b.magnitudes, min(a.lowest_bit, b.lowest_bit),
                     a.long_count + b.long_count};
}

/* Returns the exponent of the row's scale. (|re| + |im|) / √2 is at most a complex element's modulus. */
INLINE int judge_row(row_facts f, long depth, int side, volatile global uint *counters) {
  if (f.lowest_bit == INT_MAX)
    return 0;
  int exponent = (int)(as_ulong(f.squares) >> 52 & 0x7ff) - 1023, scale = (NORM_SQUARE_EXPONENT - 1 - exponent) >> 1;
  if (abs(exponent) > MOST_NORM_SQUARE_EXPONENT) {
    counters[OUT_OF_RANGE] = 1;
    return 0;
  }
  if (f.lowest_bit + scale < 0)
    counters[ROUNDS] = 1;
  float sine_square = fmax(1 - (float)(f.magnitudes * f.magnitudes / f.squares) / (float)(PARTS * depth), 0);
  atomic_max(&counters[MOST_SHORT + side], (uint)(depth - f.long_count));
  atomic_max(&counters[WIDEST_ANGLE + side], as_uint(sine_square));
  return scale;
}

INLINE bool is_certified(volatile global const uint *counters, long depth) {
  float2 sine_squares = as_float2((uint2)(counters[WIDEST_ANGLE], counters[WIDEST_ANGLE + 1]));
  float cosine = sqrt((1 - sine_squares.x) * (1 - sine_squares.y)) - sqrt(sine_squares.x * sine_squares.y);
  bool long_elements_meet = (long)counters[MOST_SHORT] + counters[MOST_SHORT + 1] < depth;
  return !counters[OUT_OF_RANGE] && (!counters[ROUNDS] || (cosine >= LEAST_COSINE && long_elements_meet));
}

kernel GROUP_OF(RESIDUE_GROUP_SIZE) void KERNEL(global const void *a_buffer, matrix_layout a,
                                                global const void *b_buffer, matrix_layout b, global uint *scratch,
                                                long survey_offset) {
  local row_facts facts[WAYS][SURVEY_ROWS];
  local int is_last;
  long a_groups = (a.rows + SURVEY_ROWS - 1) / SURVEY_ROWS;
  int side = get_group_id(0) >= a_groups, id = get_local_id(0);
  operand o = side ? make_operand(b_buffer, b, 0) : make_operand(a_buffer, a, 0);
  long first_row = (get_group_id(0) - side * a_groups) * SURVEY_ROWS;
  int own_row = is_k_major(o) ? id / WAYS : id % SURVEY_ROWS, way = is_k_major(o) ? id % WAYS : id / SURVEY_ROWS;

  row_facts own = {.lowest_bit = INT_MAX};
#pragma unroll 8
  for (long depth = way; depth < o.depth; depth += WAYS)
    add_element(&own, operand_at(o, min(first_row + own_row, o.rows - 1), depth));
  facts[way][own_row] = own;
  barrier(CLK_LOCAL_MEM_FENCE);

  global uint *survey = scratch + survey_offset;
  if (id < SURVEY_ROWS && first_row + id < o.rows) {
    own = facts[0][id];
    for (int other = 1; other < WAYS; other++)
      own = joined(own, facts[other][id]);
    survey[SURVEY_SCALES + side * a.rows + first_row + id] = judge_row(own, o.depth, side, scratch);
  }
  if (arrives_last(scratch + ARRIVED, get_num_groups(0), &is_last) && id == 0) {
    survey[SURVEY_VERDICT] = !is_certified(scratch, o.depth);
    for (int counter = 0; counter < COUNTERS; counter++)
      scratch[counter] = 0;
  }
}
