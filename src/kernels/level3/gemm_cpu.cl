/* A product on a CPU, a batch member per work-item. */
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=3
#include "level3/product.h"

kernel GROUP_OF(1) void KERNEL(PRODUCT_PARAMETERS) {
  long member = get_group_id(0);
  operand a = OPERAND_A(member), b = OPERAND_B(member);
  destination d = DESTINATION(member, 0);
  for (long i = 0; i < d.rows; i++)
    for (long j = 0; j < d.columns; j++) {
      number sum = 0;
      for (long p = 0; p < a.depth; p++)
        sum = multiply_add(operand_at(a, i, p), operand_at(b, j, p), sum);
      finish(d, i, j, sum);
    }
}
