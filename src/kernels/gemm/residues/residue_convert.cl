/* Writes a window of an operand as K-major planes of residues, each a signed byte. The depth is padded with zeros. */
// lint-options: -DTYPE=4 -DOUTPUT_TYPE=4 -DMIRRORED=1 -DNVIDIA_SM=80
// lint-options: -DTYPE=6 -DOUTPUT_TYPE=6
#include "kernels/gemm/residues/residues.h"

#define BLOCK_CHUNKS (PACK_BLOCK / RESIDUE_CHUNK)
#define BLOCK_ROWS (RESIDUE_GROUP_SIZE / BLOCK_CHUNKS)

/* Adds the four products of two words' bytes. */
INLINE uint add_byte_products(uint x, uint y, uint sum) {
#if NVIDIA_SM >= 61
  __asm__("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(x), "r"(y));
#else
  for (int shift = 0; shift < 32; shift += 8)
    sum += (x >> shift & 0xff) * (y >> shift & 0xff);
#endif
  return sum;
}

/* The nearest integer plus 2^56, which makes it positive. */
INLINE uint2 words_of(double x) {
  ulong integer = convert_long_rte(x) + (1L << 56);
  return (uint2)((uint)integer, (uint)(integer >> 32));
}

/* The residue plus 128. The weighted bytes add up to under 2^24, where the rounded-up reciprocal divides exactly. */
INLINE uint shifted_residue(uint4 parts, plane_weights w) {
  uint sum = add_byte_products(parts.x, w.weights[0][0], add_byte_products(parts.y, w.weights[0][1], w.bias));
  if (IS_COMPLEX)
    sum = add_byte_products(parts.z, w.weights[1][0], add_byte_products(parts.w, w.weights[1][1], sum));
  return sum - mul_hi(sum, (uint)w.reciprocal) * w.modulus;
}

kernel GROUP_OF(RESIDUE_GROUP_SIZE) void KERNEL(global const void *buffer, pack_window window, global uchar *scratch,
                                                plane_layout planes, long verdict_offset, long scales_offset,
                                                conversion_table table) {
  global const int *words = (global const int *)scratch;
  if (words[verdict_offset])
    return;
  operand o = make_operand(buffer, window.source, 0);
  uint id = get_local_id(0), group = get_group_id(0), blocks_deep = window.blocks_deep;
  /* Either way a warp reads and writes whole sectors. */
  uint2 place = is_k_major(o) ? (uint2)(id / BLOCK_CHUNKS, id % BLOCK_CHUNKS)
                              : (uint2)(id % 8 + id / (8 * BLOCK_CHUNKS) * 8, id / 8 % BLOCK_CHUNKS);
  long row = (long)(group / blocks_deep) * BLOCK_ROWS + place.x,
       depth = group % blocks_deep * PACK_BLOCK + place.y * RESIDUE_CHUNK;
  if (row >= window.target.rows)
    return;

  double scale = power_of_two(words[scales_offset + window.first_row + row]);
  uint4 integers[RESIDUE_CHUNK]; /* the two words of each part */
  UNROLL
  for (int e = 0; e < RESIDUE_CHUNK; e++) {
    number n = operand_at(o, window.first_row + row, window.first_depth + min(depth + e, window.target.columns - 1));
    n = depth + e < window.target.columns ? n * scale : 0;
    integers[e] = (uint4)(words_of(real_part(n)), words_of(imaginary_part(n)));
  }
  global uchar *target = scratch + planes.offset + row * planes.row_stride + depth;
  UNROLL
  for (int plane = 0; plane < PLANES; plane++, target += planes.plane_stride) {
    uint quads[2] = {0};
    UNROLL
    for (int e = 0; e < RESIDUE_CHUNK; e++)
      quads[e / 4] += shifted_residue(integers[e], table.planes[plane]) << e % 4 * 8;
    *(global uint2 *)target = (uint2)(quads[0], quads[1]) ^ 0x80808080;
  }
}
