/* ORGQR without scratch, with a group for each batch member. From the last reflector to the first, each is applied to
 * the columns on its right, and then its own column becomes the reflector's. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DGROUP_SIZE=64
#include "kernels/lapack/reflect.h"

kernel GROUP_OF(GROUP_SIZE) void KERNEL(global void *a_buffer, matrix_layout layout, global void *tau,
                                        vector_layout tau_layout) {
  local reduction shared;
  long member = get_group_id(0);
  block a = block_of(a_buffer, layout, member);
  for (long j = tau_layout.length - 1; j >= 0; j--) {
    number own_tau = vector_value(tau, tau_layout, member, j);
    for (long k = j + 1; k < layout.columns; k++)
      reflect_column(from(a, j, j), false, own_tau, from(a, j, k), layout.rows - j, &shared);
    sync();
    FOR_OWN(i, 0, layout.rows) {
      *at(a, i, j) = i < j ? 0 : i == j ? make_number(1, 0) - own_tau : -multiply(own_tau, *at(a, i, j));
    }
    sync();
  }
}
