/* Packs I8 operands as aligned rows, whichever way their own lines run.
 *
 * A group takes a block of 128 by 128, and each of its 256 work-items reads 4 rows of 16 depths. The block passes
 * through local memory, so that a warp both reads and writes whole cache lines. What follows a row's
 * last element has any value, as it would in an operand that is not packed. */
// lint-options: -DTYPE=9 -DOUTPUT_TYPE=9 -DGROUP_SIZE=256 -DNVIDIA_SM=80
#define BLOCK_ROWS BYTE_BLOCK
#define BLOCK_DEPTHS BYTE_BLOCK
#include "kernels/gemm/nvidia/ptx/warp.h"
#include "kernels/gemm/pack.h"

#define ITEM_ROWS 4
#define ITEMS_DOWN (BLOCK_ROWS / ITEM_ROWS)
#define CHUNK 16
#define CHUNKS_PER_ROW (BLOCK_DEPTHS / CHUNK)

INLINE uint word_around(global const element *address) {
  return *(global const uint *)(address - (size_t)address % sizeof(uint));
}

/* The four bytes from an index of a line, of which those after the line's last one have any value. Only aligned words
 * that hold a byte of the line are read, and a buffer has those whole. */
INLINE uint word_at(global const element *line, int index, int last, const bool is_aligned) {
  if (is_aligned)
    return *(global const uint *)(line + min(index, last & -4));
  return pick_bytes(word_around(line + min(index, last)), word_around(line + min(index + 3, last)),
                    0x3210 + 0x1111 * ((uint)(size_t)line % sizeof(uint)));
}

/* Chunks trade places from one work-item's rows to the next's, which avoids bank conflicts. */
INLINE local uint4 *chunk_in(local uint4 *block, uint row, uint chunk) {
  return block + row * CHUNKS_PER_ROW + (chunk ^ row / ITEM_ROWS % CHUNKS_PER_ROW);
}

/* A source that lies by columns has a byte of each row in a word, and is transposed in registers. `last` is the last
 * row and depth of the window, counted from this work-item's first. */
INLINE void read_words(local uint4 *block, pack_job job, int row, int chunk, int2 last, const bool by_columns,
                       const bool is_aligned) {
  operand o = job.source;
  global const element *first =
      element_address(o, job.first_row + job.row + row, job.first_depth + job.depth + chunk * CHUNK);
  uint4 lines[4];
  UNROLL
  for (int x = 0; x < 4; x++) {
    uint words[4];
    UNROLL
    for (int w = 0; w < 4; w++)
      words[w] = by_columns ? word_at(first + min(4 * x + w, last.y) * o.depth_stride, 0, last.x, is_aligned)
                            : word_at(first + min(x, last.x) * o.row_stride, 4 * w, last.y, is_aligned);
    lines[x] = (uint4)(words[0], words[1], words[2], words[3]);
  }
  UNROLL
  for (int i = 0; i < ITEM_ROWS; i++)
    *chunk_in(block, row + i, chunk) = by_columns
                                           ? (uint4)(transposed_bytes(lines[0], i), transposed_bytes(lines[1], i),
                                                     transposed_bytes(lines[2], i), transposed_bytes(lines[3], i))
                                           : lines[i];
}

INLINE void read_bytes(local uint4 *block, pack_job job, int row, int chunk) {
  NO_UNROLL
  for (int i = row; i < row + ITEM_ROWS && job.row + i < job.target.rows; i++) {
    NO_UNROLL
    for (int part = 0; part < 2; part++) {
      number n[8];
      read_window(n, 8, job, job.row + i, job.depth + chunk * CHUNK + part * 8);
      uint2 words = 0;
      UNROLL
      for (int e = 0; e < 4; e++)
        words |= (uint2)((uchar)n[e], (uchar)n[e + 4]) << 8 * e;
      ((local uint2 *)chunk_in(block, i, chunk))[part] = words;
    }
  }
}

kernel STREAMING_GROUP_OF(GROUP_SIZE) void KERNEL(PACK_PARAMETERS) {
  local uint4 block[BLOCK_ROWS * CHUNKS_PER_ROW];
  pack_job job = JOB(get_group_id(0));
  int rows = min(job.target.rows - job.row, (long)BLOCK_ROWS),
      depths = min(job.target.depth - job.depth, (long)BLOCK_DEPTHS);
  uint id = get_local_id(0);
  bool by_columns = job.source.row_stride == 1;
  int row = (by_columns ? id % ITEMS_DOWN : id / CHUNKS_PER_ROW) * ITEM_ROWS,
      chunk = by_columns ? id / ITEMS_DOWN : id % CHUNKS_PER_ROW;
  int2 last = (int2)(rows - 1 - row, depths - 1 - chunk * CHUNK);
  bool is_inside = last.x >= 0 && last.y >= 0;
  bool is_aligned = ((size_t)job.source.start | job.first_row | job.source.depth_stride) % sizeof(uint) == 0;
  if (is_inside && by_columns && is_aligned)
    read_words(block, job, row, chunk, last, true, true);
  else if (is_inside && by_columns)
    read_words(block, job, row, chunk, last, true, false);
  else if (is_inside && job.source.depth_stride == 1)
    read_words(block, job, row, chunk, last, false, false);
  else if (is_inside)
    read_bytes(block, job, row, chunk);
  barrier(CLK_LOCAL_MEM_FENCE);

  chunk = id % CHUNKS_PER_ROW;
  UNROLL
  for (int i = 0; i < ITEM_ROWS; i++) {
    row = i * ITEMS_DOWN + id / CHUNKS_PER_ROW;
    if (row < rows && chunk * CHUNK < depths)
      *(global uint4 *)element_address(job.target, job.row + row, job.depth + chunk * CHUNK) =
          *chunk_in(block, row, chunk);
  }
}
