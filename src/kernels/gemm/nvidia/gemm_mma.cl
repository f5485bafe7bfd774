/* The engine for sm_80 and later, for F16, BF16, split F32 and C32, F64, C64 and I8. It also takes F16 on sm_75.
 *
 * A group computes one tile, and each warp WARP_M by WARP_N of it. All work-items copy the operands into a ring of
 * STAGES stages, each of TILE_K depths, while they multiply the oldest.
 *
 * The options are those of stages.h. With HAS_TWIN, this is one of two launches on operands that may hold either kind
 * of terms, and it ends at once if they are not its FORMAT's. */
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=3 -DFORMAT=2 -DHAS_TWIN=1 -DTILE_M=128 -DTILE_N=128 -DTILE_K=16 -DWARP_M=64 -DWARP_N=64 -DSTAGES=3 -DA_K_MAJOR=1 -DB_K_MAJOR=1 -DNVIDIA_SM=80
// lint-options: -DTYPE=2 -DOUTPUT_TYPE=2 -DFORMAT=0 -DTILE_M=128 -DTILE_N=128 -DTILE_K=32 -DWARP_M=64 -DWARP_N=64 -DSTAGES=3 -DA_K_MAJOR=0 -DB_K_MAJOR=1 -DNVIDIA_SM=80
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=3 -DFORMAT=1 -DTILE_M=128 -DTILE_N=128 -DTILE_K=16 -DWARP_M=64 -DWARP_N=64 -DSTAGES=2 -DA_K_MAJOR=1 -DB_K_MAJOR=1 -DNVIDIA_SM=80
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DFORMAT=1 -DBLOCK_TRIANGULAR=2 -DTILE_M=32 -DTILE_N=32 -DTILE_K=16 -DWARP_M=16 -DWARP_N=16 -DSTAGES=4 -DA_K_MAJOR=1 -DB_K_MAJOR=1 -DCONJUGATES=2 -DNVIDIA_SM=80
// lint-options: -DTYPE=6 -DOUTPUT_TYPE=6 -DFORMAT=0 -DTILE_M=64 -DTILE_N=64 -DTILE_K=8 -DWARP_M=32 -DWARP_N=32 -DSTAGES=3 -DA_K_MAJOR=1 -DB_K_MAJOR=0 -DCONJUGATES=1 -DNVIDIA_SM=80
// lint-options: -DTYPE=9 -DOUTPUT_TYPE=9 -DFORMAT=0 -DTILE_M=128 -DTILE_N=128 -DTILE_K=64 -DWARP_M=64 -DWARP_N=64 -DSTAGES=3 -DA_K_MAJOR=1 -DB_K_MAJOR=1 -DCONDITION=1 -DNVIDIA_SM=80
// lint-options: -DTYPE=1 -DOUTPUT_TYPE=1 -DFORMAT=0 -DTILE_M=128 -DTILE_N=128 -DTILE_K=32 -DWARP_M=64 -DWARP_N=64 -DSTAGES=3 -DA_K_MAJOR=1 -DB_K_MAJOR=0 -DIN_PARTS=1 -DNVIDIA_SM=75
#include "kernels/gemm/nvidia/store_residues.h"
#include "kernels/gemm/nvidia/unsplit_step.h"
#include "kernels/gemm/nvidia/warp_step.h"

#define GROUP_SIZE (WARPS * WARP_SIZE)

/* ---- From global to shared memory, in chunks of 16 bytes ---- */

#if IS_SPLIT
typedef struct {
  global const uchar *next; /* this work-item's first chunk of the coming step */
  long slab_bytes;
} loader;

INLINE loader make_loader(operand o, long row, long depth, int rows, bool k_major) {
  split_operand terms = as_split(o, TERMS);
  return (loader){term_address(terms, row * PARTS, depth) + get_local_id(0) * 16, terms.slab_bytes};
}

INLINE void fetch_slab(loader *l, local uchar *target, bool exists, int bytes) {
  UNROLL
  for (int byte = 0; byte < bytes; byte += GROUP_SIZE * 16)
    start_copy_if(exists, shared_address(target) + get_local_id(0) * 16 + byte, l->next + byte);
  l->next += l->slab_bytes;
}

/* Starts to fill a stage with the coming step, if any of the depths that are left belong to it. */
INLINE void fetch(loader *a, loader *b, local uchar *stage, int depths) {
  fetch_slab(a, stage, depths > 0, A_BYTES);
  fetch_slab(b, stage + A_BYTES, depths > 0, STAGE_BYTES - A_BYTES);
  end_copy_group();
}

#else
typedef struct {
  global const element *next; /* this work-item's first chunk of the coming step */
  long line_stride;
  int rows_inside;
} loader;

INLINE loader make_loader(operand o, long row, long depth, int rows, bool k_major) {
  int2 place = chunk_place(get_local_id(0), CHUNK, GROUP_SIZE, rows, k_major);
  return (loader){o.start + (row + place.x) * o.row_stride + (depth + place.y) * o.depth_stride,
                  k_major ? o.row_stride : o.depth_stride, (int)min(o.rows - row, (long)rows)};
}

/* Copies an operand's step if it is of the given kind: whole, or at an edge, where what lies outside is zero. */
INLINE void fetch_tile(loader l, local uchar *target, int depths, int rows, bool k_major, bool at_edge) {
  bool is_whole = l.rows_inside == rows && depths >= TILE_K;
  if (at_edge && (is_whole || depths <= 0))
    return;
  int2 first = chunk_place(get_local_id(0), CHUNK, GROUP_SIZE, rows, k_major);
  UNROLL
  for (int c = 0; c < rows * TILE_K / CHUNK; c += GROUP_SIZE) {
    int2 step = chunk_place(c, CHUNK, GROUP_SIZE, rows, k_major), place = first + step,
         left = (int2)(l.rows_inside, depths) - place;
    uint address = shared_address(
        address_beside(target, stage_offset(first.x, first.y, rows, k_major), step.x, step.y, rows, k_major));
    global const element *source = l.next + (k_major ? step.x : step.y) * l.line_stride;
    if (at_edge)
      start_partial_copy(address, source,
                         min(left.x, left.y) > 0 ? min(k_major ? left.y : left.x, CHUNK) * ELEMENT_BYTES : 0);
    else
      start_copy_if(is_whole, address, source);
  }
}

/* Starts to fill a stage with the coming step, if any of the depths that are left belong to it. The whole steps come
 * first and without a branch, so that the compiler can spread them between the products before. */
INLINE void fetch(loader *a, loader *b, local uchar *stage, int depths) {
  UNROLL
  for (int at_edge = 0; at_edge < 2; at_edge++) {
    fetch_tile(*a, stage, depths, TILE_M, A_K_MAJOR, at_edge);
    fetch_tile(*b, stage + A_BYTES, depths, TILE_N, B_K_MAJOR, at_edge);
  }
  end_copy_group();
  a->next += A_K_MAJOR ? TILE_K : TILE_K * a->line_stride;
  b->next += B_K_MAJOR ? TILE_K : TILE_K * b->line_stride;
}
#endif

kernel GROUP_OF(GROUP_SIZE) void KERNEL(GEMM_PARAMETERS, tile_grid grid) {
  local uchar stages[STAGES * STAGE_BYTES] __attribute__((aligned(128)));
  tile t = tile_at(layout, grid, get_group_id(0));
  if (t.depth == 0 || !IS_DUE)
    return;
#ifdef HAS_TWIN
  if (holds_f16_terms(OPERAND_A(0)) != (FORMAT == FORMAT_F16X2))
    return;
#endif
  loader a = make_loader(OPERAND_A(t.member), t.row, t.first_depth, TILE_M, A_K_MAJOR);
  loader b = make_loader(OPERAND_B(t.member), t.column, t.first_depth, TILE_N, B_K_MAJOR);
  int warp = warp_id(), depths = t.depth;
  int2 place = warp_place(warp);
  accumulator acc[ACCS] = {0};
#if IS_SPLIT
  global const block_summary *of_a = summaries_of(as_split(OPERAND_A(t.member), TERMS), (t.row + place.x) * PARTS);
  global const block_summary *of_b = summaries_of(as_split(OPERAND_B(t.member), TERMS), (t.column + place.y) * PARTS);
#endif

  NO_UNROLL
  for (int s = 0; s < STAGES; s++)
    fetch(&a, &b, stages + s * STAGE_BYTES, depths - s * TILE_K);
  AWAIT_COPY_GROUPS_BUT(STAGES - 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  fragments next;
  if (!IS_SPLIT)
    read_fragments(&next, stages, place, 0);

  NO_UNROLL
  for (int depth = 0, stage = 0; depth < depths; depth += TILE_K) {
#if IS_SPLIT
    uint first_depth = t.first_depth + depth;
    block_scale a_scale = read_scale(of_a + first_depth / PACK_BLOCK),
                b_scale = read_scale(of_b + first_depth / PACK_BLOCK);
    step_weight weight = {a_scale.factor * b_scale.factor, true};
    if (TERMS != 2)
      weight.is_added = warp_agrees(
          are_safe_together(a_scale, b_scale, meets_unstored_zeros(OPERAND_A(t.member), t.row, t.column, first_depth)));
    if (!weight.is_added)
      multiply_unsplit(acc, stages + stage, TILE_K, first_depth, t, place, OPERAND_A(t.member), OPERAND_B(t.member),
                       a_scale, b_scale, b_scale);
    /* There are no registers for two steps' terms of A, so these are read only now. */
    read_fragments(&next, stages + stage, place, 0);
#else
    step_weight weight = UNWEIGHTED;
#endif
    fragments now = multiply_all_but_last_round(acc, &next, stages + stage, place, weight);

    /* The last round's fragments are in registers. Past this barrier their stage is free, and the next one is full. */
    AWAIT_COPY_GROUPS_BUT(STAGES - 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    local uchar *spent = stages + stage;
    stage = stage == (STAGES - 1) * STAGE_BYTES ? 0 : stage + STAGE_BYTES;
    if (!IS_SPLIT)
      read_fragments(&next, stages + stage, place, 0);
    multiply_fragments(acc, now, ROUNDS - 1, weight);
    fetch(&a, &b, spent, depths - depth - STAGES * TILE_K);
  }

  barrier(CLK_LOCAL_MEM_FENCE);
  /* The loop has no registers to spare for where its accumulators go, so that is found anew. */
  t = tile_at(layout, grid, reread_group_id());
  warp = warp_id();
  place = warp_place(warp);
#if OUTPUT_TYPE == I8
  store_residues(c_buffer, layout, t, place, acc);
#else
  store_fragments(DESTINATION(t.member, t.k_part), (local real *)stages + warp * STRIP_LENGTH, t.row + place.x,
                  t.column + place.y, acc);
#endif
}
