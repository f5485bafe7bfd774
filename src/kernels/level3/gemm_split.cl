/* Packs F32 or C32 operands as BF16 pieces, and notes each block's exponents. A work-item makes rows of cores. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DGROUP_SIZE=256 -DNVIDIA_SM=80
#include "level3/pack.h"
#include "level3/split.h"

#define ROUNDS (PACK_BLOCK * PACK_BLOCK / CORE / GROUP_SIZE)

/* A core's row of the real product. */
INLINE void read_core_row(float2 *pairs, pack_job job, long row, long depth) {
  number numbers[CORE / PARTS];
  read_window(numbers, CORE / PARTS, job, job.is_b ? row / PARTS : row, depth / PARTS);
  UNROLL
  for (int p = 0; p < CORE / 2; p++)
#if IS_COMPLEX
    pairs[p] = job.is_b && row % 2 ? numbers[p].yx : conjugate_if(job.is_b, numbers[p]);
#else
    pairs[p] = (float2)(numbers[2 * p], numbers[2 * p + 1]);
#endif
}

/* A warp takes 8 rows of 4 cores if the source runs along the depth, and else 32 rows of one, to read whole lines. */
INLINE int2 core_row_place(int round, bool deep) {
  int index = round * GROUP_SIZE + get_local_id(0);
  if (deep)
    return (int2)(index / PACK_BLOCK * CORE + index % CORE, index / CORE % CORE * CORE);
  return (int2)(index % PACK_BLOCK, index / PACK_BLOCK * CORE);
}

kernel GROUP_OF(GROUP_SIZE) void KERNEL(PACK_PARAMETERS) {
  local exponent_range warp_ranges[GROUP_SIZE / WARP_SIZE];
  pack_job job = THIS_JOB();
  long row = job.row / (job.is_b ? PARTS : 1), depth = job.depth / PARTS;
  if (is_left_out(job, row, depth))
    return;
  split_operand target = as_split(job.target, job.is_b);
  operand side = side_of(job.source, job.first_row + row, job.first_depth + depth);
  bool deep = abs(side.depth_stride) <= abs(side.row_stride);

  float2 pairs[ROUNDS * CORE / 2];
  UNROLL
  for (int round = 0; round < ROUNDS; round++) {
    int2 place = core_row_place(round, deep);
    read_core_row(pairs + round * CORE / 2, job, job.row + place.x, job.depth + place.y);
  }

  uint2 extremes = 0;
  UNROLL
  for (int p = 0; p < ROUNDS * CORE / 2; p++)
    extremes = max(extremes, max(extremes_of(pairs[p].x), extremes_of(pairs[p].y)));
  exponent_range range = range_of(extremes);
  UNROLL
  for (int round = 0; round < ROUNDS; round++) {
    uint3 pieces[CORE / 2];
    UNROLL
    for (int p = 0; p < CORE / 2; p++)
      pieces[p] = split_pair(pairs[round * CORE / 2 + p]);
    if (!splits_exactly(range)) {
      UNROLL
      for (int p = 0; p < CORE / 2; p++)
        pieces[p] = keep_unsplit(pieces[p], pairs[round * CORE / 2 + p]);
    }
    int2 place = core_row_place(round, deep);
    global uchar *first = piece_address(target, job.row + place.x, job.depth + place.y);
    *(global uint4 *)first = (uint4)(pieces[0].x, pieces[1].x, pieces[2].x, pieces[3].x);
    *(global uint4 *)(first + PIECE_BYTES) = (uint4)(pieces[0].y, pieces[1].y, pieces[2].y, pieces[3].y);
    *(global uint4 *)(first + 2 * PIECE_BYTES) = (uint4)(pieces[0].z, pieces[1].z, pieces[2].z, pieces[3].z);
  }

  range = (exponent_range)(warp_maximum(range.x), warp_maximum(range.y));
  if (lane_id() == 0)
    warp_ranges[get_local_id(0) / WARP_SIZE] = range;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    for (int warp = 1; warp < GROUP_SIZE / WARP_SIZE; warp++)
      range = max(range, warp_ranges[warp]);
    *range_address(target, job.row, job.depth) = range;
  }
}
