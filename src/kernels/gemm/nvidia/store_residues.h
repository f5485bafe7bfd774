/* The epilogue of the residue engine's INT8 products. Each batch member is a plane, and its sums are stored as bytes:
 * their remainders by the plane's modulus. C is padded to whole tiles.
 *
 * So that a lane can store 8 bytes at once, each 32 columns are stored in the order of the lanes that hold them: column
 * 8 j + 2 q + e goes to byte 8 q + 2 j + e. */
#pragma once
#include "kernels/gemm/nvidia/fragments.h"
#include "kernels/gemm/residues/layout.h"

#if OUTPUT_TYPE == I8
constant ushort real_moduli[] = {REAL_MODULI}, complex_moduli[] = {COMPLEX_MODULI};

INLINE void store_residues(global uchar *c_buffer, gemm_layout layout, tile t, int2 place, const int *acc) {
  uint modulus = layout.members == REAL_PLANES ? real_moduli[t.member] : complex_moduli[t.member / 2];
  /* The offset makes each sum positive and at most about 2^30, where this reciprocal divides exactly. */
  uint offset = ((1 << 29) / modulus + 1) * modulus, reciprocal = ((1UL << 38) + modulus - 1) / modulus;
  global uchar *first = c_buffer + matrix_start(layout.c, t.member) +
                        (t.row + place.x + lane_id() / 4) * layout.c.row_stride + t.column + place.y +
                        lane_id() % 4 * 8;
  UNROLL
  for (int store = 0; store < ACCS / 8; store++) {
    int lower = store % 2, fragment = store / 2 * 4;
    uint quads[2] = {0};
    UNROLL
    for (int byte = 0; byte < 8; byte++) {
      uint sum = acc[(fragment + byte / 2) * 4 + lower * 2 + byte % 2] + offset;
      quads[byte / 4] += (sum - (mul_hi(sum, reciprocal) >> 6) * modulus) << byte % 4 * 8;
    }
    int row = fragment / FRAGMENTS_ACROSS * 16 + lower * 8, column = fragment % FRAGMENTS_ACROSS * 8;
    *(global uint2 *)(first + row * layout.c.row_stride + column) = (uint2)(quads[0], quads[1]);
  }
}
#endif
