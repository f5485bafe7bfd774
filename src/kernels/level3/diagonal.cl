/* The diagonal blocks of TRMM and TRSM on a GPU. A group takes one block and COLUMNS columns.
 *
 * A work-item holds BAND rows of one column in registers, and the bands take turns. In its turn a band applies its own
 * small triangle, by substitution if it solves, and publishes its rows. Then the bands below it add those in.
 *
 * With ADDS_OFF_DIAGONAL, a product's sums start from a matrix in scratch, which has the terms outside the blocks. */
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=3 -DORDER=128 -DBAND=8 -DCOLUMNS=32 -DSOLVES=1
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DORDER=16 -DBAND=8 -DCOLUMNS=32 -DSOLVES=0 -DADDS_OFF_DIAGONAL=1
#include "kernels/common/division.h"
#include "kernels/level3/diagonal.h"

#define GROUP_SIZE (ORDER / BAND * COLUMNS)

#include "kernels/gemm/tile_walk.h"

/* All that comes from or goes to global memory passes through the panel: the source, the triangle COLUMNS columns at a
 * time, and the target. Its padding spreads the columns over the banks, and keeps the bands aligned for wide loads. */
typedef struct {
  number panel[COLUMNS][ORDER + 4] __attribute__((aligned(16)));
  divisor divisors[ORDER];
  number published[2][BAND][COLUMNS];
} workspace;

INLINE tile_walk walk_over(long row_stride, long column_stride) {
  bool by_rows = abs(column_stride) < abs(row_stride);
  return walk_along_lines(by_rows, by_rows ? COLUMNS : ORDER, 1, row_stride, column_stride);
}

/* triangle_element() of the next columns, but for the conjugation, which would wait for the loads. */
INLINE void fetch_columns(number *held, triangle t, tile_walk at, int left) {
  at.column += left;
  at.offset += left * t.column_stride;
  ALONG(at, BAND) {
    bool is_stored = at.row < t.order && at.row - at.column >= (t.flags & LAYOUT_UNIT_DIAGONAL ? 1 : 0);
    held[s] = is_stored ? load(t.start + at.offset) : make_number(at.row == at.column, 0);
  }
}

INLINE void fill_panel(local workspace *w, tile_walk at, const number *held, bool conjugates) {
  ALONG(at, BAND) { w->panel[at.column][at.row] = conjugate_if(conjugates, held[s]); }
}

/* x holds right-hand sides if the kernel solves, and else sums. */
INLINE number add_term(number a, number b, number x) { return multiply_add(SOLVES ? -a : a, b, x); }

/* Column p of the triangle of the band that starts at row `first`. */
INLINE local const number *own_column(local const workspace *w, uint first, int p) {
  return &w->panel[first % COLUMNS + p][first];
}

/* Substitutes from the right-hand sides in x to the unknowns in b. Returns whether they are right. */
INLINE bool solve_quickly(const number *x, number *b, local const workspace *w, uint first) {
  bool underflows = false;
  UNROLL
  for (int i = 0; i < BAND; i++) {
    number rest = x[i];
    UNROLL
    for (int p = 0; p < BAND; p++)
      if (p < i)
        rest = add_term(own_column(w, first, p)[i], b[p], rest);
    b[i] = divide_quickly(rest, w->divisors[first + i], &underflows);
  }
  return !underflows & is_finite(b[BAND - 1]);
}

/* The same for any numbers. It works in local memory, so that its loops need not be unrolled. */
INLINE void solve_carefully(const number *x, number *b, local const workspace *w, uint first, local number *unknowns) {
  UNROLL
  for (int i = 0; i < BAND; i++)
    unknowns[i * COLUMNS] = x[i];
  NO_UNROLL
  for (int i = 0; i < BAND; i++) {
    number rest = unknowns[i * COLUMNS];
    NO_UNROLL
    for (int p = 0; p < i; p++)
      rest = add_term(own_column(w, first, p)[i], unknowns[p * COLUMNS], rest);
    unknowns[i * COLUMNS] = divide(rest, own_column(w, first, i)[i]);
  }
  UNROLL
  for (int i = 0; i < BAND; i++)
    b[i] = unknowns[i * COLUMNS];
}

INLINE void multiply_own_triangle(number *x, const number *b, local const workspace *w, uint first) {
  UNROLL
  for (int p = 0; p < BAND; p++) {
    local const number *factors = own_column(w, first, p);
    x[p] = scale_add(factors[p], b[p], x[p]);
    UNROLL
    for (int i = 0; i < BAND; i++)
      if (i > p)
        x[i] = add_term(factors[i], b[p], x[i]);
  }
}

INLINE void take_turn(number *x, number *b, local workspace *w, uint turn, uint first, uint column, bool is_active) {
  local number(*published)[COLUMNS] = w->published[turn / BAND % 2];
  if (is_active && first == turn) {
    if (!SOLVES)
      multiply_own_triangle(x, b, w, turn);
    else if (RARELY(!solve_quickly(x, b, w, turn)))
      solve_carefully(x, b, w, turn, &published[0][column]);
    UNROLL
    for (int p = 0; p < BAND; p++) {
      published[p][column] = b[p];
      x[p] = SOLVES ? b[p] : x[p];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (is_active && first > turn) {
    UNROLL
    for (int p = 0; p < BAND; p++) {
      number above = published[p][column];
      UNROLL
      for (int i = 0; i < BAND; i++)
        x[i] = add_term(w->panel[turn % COLUMNS + p][first + i], above, x[i]);
    }
  }
}

#ifdef ADDS_OFF_DIAGONAL
#define OFF_DIAGONAL_PARAMETERS , global const number *rest_buffer, matrix_layout rest
#else
#define OFF_DIAGONAL_PARAMETERS
#endif

kernel GROUP_OF(GROUP_SIZE) void KERNEL(DIAGONAL_PARAMETERS OFF_DIAGONAL_PARAMETERS) {
  local workspace w;
  uint strips = (source.columns + COLUMNS - 1) / COLUMNS, blocks = (a.rows + ORDER - 1) / ORDER;
  uint id = get_local_id(0), group = get_group_id(0), column = id % COLUMNS, first = id / COLUMNS * BAND;
  long member = group / strips / blocks, top = (long)(group / strips % blocks) * ORDER,
       left = (long)(group % strips) * COLUMNS;
  int columns = min(source.columns - left, (long)COLUMNS);
  triangle t = triangle_at(a_buffer, a, member, top, ORDER);
  long first_row = top + row_as_stored(t, 0), sign = t.flags & LAYOUT_UPPER ? -1 : 1;
  global const source_element *from = source_buffer;
  global target_element *to = target_buffer;
  from += matrix_start(source, member) + first_row * source.row_stride + left * source.column_stride;
  to += matrix_start(target, member) + first_row * target.row_stride + left * target.column_stride;
  number factor = SCALAR_VALUE(alpha, member), scaling = scales ? factor : make_number(1, 0);
  int rows = t.order;
  if (is_zero(factor))
    t.order = 0;

  number held[BAND], b[BAND], x[BAND] = {0};
  tile_walk in_source = walk_over(sign * source.row_stride, source.column_stride), at = in_source;
  ALONG(at, BAND) { b[s] = at.row < t.order && at.column < columns ? load_source(from + at.offset) : 0; }
  tile_walk in_triangle = walk_over(t.row_stride, t.column_stride);
  fetch_columns(held, t, in_triangle, 0);
#ifdef ADDS_OFF_DIAGONAL
  /* Nothing lies beside the block at the triangle's tip, and nothing was written for it. */
  int rest_rows = (t.flags & LAYOUT_UPPER ? top + ORDER < a.rows : top > 0) && column < columns ? t.order : 0;
  rest_buffer += matrix_start(rest, member) + first_row * rest.row_stride + left + column;
  UNROLL
  for (int i = 0; i < BAND; i++)
    x[i] = first + i < rest_rows ? rest_buffer[sign * (first + i) * rest.row_stride] : 0;
#endif
  if (SOLVES && id < ORDER)
    w.divisors[id] = prepare_divisor(triangle_element(t, id, id));
  fill_panel(&w, in_source, b, false);
  barrier(CLK_LOCAL_MEM_FENCE);

  UNROLL
  for (int i = 0; i < BAND; i++) {
    b[i] = w.panel[column][first + i];
    x[i] = SOLVES ? scale(scaling, b[i]) : x[i];
  }
  NO_UNROLL
  for (int begin = 0; begin < t.order; begin += COLUMNS) {
    barrier(CLK_LOCAL_MEM_FENCE);
    fill_panel(&w, in_triangle, held, t.flags & LAYOUT_CONJUGATE);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (begin + COLUMNS < t.order)
      fetch_columns(held, t, in_triangle, begin + COLUMNS);
    NO_UNROLL
    for (int turn = begin; turn < min(begin + COLUMNS, t.order); turn += BAND)
      take_turn(x, b, &w, turn, first, column, first < t.order && column < columns);
  }

  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL
  for (int i = 0; i < BAND; i++)
    w.panel[column][first + i] = SOLVES ? x[i] : scale(scaling, x[i]);
  barrier(CLK_LOCAL_MEM_FENCE);
  at = walk_over(sign * target.row_stride, target.column_stride);
  ALONG(at, BAND) {
    if (at.row < rows && at.column < columns)
      store_target(to + at.offset, w.panel[at.column][at.row]);
  }
}
