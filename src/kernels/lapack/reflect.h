/* Applies one reflector to one column in global memory. */
#pragma once
#include "kernels/lapack/columns.h"

/* c = (I - tau v v^H) c. The first element of v stands for 1, and the others may be read as their conjugates. The
 * caller syncs before another work-item reads c. */
INLINE void reflect_column(block v, bool conjugates, number tau, block c, long rows, local reduction *shared) {
  number top = *c.start;
  number product = top + dot_columns(from(v, 1, 0), !conjugates, from(c, 1, 0), rows - 1, 1, shared);
  number factor = is_zero(tau) ? 0 : -multiply(tau, product);
  add_column(factor, from(v, 1, 0), conjugates, from(c, 1, 0), rows - 1);
  if (OWN_ID == 0)
    *c.start = top + factor;
}
