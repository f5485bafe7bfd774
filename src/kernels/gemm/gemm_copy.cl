/* Packs operands as plain, aligned rows, with conjugation and mirroring resolved. */
// lint-options: -DTYPE=1 -DOUTPUT_TYPE=1 -DGROUP_SIZE=256 -DMIRRORED=1
#define BLOCK_ROWS PACK_BLOCK
#include "kernels/gemm/pack.h"

#define CHUNK (16 / ELEMENT_BYTES)
#define CHUNKS_PER_ROW (PACK_BLOCK / CHUNK)

INLINE uint4 chunk_at(pack_job job, long row, long depth) {
  union {
    uint4 whole;
    uint pairs[4];
    number numbers[WIDEST];
  } chunk = {0};
  number numbers[CHUNK];
  read_window(numbers, CHUNK, job, row, depth);
  UNROLL
  for (int e = 0; e < CHUNK; e++)
#if IS_16_BIT
    chunk.pairs[e / 2] |= (uint)to_element(numbers[e]) << e % 2 * 16;
#else
    chunk.numbers[e] = numbers[e];
#endif
  return chunk.whole;
}

kernel GROUP_OF(GROUP_SIZE) void KERNEL(PACK_PARAMETERS) {
  pack_job job = JOB(get_group_id(0));
  if (is_left_out(job))
    return;
#pragma unroll 2
  for (int index = get_local_id(0); index < PACK_BLOCK * CHUNKS_PER_ROW; index += GROUP_SIZE) {
    /* Neighbours take 4 rows of 8 chunks, which reads whole sectors on either side of a mirrored operand. */
    long row = job.row + index / 8 % PACK_BLOCK, depth = job.depth + (index / (8 * PACK_BLOCK) * 8 + index % 8) * CHUNK;
    if (row < job.target.rows && depth < job.target.depth)
      *(global uint4 *)(job.target.start + row * job.target.row_stride + depth) = chunk_at(job, row, depth);
  }
}
