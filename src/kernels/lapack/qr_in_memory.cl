/* QR of a panel that stays in global memory, with a group for each batch member. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DGROUP_SIZE=256
// lint-options: -DTYPE=6 -DOUTPUT_TYPE=6 -DGROUP_SIZE=1 -DIS_CPU=1 -DVECTOR_WIDTH=8
#include "kernels/lapack/householder.h"
#include "kernels/lapack/reflect.h"

kernel GROUP_OF(GROUP_SIZE) void KERNEL(QR_PARAMETERS) {
  local reduction shared;
  long member = get_group_id(0);
  block a = block_of(a_buffer, layout, member);
  for (long j = 0; j < min(layout.rows, layout.columns); j++) {
    long rows = layout.rows - j;
    block x = from(a, j + 1, j);
    number alpha = *at(a, j, j);
    real scaling = 0, next = 1, below = 0;
    for (int tries = 0; tries < MOST_TRIES && next != scaling; tries++) {
      scaling = next;
      below = real_part(dot_columns(x, true, x, rows - 1, scaling, &shared));
      next = better_scaling(scaling, below + squared(scaling * alpha));
    }
    reflector h = make_reflector(alpha, below, scaling);
    scale_column(x, rows - 1, scaling, h.factor);
    if (OWN_ID == 0) {
      *at(a, j, j) = h.beta;
      *vector_element(tau, tau_layout, member, j) = h.tau;
    }
    sync();
    for (long k = j + 1; k < layout.columns; k++)
      reflect_column(from(a, j, j), false, conjugate_if(true, h.tau), from(a, j, k), rows, &shared);
    sync();
  }
}
