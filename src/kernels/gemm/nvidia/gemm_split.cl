/* Packs F32 or C32 operands as BF16 pieces, and notes each block's exponents. A work-item makes rows of cores. */
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DGROUP_SIZE=256 -DSTEPPED=2 -DNVIDIA_SM=80
#include "kernels/gemm/nvidia/pack.h"
#include "kernels/gemm/nvidia/split.h"

#define ROUNDS (PACK_BLOCK * PACK_BLOCK / CORE / GROUP_SIZE)

INLINE float part_of(number n, int part) { return part == 0 ? real_part(n) : imaginary_part(n); }

/* A warp takes 8 rows of 4 cores if the source runs along the depth, and else 32 rows of one, to read whole lines. */
INLINE int2 core_row_place(int round, bool deep) {
  int index = round * GROUP_SIZE + get_local_id(0);
  if (deep)
    return (int2)(index / PACK_BLOCK * CORE + index % CORE, index / CORE % CORE * CORE);
  return (int2)(index % PACK_BLOCK, index / PACK_BLOCK * CORE);
}

/* Stores one part of a core's row of numbers. */
INLINE void store_pieces(global uchar *first, const number *numbers, int part, bool all_split) {
  float2 pairs[CORE / 2];
  uint3 pieces[CORE / 2];
  UNROLL
  for (int p = 0; p < CORE / 2; p++) {
    pairs[p] = (float2)(part_of(numbers[2 * p], part), part_of(numbers[2 * p + 1], part));
    pieces[p] = split_pair(pairs[p]);
  }
  if (!all_split) {
    UNROLL
    for (int p = 0; p < CORE / 2; p++)
      pieces[p] = keep_unsplit(pieces[p], pairs[p]);
  }
  first += part * PART_BYTES;
  *(global uint4 *)first = (uint4)(pieces[0].x, pieces[1].x, pieces[2].x, pieces[3].x);
  *(global uint4 *)(first + PIECE_BYTES) = (uint4)(pieces[0].y, pieces[1].y, pieces[2].y, pieces[3].y);
  *(global uint4 *)(first + 2 * PIECE_BYTES) = (uint4)(pieces[0].z, pieces[1].z, pieces[2].z, pieces[3].z);
}

kernel GROUP_OF(GROUP_SIZE) void KERNEL(PACK_PARAMETERS) {
  local exponent_range warp_ranges[GROUP_SIZE / WARP_SIZE];
  pack_job job = THIS_JOB();
  if (is_left_out(job))
    return;
  split_operand target = as_split(job.target);
  operand side = side_of(job.source, job.first_row + job.row, job.first_depth + job.depth);
  bool deep = abs(side.depth_stride) <= abs(side.row_stride);

  number numbers[ROUNDS * CORE];
  UNROLL
  for (int round = 0; round < ROUNDS; round++) {
    int2 place = core_row_place(round, deep);
    read_window(numbers + round * CORE, CORE, job, job.row + place.x, job.depth + place.y);
  }

  uint2 extremes = 0;
  UNROLL
  for (int n = 0; n < ROUNDS * CORE * PARTS; n++)
    extremes = max(extremes, extremes_of(part_of(numbers[n / PARTS], n % PARTS)));
  exponent_range range = range_of(extremes);
  UNROLL
  for (int n = 0; n < ROUNDS * PARTS; n++) {
    int2 place = core_row_place(n / PARTS, deep);
    store_pieces(piece_address(target, job.row + place.x, job.depth + place.y), numbers + n / PARTS * CORE, n % PARTS,
                 splits_exactly(range));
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
