/* LU of a small matrix or panel, with each row in the registers of one work-item. That takes the fewest instructions,
 * which is what a large batch waits for. A group holds several matrices if they have fewer rows than a warp.
 *
 * Rows never move. Each keeps its position, which the exchanges change, and is stored there at the end. After each
 * STRIP columns the rows are rotated by that much, so that the same code serves the next strip. */
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=3 -DPIVOT_TYPE=7 -DTILE_ROWS=128 -DTILE_COLUMNS=128 -DGROUP_SIZE=128 -DNVIDIA_SM=80
// lint-options: -DTYPE=6 -DOUTPUT_TYPE=6 -DPIVOT_TYPE=8 -DTILE_ROWS=8 -DTILE_COLUMNS=8 -DGROUP_SIZE=32
#include "kernels/lapack/merit.h"
#include "kernels/lapack/pivoting.h"

#define STRIP 8
#define STRIPS (TILE_COLUMNS / STRIP)
#define MATRICES (GROUP_SIZE / TILE_ROWS)

/* The rows that pick their best among themselves, before local memory settles the rest. */
#define HEAT_SIZE (TILE_ROWS >= WARP_SIZE ? WARP_SIZE : 1)

typedef struct {
  number pivot_row[TILE_COLUMNS] ALIGNED_FOR_VECTORS;
  merit finalists[TILE_ROWS / HEAT_SIZE] ALIGNED_FOR_VECTORS;
} workspace;

typedef struct {
  number elements[TILE_COLUMNS];
  int position; /* -1 for a row that the matrix lacks */
  int from;     /* the position that it had when it became a pivot row */
  int failure;
} row;

INLINE int own_row(void) { return (uint)get_local_id(0) % TILE_ROWS; }

INLINE int find_pivot(merit own, local workspace *w) {
  if (HEAT_SIZE == 1 || is_best_in_warp(own))
    FOR_COUNT(i, MERIT_WORDS) { w->finalists[(uint)own_row() / HEAT_SIZE].words[i] = own.words[i]; }
  barrier(CLK_LOCAL_MEM_FENCE);
  merit best;
  FOR_COUNT(heat, TILE_ROWS / HEAT_SIZE) {
    merit other;
    FOR_COUNT(i, MERIT_WORDS) { other.words[i] = w->finalists[heat].words[i]; }
    bool wins = heat == 0 || is_better(other, best);
    FOR_COUNT(i, MERIT_WORDS) { best.words[i] = wins ? other.words[i] : best.words[i]; }
  }
  return position_of(best);
}

/* Goes through the columns from `first` of the first `live` strips, with a branch for each strip. */
#define FOR_LIVE_COLUMNS(q, first, live)                                                                               \
  FOR_COUNT(strip, STRIPS)                                                                                             \
  if (strip == 0 || strip < (live))                                                                                    \
    UNROLL /* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */                                             \
  for (int q = strip * STRIP; (q) < (strip + 1) * STRIP; (q)++)                                                        \
    if ((q) >= (first))

/* Step j, whose column is now the k-th. */
INLINE void take_step(row *a, int j, int k, int live, local workspace *w) {
  int from = find_pivot(merit_of(a->elements[k], a->position >= j ? a->position : -1), w);
  if (a->position == from) {
    FOR_LIVE_COLUMNS(q, 0, live) { w->pivot_row[q] = a->elements[q]; }
    a->from = from;
  }
  a->position = a->position == from ? j : a->position == j ? from : a->position;
  barrier(CLK_LOCAL_MEM_FENCE);
  a->failure = !a->failure && is_zero(w->pivot_row[k]) ? j + 1 : a->failure;
  pivot_inverse inverse = invert_pivot(w->pivot_row[k]);
  if (a->position > j) {
    number multiplier = a->elements[k] = scale(inverse.factor, inverse.scaling * a->elements[k]);
    FOR_LIVE_COLUMNS(q, k + 1, live) { a->elements[q] = multiply_add(-multiplier, w->pivot_row[q], a->elements[q]); }
  }
}

INLINE void rotate_row(row *a) {
  number first[STRIP];
  FOR_COUNT(q, STRIP) { first[q] = a->elements[q]; }
  FOR_COUNT(q, TILE_COLUMNS - STRIP) { a->elements[q] = a->elements[q + STRIP]; }
  FOR_COUNT(q, STRIP) { a->elements[TILE_COLUMNS - STRIP + q] = first[q]; }
}

kernel GROUP_OF(GROUP_SIZE) void KERNEL(LU_PARAMETERS, long members) {
  local workspace spaces[MATRICES];
  int matrix = MATRICES > 1 ? (uint)get_local_id(0) / TILE_ROWS : 0;
  long wanted = (long)get_group_id(0) * MATRICES + matrix, member = min(wanted, members - 1);
  int columns = layout.columns, steps = min((int)layout.rows, columns), strips = (columns + STRIP - 1) / STRIP;
  bool exists = wanted < members && own_row() < layout.rows;
  block panel = block_of(a_buffer, layout, member);

  row a;
  a.position = own_row() < layout.rows ? own_row() : -1;
  a.from = a.failure = 0;
  global element *next = at(panel, own_row(), 0);
  FOR_COUNT(q, TILE_COLUMNS) {
    a.elements[q] = exists && q < columns ? *next : 0;
    next += panel.column_stride;
  }

  NO_UNROLL
  for (int strip = 0; strip < STRIPS; strip++) {
    int left = strip * STRIP, count = min(steps - left, STRIP);
    FOR_CONSTANTS(k, 0, count, STRIP, take_step(&a, left + k, k, strips - strip, spaces + matrix));
    rotate_row(&a);
  }

  next = at(panel, a.position, 0);
  FOR_COUNT(q, TILE_COLUMNS) {
    if (exists && q < columns)
      *next = a.elements[q];
    next += panel.column_stride;
  }
  if (exists && a.position < steps)
    pivots[vector_start(pivot_layout, member) + a.position * pivot_layout.stride] = first + a.from;
  if (exists && own_row() == 0)
    report(info + vector_start(info_layout, member), first, a.failure);
}
