/* A triangular solve on a GPU. A group takes a block of BLOCK unknowns, with WORKERS work-items for each. It sums their
 * terms from the blocks before, loading each tile of coefficients before it waits for the values. Then it substitutes,
 * unless SOLVES is 0, when it only takes those terms from x.
 *
 * The solves of all blocks form one chain, so whatever can be done before a wait is. Within a block, each work-item
 * works out STEP unknowns for itself between two barriers, which is quicker than passing each one on. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DACROSS=1 -DALONG=0 -DBANDED=1 -DPACKED=1 -DTICKETS=1 -DSOLVES=1 -DBLOCK=32
#include "kernels/common/division.h"
#include "kernels/level2/solve.h"

#define WORKERS 4
#define SHARE (BLOCK / WORKERS)
#define WIDEST_STEP (IS_COMPLEX ? 4 : 8)
#define STEP (BLOCK < WIDEST_STEP ? BLOCK : WIDEST_STEP)

/* A block's own triangle. Its rows and columns are in the order of solving, so it is lower, and it is padded with the
 * identity. */
typedef struct {
  number coefficients[BLOCK][BLOCK + 1]; /* by column */
  divisor divisors[BLOCK];
  number rests[BLOCK];
} triangle;

/* In 32 bits, because Intel's CPU vectoriser loses the divisions below if they are done in 64. */
INLINE uint own_id(void) { return get_local_id(0); }

/* Neighbouring work-items read neighbouring places of a line. */
INLINE int own_row(void) { return ACROSS ? own_id() % BLOCK : own_id() / WORKERS; }
INLINE int own_worker(void) { return ACROSS ? own_id() / BLOCK : own_id() % WORKERS; }

INLINE long index_in(span block, bool is_forward, int k) { return is_forward ? block.first + k : block.end - 1 - k; }

/* A work-item's coefficients in equation i of the unknowns of a block. Returns a bit for each that is stored. */
INLINE uint load_share(system s, solve_layout layout, long i, bool is_equation, span block, element *share) {
  span stored = overlap(block, terms_of(layout.a, only(i)));
  long j = block.first + own_worker();
  int first = clamp(stored.first - j, 0L, (long)BLOCK), end = is_equation ? clamp(stored.end - j, 0L, (long)BLOCK) : 0;
  uint mask = 0;
  UNROLL
  for (int u = 0; u < SHARE; u++) {
    bool wanted = u * WORKERS >= first && u * WORKERS < end;
    share[u] = wanted ? s.a[coefficient_offset(layout.a, i, j + u * WORKERS)] : (element)0;
    mask |= (uint)wanted << u;
  }
  return mask;
}

INLINE void load_triangle(system s, solve_layout layout, span block, local triangle *t) {
  int row = own_row(), length = block.end - block.first;
  long i = index_in(block, layout.is_forward, row);
  element share[SHARE];
  load_share(s, layout, i, row < length, block, share);
  number diagonal = row < length && own_worker() == 0 ? diagonal_element(s.a, layout.a, i) : make_number(1, 0);
  UNROLL
  for (int u = 0; u < SHARE; u++) {
    int k = own_worker() + u * WORKERS, column = layout.is_forward || k >= length ? k : length - 1 - k;
    if (column != row)
      t->coefficients[column][row] = from_element(share[u]);
  }
  if (own_worker() == 0) {
    t->coefficients[row][row] = diagonal;
    t->divisors[row] = prepare_divisor(diagonal);
  }
}

/* Works out STEP unknowns from `first`, and says whether quick division was good enough. */
INLINE bool solve_step_quickly(const local triangle *t, int first, number *values) {
  bool underflows = false;
  UNROLL
  for (int k = 0; k < STEP; k++) {
    number rest = t->rests[first + k];
    UNROLL
    for (int j = 0; j < k; j++)
      rest = multiply_add(-t->coefficients[first + j][first + k], values[j], rest);
    values[k] = divide_quickly(rest, t->divisors[first + k], &underflows);
  }
  return !underflows && is_finite(values[STEP - 1]);
}

/* The same for any numbers, for one equation: returns its unknown, or else what is left of its right-hand side. The
 * step's own right-hand sides shift down at each unknown, so that constant indices keep them in registers. */
INLINE number solve_step_carefully(const local triangle *t, int first, int row, int reach, number rest) {
  number rests[STEP];
  UNROLL
  for (int j = 0; j < STEP; j++)
    rests[j] = t->rests[first + j];
  NO_UNROLL
  for (int k = first; k < first + STEP; k++) {
    number value = divide(rests[0], t->coefficients[k][k]);
    if (k == row)
      return value;
    UNROLL
    for (int j = 1; j < STEP; j++)
      rests[j - 1] =
          k + j < first + STEP && j <= reach ? multiply_add(-t->coefficients[k][k + j], value, rests[j]) : rests[j];
    if (row - k <= reach)
      rest = multiply_add(-t->coefficients[k][row], value, rest);
  }
  return rest;
}

/* Work-item k brings what is left of equation k's right-hand side, and gets unknown k. */
INLINE number substitute(local triangle *t, int length, int reach, number rest) {
  int row = get_local_id(0);
  NO_UNROLL
  for (int first = 0; first < BLOCK; first += STEP) {
    if (row >= first && row < first + STEP)
      t->rests[row] = rest;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (row >= first && row < length) {
      number values[STEP], next = rest;
      bool is_right = solve_step_quickly(t, first, values);
      UNROLL
      for (int k = 0; k < STEP; k++) {
        number less = multiply_add(-t->coefficients[first + k][row], values[k], next);
        next = first + k < row ? less : next;
        next = first + k == row ? values[k] : next;
      }
      rest = is_right ? next : solve_step_carefully(t, first, row, reach, rest);
    }
  }
  return rest;
}

/* A work-item's terms in equation i from the turns before. */
INLINE number sum_terms(system s, solve_layout layout, span block, long end_term, local number *values) {
  int id = get_local_id(0);
  bool is_equation = own_row() < block.end - block.first;
  long i = index_in(block, layout.is_forward, own_row());
  number sum = 0;
  for (long earlier = first_term_of(layout, block); earlier < end_term; earlier++) {
    span known = unknowns_at(layout, earlier);
    element share[SHARE];
    uint stored = load_share(s, layout, i, is_equation, known, share);
    if (id == 0 && earlier >= layout.first_turn)
      await_turn(s, earlier);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    /* All groups want these at the same moment, so each asks once. */
    if (id < known.end - known.first)
      values[id] = conjugate_if(s.conjugate,
                                from_element(((volatile global element *)s.x)[(known.first + id) * layout.x.stride]));
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int u = 0; u < SHARE; u++)
      sum = stored >> u & 1 ? multiply_add(from_element(share[u]), values[own_worker() + u * WORKERS], sum) : sum;
  }
  return sum;
}

INLINE long share_turn(system s, solve_layout layout, long previous, local long *drawn) {
  if (get_local_id(0) == 0)
    *drawn = next_turn(s, layout, previous);
  barrier(CLK_LOCAL_MEM_FENCE);
  return *drawn; // NOLINT(clang-analyzer-core.uninitialized.UndefReturn): the first work-item set it
}

kernel STREAMING_GROUP_OF(BLOCK *WORKERS) void KERNEL(SOLVE_PARAMETERS) {
  local triangle own_triangle;
  local number shares[WORKERS][BLOCK], values[BLOCK];
  local long drawn;
  layout.block = BLOCK;
  system s = own_system(a, x, scratch, layout);
  int id = get_local_id(0);
  for (long turn = share_turn(s, layout, -1, &drawn); turn < layout.end_turn;
       turn = share_turn(s, layout, turn, &drawn)) {
    span block = unknowns_at(layout, turn);
    bool has_unknown = id < block.end - block.first;
    global element *unknown = s.x + index_in(block, layout.is_forward, id) * layout.x.stride;
    number value = has_unknown ? conjugate_if(s.conjugate, load(unknown)) : (number)0;
    if (SOLVES)
      load_triangle(s, layout, block, &own_triangle);
    shares[own_worker()][own_row()] = sum_terms(s, layout, block, SOLVES ? turn : layout.first_turn, values);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (has_unknown)
      value -= (shares[0][id] + shares[1][id]) + (shares[2][id] + shares[3][id]);
    if (SOLVES)
      value = substitute(&own_triangle, block.end - block.first, min(reach_of(layout.a), (long)BLOCK), value);
    if (has_unknown)
      store(unknown, conjugate_if(s.conjugate, value));
#if TICKETS && NVIDIA_SM < 70
    device_fence();
#endif
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (id == 0)
      announce_turn(s, turn);
  }
}
