/* Copies Householder vectors to V, with their ones and zeros, and sets the diagonal of S to 1 / tau. A reflector whose
 * tau is zero changes nothing, and is written as a vector of zeros with a tau of 1. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DSPAN=1
#include "kernels/common/division.h"
#include "kernels/lapack/each_element.h"

kernel void KERNEL(global void *a, matrix_layout layout, int by_rows, long members, global void *tau,
                   vector_layout tau_layout, global void *v, matrix_layout v_layout, global void *s,
                   matrix_layout s_layout) {
  FOR_EACH_POSITION(p, layout, by_rows, members) {
    number own_tau = vector_value(tau, tau_layout, p.member, p.column);
    number one = make_number(1, 0), value = p.row == p.column ? one : 0;
    if (p.row > p.column)
      value = conjugate_if(layout.flags & LAYOUT_CONJUGATE, *at(block_of(a, layout, p.member), p.row, p.column));
    *at(block_of(v, v_layout, p.member), p.row, p.column) = is_zero(own_tau) ? 0 : value;
    if (p.row == p.column)
      *at(block_of(s, s_layout, p.member), p.row, p.row) = is_zero(own_tau) ? one : divide(one, own_tau);
  }
}
