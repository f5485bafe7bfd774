/* The thin engine on a CPU. B has few columns, so the time goes into reading A, which is never packed.
 *
 * A lone work-item holds the accumulators of a block of rows, and reads LINES lines of A side by side. Each vector of A
 * meets COLUMNS columns of B at once. If B has more, the same lines are taken again while they are in the cache. */
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=1 -DA_TYPE=1 -DVECTOR_WIDTH=16 -DA_K_MAJOR=1 -DCOLUMNS=4 -DLINES=4 -DBIASED=1 -DACTIVATION=4
// lint-options: -DTYPE=4 -DOUTPUT_TYPE=4 -DVECTOR_WIDTH=4 -DA_K_MAJOR=0 -DCOLUMNS=1 -DLINES=8
#include "kernels/common/span.h"
#include "kernels/common/task_ranges.h"
#include "kernels/gemm/cpu/epilogue.h"
#include "kernels/gemm/cpu/operand.h"
#include "kernels/gemm/thin/plan.h"

/* The elements of A in a cache line. */
#define LINE_ELEMENTS (CACHE_LINE_BYTES / BYTES_OF(A_TYPE))

#define EACH(index, count)                                                                                             \
  UNROLL                                                                                                               \
  for (int(index) = 0; (index) < (count); (index)++)

/* Columns past B's last repeat it, and are not stored. */
INLINE number element_of_b(operand b, long column, long depth) {
  return number_in(b, min(column, b.rows - 1) * b.row_stride + depth * b.depth_stride);
}

#if A_K_MAJOR
/* A's rows often lie a multiple of 4 KiB apart, and so compete for the same sets of the L1 cache. This gap after each
 * held column keeps those columns out of the contest. */
#define SKEW_BYTES (17 * CACHE_LINE_BYTES)

/* Copies some depths of a column of B to where they are contiguous and of the arithmetic type. */
INLINE void hold_column(private number *held, operand b, long column, span depths) {
  int p = 0;
  PLAIN_LOOP
  for (; b.depth_stride == 1 && p + VECTOR_ELEMENTS <= length_of(depths); p += VECTOR_ELEMENTS)
    store_private_vector(held + p, vector_in(b, min(column, b.rows - 1) * b.row_stride + depths.first + p));
  PLAIN_LOOP
  for (; p < length_of(depths); p++)
    held[p] = element_of_b(b, column, depths.first + p);
}

INLINE void add_vector_products(vec sums[LINES][COLUMNS], operand a, const long *starts, const private number *held,
                                int held_pitch, int p) {
  vec of_a[LINES];
  EACH(i, LINES) of_a[i] = vector_in(a, starts[i] + p);
  EACH(j, COLUMNS) EACH(i, LINES) sums[i][j] = fma(of_a[i], load_private_vector(held + j * held_pitch + p), sums[i][j]);
}

/* Adds the dot products of A's first rows with some held columns. Rows past the last repeat it. */
INLINE void add_dot_products(private number *acc, int acc_pitch, operand a, int rows, const private number *held,
                             int held_pitch, int depths) {
  vec sums[LINES][COLUMNS] = {0};
  long starts[LINES];
  EACH(i, LINES) starts[i] = min(i, rows - 1) * a.row_stride;
  int p = 0, reach = min(16 * LINE_ELEMENTS, depths);
  NO_UNROLL
  for (; p + LINE_ELEMENTS <= depths; p += LINE_ELEMENTS) {
    /* Each row is fetched ahead, and on into the row that will follow it. */
    long ahead = p + reach < depths ? p + reach : p + reach - depths + LINES * a.row_stride;
    EACH(i, LINES) PREFETCH(moved(a.start, starts[i] + ahead, a.type));
    EACH(v, LINE_ELEMENTS / VECTOR_ELEMENTS)
    add_vector_products(sums, a, starts, held, held_pitch, p + v * VECTOR_ELEMENTS);
  }
  NO_UNROLL
  for (; p + VECTOR_ELEMENTS <= depths; p += VECTOR_ELEMENTS)
    add_vector_products(sums, a, starts, held, held_pitch, p);
  EACH(i, LINES) EACH(j, COLUMNS) {
    FOLD_VECTOR(sums[i][j]);
    if (i < rows)
      acc[j * acc_pitch + i] += sums[i][j].s0 + sums[i][j].s1;
  }
  PLAIN_LOOP
  for (; p < depths; p++) {
    PLAIN_LOOP
    for (int i = 0; i < rows; i++)
      EACH(j, COLUMNS) acc[j * acc_pitch + i] += number_in(a, i * a.row_stride + p) * held[j * held_pitch + p];
  }
}

SHARED void multiply_block(private number *acc, const thin_blocks *plan, const operand *given_a, const operand *given_b,
                           span rows, span depths) {
  number held[(THIN_CACHED_BYTES + MOST_THIN_COLUMNS * SKEW_BYTES) / NUMBER_BYTES] __attribute__((aligned(64)));
  int pitch = plan->depth + SKEW_BYTES / NUMBER_BYTES;
  operand a = *given_a, b = *given_b;
  a.type = A_TYPE;
  b.type = B_TYPE;
  for (long depth = depths.first; depth < depths.end; depth += plan->depth) {
    span part = span_from(depth, plan->depth, depths.end);
    PLAIN_LOOP
    for (int j = 0; j < plan->columns; j++)
      hold_column(held + j * pitch, b, j, part);
    for (int i = 0; i < length_of(rows); i += LINES) {
      a.start = element_address(*given_a, rows.first + i, depth);
      PLAIN_LOOP
      for (int j = 0; j < plan->columns; j += COLUMNS)
        add_dot_products(acc + j * plan->rows + i, plan->rows, a, min(length_of(rows) - i, LINES), held + j * pitch,
                         pitch, length_of(part));
    }
  }
}

#else
/* Two vectors share each element of B that is broadcast. */
#define STEP_ROWS (2 * VECTOR_ELEMENTS)

/* Adds A's first `lines` lines, each times its elements of some columns of B. Last rows that would stick out of the
 * block are read from further up instead, and have accumulators of their own. */
INLINE void add_lines(private number *acc, int acc_pitch, operand a, int rows, operand b, int column, const int lines) {
  number factors[LINES][COLUMNS];
  EACH(p, LINES) EACH(j, COLUMNS) factors[p][j] = p < lines ? element_of_b(b, column + j, p) : 0;
  NO_UNROLL
  for (int i = 0; i < rows; i += STEP_ROWS) {
    vec sums[COLUMNS][2];
    EACH(j, COLUMNS) EACH(v, 2) sums[j][v] = load_private_vector(acc + j * acc_pitch + i + v * VECTOR_ELEMENTS);
    EACH(p, LINES) if (p < lines) {
      long offset = p * a.depth_stride + min(i, rows - STEP_ROWS);
      EACH(v, STEP_ROWS / LINE_ELEMENTS) PREFETCH(moved(a.start, offset + (8 + v) * LINE_ELEMENTS, a.type));
      vec of_a[2] = {vector_in(a, offset), vector_in(a, offset + VECTOR_ELEMENTS)};
      EACH(j, COLUMNS) EACH(v, 2) sums[j][v] = fma(of_a[v], (vec)factors[p][j], sums[j][v]);
    }
    EACH(j, COLUMNS) EACH(v, 2) store_private_vector(acc + j * acc_pitch + i + v * VECTOR_ELEMENTS, sums[j][v]);
  }
}

SHARED void multiply_block(private number *acc, const thin_blocks *plan, const operand *given_a, const operand *given_b,
                           span rows, span depths) {
  operand a = *given_a, b = *given_b;
  a.type = A_TYPE;
  b.type = B_TYPE;
  int height = length_of(rows), whole = height / STEP_ROWS * STEP_ROWS;
  for (long depth = depths.first, lines; depth < depths.end; depth += lines) {
    lines = depth + LINES <= depths.end ? LINES : 1;
    a.start = element_address(*given_a, rows.first, depth);
    b.start = element_address(*given_b, 0, depth);
    PLAIN_LOOP
    for (int j = 0; j < plan->columns; j += COLUMNS)
      if (lines == LINES)
        add_lines(acc + j * plan->rows, plan->rows, a, height, b, j, LINES);
      else
        add_lines(acc + j * plan->rows, plan->rows, a, height, b, j, 1);
  }
  /* The last rows' accumulators move to their places. */
  PLAIN_LOOP
  for (int j = 0; j < plan->columns; j++) {
    PLAIN_LOOP
    for (int i = whole; i < height; i++)
      acc[j * plan->rows + i] = acc[j * plan->rows + i + whole + STEP_ROWS - height];
  }
}
#endif

kernel GROUP_OF(1) void KERNEL(GEMM_PARAMETERS, global uint *scratch, thin_blocks plan) {
  number acc[(A_K_MAJOR ? THIN_DOT_BYTES : THIN_CACHED_BYTES) / NUMBER_BYTES] __attribute__((aligned(64)));
  long member = take_task(scratch, plan.task_ranges), block = take_digit(&member, plan.blocks),
       k_part = take_digit(&member, layout.split_k);
  operand a = OPERAND_A(member), b = OPERAND_B(member);
  destination d = DESTINATION(member, k_part);
  span rows = block_of(block, plan.rows, d.rows);
  for (int i = 0; i < plan.rows * plan.columns; i++)
    acc[i] = 0;
  multiply_block(acc, &plan, &a, &b, rows, block_of(k_part, layout.split_k_depth, a.depth));
  PLAIN_LOOP
  for (int j = 0; j < d.columns; j++)
    store_column(d, rows.first, length_of(rows), j, acc + j * plan.rows);
}
