/* The sm_90 engine. The options are those of stages.h.
 *
 * A group stays on its compute unit and takes tile after tile. One work-item, the producer, has the copy engine fill
 * the ring of stages, and the consumer warps multiply straight from them. So the next tile's operands arrive while this
 * tile's accumulators are stored. Consumers multiply as warpgroups of four. F64 and C64 have no warpgroup instruction,
 * so there each warp multiplies on its own. */
// lint-options: -DTYPE=1 -DOUTPUT_TYPE=1 -DFORMAT=0 -DTILE_M=128 -DTILE_N=256 -DTILE_K=64 -DWARP_M=16 -DWARP_N=256 -DSTAGES=3 -DA_K_MAJOR=0 -DB_K_MAJOR=1 -DBIASED=2 -DBIAS_TYPE=3 -DHAS_ADDEND=1 -DACTIVATION=3 -DNVIDIA_SM=90
// lint-options: -DTYPE=9 -DOUTPUT_TYPE=2 -DFORMAT=0 -DTILE_M=128 -DTILE_N=256 -DTILE_K=128 -DWARP_M=16 -DWARP_N=256 -DSTAGES=3 -DA_K_MAJOR=1 -DB_K_MAJOR=1 -DHAS_ROW_SCALES=1 -DHAS_COLUMN_SCALES=1 -DBIASED=2 -DNVIDIA_SM=90
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DFORMAT=1 -DTILE_M=64 -DTILE_N=64 -DTILE_K=32 -DWARP_M=8 -DWARP_N=64 -DSTAGES=4 -DBLOCK_TRIANGULAR=2 -DNVIDIA_SM=90
// lint-options: -DTYPE=4 -DOUTPUT_TYPE=4 -DFORMAT=0 -DTILE_M=128 -DTILE_N=128 -DTILE_K=16 -DWARP_M=32 -DWARP_N=64 -DSTAGES=6 -DA_K_MAJOR=0 -DB_K_MAJOR=1 -DNVIDIA_SM=90
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=3 -DFORMAT=2 -DTILE_M=128 -DTILE_N=128 -DTILE_K=64 -DWARP_M=16 -DWARP_N=128 -DSTAGES=3 -DNVIDIA_SM=90
// lint-options: -DTYPE=9 -DOUTPUT_TYPE=9 -DFORMAT=0 -DTILE_M=128 -DTILE_N=256 -DTILE_K=128 -DWARP_M=16 -DWARP_N=256 -DSTAGES=4 -DA_K_MAJOR=1 -DB_K_MAJOR=1 -DCONDITION=1 -DNVIDIA_SM=90
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=2 -DA_TYPE=2 -DFORMAT=4 -DTILE_M=128 -DTILE_N=128 -DTILE_K=64 -DWARP_M=16 -DWARP_N=128 -DSTAGES=3 -DNVIDIA_SM=90
/* The copy engine stores rows of 512 bytes well, and shorter ones worse than warps do. */
#define ASYNC_STORES (OUTPUT_IS_16_BIT && WARP_N == 256)
#include "kernels/gemm/nvidia/consumers.h"
#include "kernels/gemm/nvidia/store_residues.h"
#include "kernels/gemm/nvidia/tail.h"

#define GROUP_SIZE (WARPS * WARP_SIZE + WARPGROUP_SIZE)

/* Three warpgroups start with 168 registers each. The producer's needs few, and the widest tiles need more. */
#define TRADES_REGISTERS (WARPS == 8 && (IS_SPLIT || STEP_ACCS * (ELEMENT_BYTES <= 2 ? 1 : 2) > 64))

#if IS_SPLIT
/* Returns the end of what it fills. */
INLINE uint copy_slabs(uint target, split_operand o, long row, int rows, uint depth, int depths, uint barrier_address) {
  int bytes = rows * PARTS * slab_row_bytes(o.terms);
  global const uchar *source = term_address(o, row * PARTS, depth);
  for (; depths > 0; depths -= SLAB_DEPTH, target += bytes, source += o.slab_bytes)
    copy_bytes(target, source, bytes, barrier_address);
  return target;
}

#else
INLINE int in_map_values(int elements) { return elements * (ELEMENT_BYTES / MAP_VALUE_BYTES); }

/* A batch axis with a stride of 0 is one member long. */
INLINE void map_operand(global uint *map, local uint *draft, global const element *buffer, matrix_layout m,
                        uint members, int rows, bool k_major) {
  batch_layout batch = m.batch;
  uint4 sizes =
      (uint4)(in_map_values(k_major ? m.columns : m.rows), k_major ? m.rows : m.columns,
              batch.inner_stride ? batch.inner_count : 1, batch.outer_stride ? members / (uint)batch.inner_count : 1);
  long3 strides = (long3)(k_major ? m.row_stride : m.column_stride, batch.inner_stride, batch.outer_stride);
  make_tensor_map(map, draft, buffer + m.offset, sizes, strides * ELEMENT_BYTES, k_major ? rows : TILE_K);
}

INLINE int2 member_coordinates(batch_layout batch, uint member) {
  uint inner_count = batch.inner_count;
  return (int2)(batch.inner_stride ? member % inner_count : 0, batch.outer_stride ? member / inner_count : 0);
}

INLINE void copy_boxes(uint target, global const uint *map, int row, int rows, int depth, int2 member, bool k_major,
                       uint barrier_address) {
  UNROLL
  for (int along = 0; along < (k_major ? TILE_K : rows); along += LINE) {
    int2 corner = k_major ? (int2)(depth + along, row) : (int2)(row + along, depth);
    copy_box(target + along * (k_major ? rows : TILE_K) * ELEMENT_BYTES, map,
             (int4)(in_map_values(corner.x), corner.y, member), barrier_address);
  }
}
#endif

/* The epilogue reads a tile of wide elements in many strips, one after another, so it should find them in the cache. */
INLINE void expect_output(destination d, tile t) {
  enum { CACHE_LINE = 128 / OUTPUT_BYTES, LINES_ACROSS = TILE_N / CACHE_LINE };
  if (OUTPUT_IS_16_BIT || is_zero(d.beta))
    return;
  NO_UNROLL
  for (uint index = get_local_id(0); index < TILE_M * LINES_ACROSS; index += WARPS * WARP_SIZE) {
    long row = t.row + index / LINES_ACROSS, column = t.column + index % LINES_ACROSS * CACHE_LINE;
    if (block_is_wanted(d, row, 1, column, CACHE_LINE))
      bring_to_cache(addend_address(d, row, column));
  }
}

/* The groups go to and fro, which evens out their work where tiles differ in depth. */
INLINE uint job_in_round(uint round) {
  uint groups = get_num_groups(0), own = get_group_id(0);
  return round * groups + (BLOCK_TRIANGULAR && round % 2 ? groups - 1 - own : own);
}

/* Each group has two tensor maps in scratch. A map holds an address, so it cannot outlive the launch. */
kernel GROUP_OF(GROUP_SIZE) void KERNEL(GEMM_PARAMETERS, wgmma_schedule schedule, global uint *scratch) {
  /* The swizzle repeats every 1024 bytes of the address. */
  local shared_memory memory __attribute__((aligned(1024)));
  exit_unless_retargeted();
  if (!IS_DUE)
    return;
  cursor c = {&memory, 0, 0, ring_shape_for(OPERAND_A(0))};
  int warp = warp_id();
  if (get_local_id(0) < MOST_STAGES) {
    cursor own = {&memory, get_local_id(0)};
    init_barrier(filled_barrier(own), 1);
    init_barrier(emptied_barrier(own), WARPS);
    publish_to_copy_engine();
  }
#if !IS_SPLIT
  global uint *a_map = scratch + schedule.maps_offset + get_group_id(0) * 2 * TENSOR_MAP_WORDS;
  global uint *b_map = a_map + TENSOR_MAP_WORDS;
  if (warp == 1)
    map_operand(a_map, memory.map_drafts[0], a_buffer, layout.a, layout.members, TILE_M, A_K_MAJOR);
  if (warp == 2)
    map_operand(b_map, memory.map_drafts[1], b_buffer, layout.b, layout.members, TILE_N, B_K_MAJOR);
#endif
  barrier(CLK_LOCAL_MEM_FENCE);

  if (warp >= WARPS) {
#if TRADES_REGISTERS
    SHRINK_REGISTERS(40);
#endif
    if (get_local_id(0) != WARPS * WARP_SIZE)
      return;
#if !IS_SPLIT
    acquire_tensor_map(a_map);
    acquire_tensor_map(b_map);
#endif
    for (uint round = 0, job; (job = job_in_round(round)) < schedule.jobs; round++) {
      tile t = tile_of_job(layout, schedule, job);
#if IS_SPLIT
      split_operand a = as_split(OPERAND_A(t.member), c.shape.terms), b = as_split(OPERAND_B(t.member), c.shape.terms);
#else
      int2 a_member = member_coordinates(layout.a.batch, t.member),
           b_member = member_coordinates(layout.b.batch, t.member);
#endif
      int depth = t.first_depth;
      for (int steps = steps_of(c, t); steps > 0; steps--, depth += c.shape.depth, c = advanced(c)) {
        uint stage = shared_address(stage_of(c)), filled = filled_barrier(c);
        await_phase(emptied_barrier(c), c.lap ^ 1);
        arrive_expecting(filled, c.shape.stage_bytes);
#if IS_SPLIT
        stage = copy_slabs(stage, a, t.row, TILE_M, depth, c.shape.depth, filled);
        copy_slabs(stage, b, t.column, TILE_N, depth, c.shape.depth, filled);
#else
        copy_boxes(stage, a_map, t.row, TILE_M, depth, a_member, A_K_MAJOR, filled);
        copy_boxes(stage + A_BYTES, b_map, t.column, TILE_N, depth, b_member, B_K_MAJOR, filled);
#endif
      }
    }
    return;
  }

#if TRADES_REGISTERS
  GROW_REGISTERS(232);
#endif
  if (TAKES_TURNS && warp / 4 == 1)
    pass_turn(1);
  for (uint round = 0, job; (job = job_in_round(round)) < schedule.jobs; round++) {
    tile t = tile_of_job(layout, schedule, job);
    if (t.depth == 0)
      continue;
    expect_output(DESTINATION(t.member, t.k_part), t);
    accumulator acc[ACCS] = {0};
    c = consume(acc, c, t, warp, OPERAND_A(t.member), OPERAND_B(t.member));
    /* F64's loop has no registers to spare for the tile's place. The shuffle makes the compiler work it out anew. */
    if (IS_DOUBLE)
      t = tile_of_job(layout, schedule, uniform_word(job));
    int2 place = warp_place(warp);
    if (!BLOCK_TRIANGULAR && is_in_tail(schedule, job)) {
      bool is_outside = t.row + place.x >= layout.c.rows || t.column + place.y >= layout.c.columns;
      if (is_outside || !join_parts(acc, scratch, schedule, job, warp))
        continue;
    }
#if OUTPUT_TYPE == I8
    store_residues(c_buffer, layout, t, place, acc);
#else
    store_fragments(DESTINATION(t.member, t.k_part), memory.strips[warp], t.row + place.x, t.column + place.y, acc);
#endif
  }
#if ASYNC_STORES
  await_store_sources();
#endif
}
