/* The diagonal blocks of TRMM and TRSM on a GPU. A group takes one block and COLUMNS columns.
 *
 * A work-item holds BAND rows of one column in registers, and the bands take turns. In its turn a band applies its own
 * small triangle, by substitution if it solves. Then the bands below it add in its rows. */
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=3 -DORDER=128 -DBAND=8 -DCOLUMNS=32 -DSOLVES=1
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DORDER=16 -DBAND=8 -DCOLUMNS=32 -DSOLVES=0
#include "level3/diagonal.h"

#define GROUP_SIZE (ORDER / BAND * COLUMNS)
#define PANEL_SHARE (ORDER * BAND / GROUP_SIZE)

/* The padding spreads each row and each column over the banks, and keeps the panel's bands aligned for wide loads. */
typedef struct {
  number panel[BAND][ORDER + 4] __attribute__((aligned(16))); /* the triangle's columns of this turn */
  number rows[ORDER][COLUMNS + 1];
} workspace;

/* The place of a work-item's next element in a block, so that neighbours take elements that are close in memory. */
INLINE int2 place_in(int rows, int columns, long row_stride, long column_stride, int step) {
  uint index = get_local_id(0) + step * GROUP_SIZE;
  return abs(row_stride) <= abs(column_stride) ? (int2)(index % rows, index / rows)
                                               : (int2)(index / columns, index % columns);
}

INLINE void fetch_panel(number *held, triangle t, int first) {
  UNROLL
  for (int s = 0; s < PANEL_SHARE; s++) {
    int2 at = place_in(ORDER, BAND, t.row_stride, t.column_stride, s);
    held[s] = triangle_element(t, at.x, first + at.y);
  }
}

/* x holds right-hand sides if the kernel solves, and else sums. */
INLINE number add_term(number a, number b, number x) { return multiply_add(SOLVES ? -a : a, b, x); }

INLINE void apply_own_triangle(number *x, local workspace *w, int first, int column) {
  UNROLL
  for (int p = 0; p < BAND; p++) {
    number diagonal = w->panel[p][first + p], b = SOLVES ? divide(x[p], diagonal) : w->rows[first + p][column];
    if (SOLVES)
      w->rows[first + p][column] = b;
    x[p] = SOLVES ? b : scale_add(diagonal, b, x[p]);
    UNROLL
    for (int i = 0; i < BAND; i++)
      if (i > p)
        x[i] = add_term(w->panel[p][first + i], b, x[i]);
  }
}

INLINE void apply_band_above(number *x, local const workspace *w, int first, int above, int column) {
  UNROLL
  for (int p = 0; p < BAND; p++) {
    number b = w->rows[above + p][column];
    UNROLL
    for (int i = 0; i < BAND; i++)
      x[i] = add_term(w->panel[p][first + i], b, x[i]);
  }
}

kernel GROUP_OF(GROUP_SIZE) void KERNEL(DIAGONAL_PARAMETERS) {
  local workspace w;
  uint strips = (source.columns + COLUMNS - 1) / COLUMNS, blocks = (a.rows + ORDER - 1) / ORDER,
       group = get_group_id(0);
  long member = group / strips / blocks, top = (long)(group / strips % blocks) * ORDER,
       left = (long)(group % strips) * COLUMNS;
  int columns = min(source.columns - left, (long)COLUMNS);
  source_buffer += matrix_start(source, member) + top * source.row_stride + left * source.column_stride;
  target_buffer += matrix_start(target, member) + top * target.row_stride + left * target.column_stride;
  triangle t = triangle_at(a_buffer, a, member, top, ORDER);
  number factor = SCALAR_VALUE(alpha, member);
  int rows_read = is_zero(factor) ? 0 : t.order;

  number held[PANEL_SHARE], x[BAND];
  if (rows_read > 0)
    fetch_panel(held, t, 0);
  UNROLL
  for (int s = 0; s < BAND; s++) {
    int2 at = place_in(ORDER, COLUMNS, source.row_stride, source.column_stride, s);
    bool is_read = at.x < rows_read && at.y < columns;
    x[s] = is_read
               ? load_source(source_buffer + row_as_stored(t, at.x) * source.row_stride + at.y * source.column_stride)
               : 0;
  }
  UNROLL
  for (int s = 0; s < BAND; s++) {
    int2 at = place_in(ORDER, COLUMNS, source.row_stride, source.column_stride, s);
    w.rows[at.x][at.y] = SOLVES && scales ? scale(factor, x[s]) : x[s];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  int column = get_local_id(0) % COLUMNS, first = get_local_id(0) / COLUMNS * BAND;
  bool is_active = first < t.order && column < columns;
  UNROLL
  for (int i = 0; i < BAND; i++)
    x[i] = SOLVES ? w.rows[first + i][column] : 0;
  for (int turn = 0; turn < rows_read; turn += BAND) {
    UNROLL
    for (int s = 0; s < PANEL_SHARE; s++) {
      int2 at = place_in(ORDER, BAND, t.row_stride, t.column_stride, s);
      w.panel[at.y][at.x] = held[s];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    fetch_panel(held, t, turn + BAND);
    if (is_active && first == turn)
      apply_own_triangle(x, &w, first, column);
    if (SOLVES)
      barrier(CLK_LOCAL_MEM_FENCE);
    if (is_active && first > turn)
      apply_band_above(x, &w, first, turn, column);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  if (!SOLVES) {
    UNROLL
    for (int i = 0; i < BAND; i++)
      w.rows[first + i][column] = scales ? scale(factor, x[i]) : x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  UNROLL
  for (int s = 0; s < BAND; s++) {
    int2 at = place_in(ORDER, COLUMNS, target.row_stride, target.column_stride, s);
    if (at.x < t.order && at.y < columns)
      store_target(target_buffer + row_as_stored(t, at.x) * target.row_stride + at.y * target.column_stride,
                   w.rows[at.x][at.y]);
  }
}
