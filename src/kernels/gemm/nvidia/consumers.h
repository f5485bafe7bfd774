/* The sm_90 engine's ring of stages, and how its consumer warps multiply a tile's steps from there. */
#pragma once
#include "kernels/gemm/nvidia/warp_step.h"

typedef struct {
  uchar stages[STAGES][STAGE_BYTES];
  uint map_drafts[2][TENSOR_MAP_WORDS];
  real strips[WARPS][STRIP_LENGTH];
  ulong filled[STAGES], emptied[STAGES];
} shared_memory;

/* A place in the ring. The producer and each consumer go round it in step, and `lap` is the parity of their rounds. */
typedef struct {
  local shared_memory *memory;
  uint stage, lap;
} cursor;

INLINE local const uchar *stage_of(cursor c) { return c.memory->stages[c.stage]; }
INLINE uint filled_barrier(cursor c) { return shared_address(&c.memory->filled[c.stage]); }
INLINE uint emptied_barrier(cursor c) { return shared_address(&c.memory->emptied[c.stage]); }
INLINE cursor advanced(cursor c) {
  return c.stage == STAGES - 1 ? (cursor){c.memory, 0, c.lap ^ 1} : (cursor){c.memory, c.stage + 1, c.lap};
}

INLINE void release_stage(cursor c) {
  if (lane_id() == 0)
    arrive(emptied_barrier(c));
}

INLINE int steps_of(tile t) { return ((uint)t.depth + TILE_K - 1) / TILE_K; }

/* Left alone, two warpgroups share the tensor cores evenly, end their steps together, and leave the cores idle while
 * both add. Taking turns has one add while the other multiplies. */
#define TAKES_TURNS (IS_SPLIT && WARPS == 8)

/* The size of a warpgroup's real product. Its columns become part of an instruction's name. */
#define STEP_SUMS (SUMS * PARTS)
#if STEP_SUMS == 128
#define STEP_COLUMNS 256
#elif STEP_SUMS == 64
#define STEP_COLUMNS 128
#else
#define STEP_COLUMNS 64
#endif

#if IS_16_BIT
INLINE ulong box_descriptor(uint boxes, int depth, bool deep) {
  return matrix_descriptor(boxes, depth * (deep ? ELEMENT_BYTES : 128), deep ? 16 : TILE_K * 128, 8 * 128, true);
}

/* A step's products run on while the next step's are started, so its stage is released one step late. */
INLINE cursor consume(float *sums, cursor c, tile t, int warp, operand a, operand b) {
  cursor previous = c;
  discard_sums(sums, SUMS);
  int step = 0;
  do {
    await_phase(filled_barrier(c), c.lap);
    uint stage = shared_address(stage_of(c)), a_boxes = stage + warp / 4 * 64 * ROW_BYTES;
    pin_sums(sums, SUMS);
    begin_products();
    UNROLL
    for (int depth = 0; depth < TILE_K; depth += 16)
      WGMMA(STEP_COLUMNS, sums, box_descriptor(a_boxes, depth, A_DEEP), box_descriptor(stage + A_BYTES, depth, B_DEEP),
            step > 0 || depth > 0, !A_DEEP, !B_DEEP);
    end_product_group();
    AWAIT_PRODUCT_GROUPS_BUT(1);
    if (step > 0)
      release_stage(previous);
    previous = c;
    c = advanced(c);
  } while (++step < steps_of(t));
  AWAIT_PRODUCT_GROUPS_BUT(0);
  pin_sums(sums, SUMS);
  release_stage(previous);
  return c;
}

#elif IS_SPLIT
#define SLABS (TILE_K / SLAB_DEPTH)

INLINE ulong piece_descriptor(uint slabs, int rows, int slab, int piece) {
  return matrix_descriptor(slabs, slab * rows * SLAB_ROW_BYTES + piece * PIECE_BYTES, CORE_BYTES, PART_BYTES, false);
}

INLINE cursor consume(float *sums, cursor c, tile t, int warp, operand a, operand b) {
  long row = t.row + warp * WARP_M, column = t.column;
  uint depth = t.first_depth;
  guard ranges = make_guard(as_split(a), as_split(b), row, column, WARP_N);
  float step_sums[STEP_SUMS];
  for (int steps = steps_of(t); steps > 0; steps--, depth += TILE_K, c = advanced(c)) {
    step_ranges seen = read_ranges(ranges, depth);
    uint stage = uniform_word(shared_address(stage_of(c))), a_slabs = stage + warp / 4 * 4 * WARP_M * SLAB_ROW_BYTES;
    await_phase(filled_barrier(c), c.lap);
    if (TAKES_TURNS)
      await_turn(warp / 4);
    discard_sums(step_sums, STEP_SUMS);
    begin_products();
    UNROLL
    for (int i = 0; i < PIECE_PRODUCTS * SLABS; i++)
      WGMMA(STEP_COLUMNS, step_sums, piece_descriptor(a_slabs, TILE_M, i % SLABS, a_piece(i / SLABS)),
            piece_descriptor(stage + A_BYTES, TILE_N, i % SLABS, b_piece(i / SLABS)), i > 0, 0, 0);
    end_product_group();
    if (TAKES_TURNS)
      pass_turn(warp / 4);
    bool is_safe = step_is_safe(seen);
    AWAIT_PRODUCT_GROUPS_BUT(0);
    pin_sums(step_sums, STEP_SUMS);
    release_stage(c);
    if (is_safe) {
      UNROLL
      for (int n = 0; n < STEP_SUMS; n++)
        sums[sum_of_term(n)] += with_sign_of_term(n, step_sums[n]);
    } else {
      multiply_plainly(sums, FRAGMENTS_DOWN, FRAGMENTS_ACROSS * PARTS, as_split(a), as_split(b), row, column, depth,
                       TILE_K);
    }
  }
  return c;
}

#else
/* A stage is released after its last products have been issued, which shows that every lane has read its fragments. */
INLINE cursor consume(double *sums, cursor c, tile t, int warp, operand a, operand b) {
  int2 place = warp_place(warp);
  fragments next;
  await_phase(filled_barrier(c), c.lap);
  read_fragments(&next, stage_of(c), place, 0);
  NO_UNROLL
  for (int steps = steps_of(t); steps > 0; steps--) {
    fragments now = multiply_all_but_last_round(sums, &next, stage_of(c), place, true);
    cursor spent = c;
    c = advanced(c);
    if (steps > 1)
      await_phase(filled_barrier(c), c.lap);
    read_fragments(&next, stage_of(steps > 1 ? c : spent), place, 0);
    multiply_fragments(sums, now, ROUNDS - 1, true);
    sync_warp();
    release_stage(spent);
  }
  return c;
}
#endif
