/* ORMQR without scratch. A group takes one column of C through the reflectors, one at a time. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DGROUP_SIZE=64
#include "kernels/lapack/reflect.h"

kernel GROUP_OF(GROUP_SIZE) void KERNEL(global void *v_buffer, matrix_layout v_layout, global void *tau,
                                        vector_layout tau_layout, global void *c_buffer, matrix_layout c_layout,
                                        int adjoint) {
  local reduction shared;
  long member = get_group_id(0), column = take_digit(&member, c_layout.columns);
  block v = block_of(v_buffer, v_layout, member), c = block_of(c_buffer, c_layout, member);
  for (long step = 0; step < tau_layout.length; step++) {
    long j = adjoint ? step : tau_layout.length - 1 - step;
    number own_tau = vector_value(tau, tau_layout, member, j);
    reflect_column(from(v, j, j), v_layout.flags & LAYOUT_CONJUGATE, conjugate_if(adjoint, own_tau), from(c, j, column),
                   c_layout.rows - j, &shared);
    sync();
  }
}
