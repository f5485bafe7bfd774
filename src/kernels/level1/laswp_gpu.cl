/* Row exchanges on a GPU. A group takes COLUMNS columns through the pivots, a chunk of them at a time.
 *
 * The exchanges of a chunk depend on one another, but their net effect does not. Each work-item takes one of the rows
 * that the chunk names, and traces it back through the exchanges to the row whose elements end up there. Then the
 * group loads all of those rows, and stores them all. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DPIVOT_TYPE=7 -DGROUP_SIZE=256 -DCOLUMNS=8 -DBY_ROWS=0 -DMANY_ROWS=0
#include "kernels/level1/laswp.h"

#define CHUNK (GROUP_SIZE / 2)

#if MANY_ROWS
typedef long row_index;
#else
typedef int row_index;
#endif

/* Neighbouring work-items take neighbouring elements, as far as there are any. */
INLINE int move_of(int slot) {
  int id = get_local_id(0);
  return BY_ROWS ? slot * (GROUP_SIZE / COLUMNS) + id / COLUMNS : id;
}

INLINE int column_of(int slot) { return BY_ROWS ? (int)get_local_id(0) % COLUMNS : slot; }

kernel GROUP_OF(GROUP_SIZE) void KERNEL(LASWP_PARAMETERS) {
  /* `named` has each exchange's own row and then each one's pivot, or -1 past the last exchange. */
  local row_index named[GROUP_SIZE] __attribute__((aligned(16))), targets[GROUP_SIZE], sources[GROUP_SIZE];
  int id = get_local_id(0);
  long member = get_group_id(0), first = take_digit(&member, (layout.columns + COLUMNS - 1) / COLUMNS) * COLUMNS;
  int columns = min(layout.columns - first, (long)COLUMNS);
  global element *a = (global element *)a_buffer + matrix_start(layout, member) + first * layout.column_stride;
  pivots += vector_start(pivot_layout, member);
  for (long turn = quotient(first, step) * step; turn < pivot_layout.length; turn += CHUNK) {
    int count = min(pivot_layout.length - turn, (long)CHUNK);
    exchange own = {-1, -1};
    if (id % CHUNK < count)
      own = exchange_at(turn + id % CHUNK, pivots, pivot_layout, first_row, backward, layout.rows);
    row_index target = id < CHUNK ? own.row : own.pivot, source = target;
    named[id] = target;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (int four = (count - 1) / 4 * 4; four >= 0; four -= 4) {
      UNROLL
      for (int i = 3; i >= 0; i--) {
        row_index row = named[four + i], pivot = named[CHUNK + four + i];
        source = source == row ? pivot : source == pivot ? row : source;
      }
    }
    targets[id] = target;
    sources[id] = source;
    barrier(CLK_LOCAL_MEM_FENCE);
    element held[COLUMNS];
    UNROLL
    for (int slot = 0; slot < COLUMNS; slot++)
      if (sources[move_of(slot)] != targets[move_of(slot)] && column_of(slot) < columns)
        held[slot] = a[sources[move_of(slot)] * layout.row_stride + column_of(slot) * layout.column_stride];
    barrier(CLK_GLOBAL_MEM_FENCE);
    /* A row that the chunk names twice is stored twice, with the same elements. */
    UNROLL
    for (int slot = 0; slot < COLUMNS; slot++)
      if (sources[move_of(slot)] != targets[move_of(slot)] && column_of(slot) < columns)
        a[targets[move_of(slot)] * layout.row_stride + column_of(slot) * layout.column_stride] = held[slot];
  }
}
