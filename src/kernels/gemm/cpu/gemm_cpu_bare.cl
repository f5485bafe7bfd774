/* A product on a CPU that has no scratch to pack into. Each vector of A is gathered as it is needed, and goes with all
 * the columns of one tile. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DVECTOR_WIDTH=8 -DTILE_COLUMNS=8 -DTRIANGULAR=1
#include "kernels/common/vectors.h"
#include "kernels/gemm/problem.h"

INLINE void add_product(vec_parts *acc, operand a, operand b, long row, long column) {
  for (long p = 0; p < a.depth; p++) {
    vec_parts gathered;
    for (int i = 0; i < VECTOR_ELEMENTS; i++)
      gathered.numbers[i] = operand_at(a, min(row + i, a.rows - 1), p);
    for (int j = 0; j < TILE_COLUMNS; j++)
      acc[j].whole = multiply_add_vector(operand_at(b, min(column + j, b.rows - 1), p), gathered.whole, acc[j].whole);
  }
}

INLINE void multiply_tile(operand a, operand b, destination d, long row, long column) {
  vec_parts acc[TILE_COLUMNS] = {0};
  NO_UNROLL
  for (int product = 0; product < (is_zero(d.alpha) ? 0 : PRODUCTS); product++)
    add_product(acc, operand_of_product(a, b, product), operand_of_product(b, a, product), row, column);
  NO_UNROLL
  for (int x = 0; x < TILE_COLUMNS * VECTOR_ELEMENTS; x++)
    store_element(d, row + x % VECTOR_ELEMENTS, column + x / VECTOR_ELEMENTS,
                  acc[x / VECTOR_ELEMENTS].numbers[x % VECTOR_ELEMENTS]);
}

kernel GROUP_OF(1) void KERNEL(GEMM_PARAMETERS) {
  long strips = (layout.c.columns + TILE_COLUMNS - 1) / TILE_COLUMNS;
  for (long index = get_group_id(0); index < layout.members * strips; index += get_num_groups(0)) {
    long member = index / strips, column = index % strips * TILE_COLUMNS;
    operand a = OPERAND_A(member), b = OPERAND_B(member);
    destination d = DESTINATION(member, 0);
    for (long row = 0; row < d.rows; row += VECTOR_ELEMENTS)
      if (block_is_wanted(d, row, VECTOR_ELEMENTS, column, TILE_COLUMNS))
        multiply_tile(a, b, d, row, column);
  }
}
