/* The portable GPU engine. A group computes a TILE_M by TILE_N tile, TILE_K of the depth at a step, and a work-item
 * keeps ITEM_M by ITEM_N sums in registers. To keep a small tile's group busy, TEAMS teams may share each step's
 * depths.
 *
 * The next step's operands are fetched into registers while this step's are multiplied from local memory, and the next
 * depth's fragments are read while this one's are used, so one barrier a step is all the waiting.
 *
 * A_DEEP and B_DEEP say that an operand's neighbours in memory lie along the depth. With ALIGNED, both operands
 * consist of whole, aligned chunks in that direction, which with IMAGES are texels. */
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=3 -DTILE_M=128 -DTILE_N=128 -DTILE_K=8 -DITEM_M=8 -DITEM_N=8 -DTEAMS=1 -DA_DEEP=1 -DB_DEEP=0 -DALIGNED=1 -DIMAGES=1
// lint-options: -DTYPE=6 -DOUTPUT_TYPE=6 -DTILE_M=16 -DTILE_N=16 -DTILE_K=16 -DITEM_M=2 -DITEM_N=2 -DTEAMS=4 -DA_DEEP=0 -DB_DEEP=1 -DALIGNED=0 -DMIRRORED=1
#include "common/images.h"
#include "level3/product.h"

/* Where a CPU stands in for a GPU, as in the tests, unrolled loops would take it half a minute to compile. */
#if defined(__x86_64__) || defined(__aarch64__)
#undef UNROLL
#define UNROLL NO_UNROLL
#endif

#define ITEMS_DOWN (TILE_M / ITEM_M)
#define ITEMS_ACROSS (TILE_N / ITEM_N)
#define TEAM_SIZE (ITEMS_DOWN * ITEMS_ACROSS)
#define GROUP_SIZE (TEAMS * TEAM_SIZE)
#define TEAM_DEPTH (TILE_K / TEAMS)

/* The numbers in 16 bytes, the widest access to local memory. A work-item's rows and columns come in such runs. */
#define WIDEST (16 / NUMBER_BYTES)
#define BLOCK_ROWS LESSER(ITEM_M, WIDEST)
#define BLOCK_COLUMNS LESSER(ITEM_N, WIDEST)
#include "level3/tiles.h"

/* ---- From global to local memory ---- */

#define CHUNK (ALIGNED ? WIDEST : 1)
#define CHUNKS_PER_ITEM(rows) (((rows)*TILE_K / CHUNK + GROUP_SIZE - 1) / GROUP_SIZE)

/* Local memory holds a line of rows for each depth. The padding spreads a deep operand's stores over the banks. */
#define PITCH(rows) ((rows) + WIDEST)

/* Neighbours take short pieces of a deep operand's lines, since longer ones would meet in the same banks. */
#define SPAN(deep) ((deep) ? (ALIGNED ? 4 : 8) : UINT_MAX)

#if IS_NARROW
typedef uint2 chunk_word;
#define LOAD_CHUNK LOAD_8_BYTES
#else
typedef uint4 chunk_word;
#define LOAD_CHUNK LOAD_16_BYTES
#endif

typedef union {
#if ALIGNED
  chunk_word word;
#endif
  element elements[CHUNK];
} chunk;

INLINE element chunk_element(chunk c, int e) {
#if ALIGNED && IS_NARROW
  return (e < 2 ? c.word.x : c.word.y) >> e % 2 * 16;
#else
  return c.elements[e];
#endif
}

typedef union {
  uint4 word;
  uint2 half_word;
  number numbers[WIDEST];
} local_run;

typedef struct {
  operand source;
  global const element *buffer;
  global const element *next; /* this work-item's first chunk of the coming step */
  int2 place;                 /* of that chunk in the tile */
  long row, depth;            /* of that chunk in the operand */
  int rows_left;              /* from that chunk on, up to the tile's edge */
} loader;

INLINE loader make_loader(global const element *buffer, operand o, long row, long depth, int rows, bool deep) {
  int2 place = chunk_place(get_local_id(0), CHUNK, SPAN(deep), rows, deep);
  loader l = {o, buffer, 0, place, row + place.x, depth + place.y, (int)min(o.rows - row, (long)rows) - place.x};
  if (place.y >= TILE_K)
    l.rows_left = 0;
  l.next = o.start + l.row * o.row_stride + l.depth * o.depth_stride;
  return l;
}

INLINE global const element *chunk_address(const loader *l, int2 step) {
  return l->next + step.x * l->source.row_stride + step.y * l->source.depth_stride;
}

/* Fetches the coming step from this depth on. Chunks that it skips, or that lie outside the operand, keep their value.
 */
INLINE void fetch(loader *l, chunk *chunks, int first_depth, bool exists, int rows, bool deep IMAGE_PARAMETER(image)) {
  UNROLL
  for (int c = 0; c < CHUNKS_PER_ITEM(rows); c++) {
    int2 step = chunk_place(c * GROUP_SIZE, CHUNK, SPAN(deep), rows, deep);

    if (exists && step.x < l->rows_left && (first_depth == 0 || l->place.y + step.y >= first_depth)) {
#if ALIGNED
      chunks[c].word = LOAD_CHUNK(image, l->buffer, chunk_address(l, step));
#elif MIRRORED
      chunks[c].elements[0] = to_element(operand_at(l->source, l->row + step.x, l->depth + step.y));
#else
      chunks[c].elements[0] = *chunk_address(l, step);
#endif
    }
  }
  l->next += TILE_K * l->source.depth_stride;
  l->depth += TILE_K;
}

INLINE void deposit(const loader *l, const chunk *chunks, local number *lines, int rows, bool deep) {
  UNROLL
  for (int c = 0; c < CHUNKS_PER_ITEM(rows); c++) {
    int2 place = l->place + chunk_place(c * GROUP_SIZE, CHUNK, SPAN(deep), rows, deep);
    if (rows * TILE_K / CHUNK < GROUP_SIZE && (place.x >= rows || place.y >= TILE_K))
      return;
    local number *first = lines + place.y * PITCH(rows) + place.x;
    local_run run;
    UNROLL
    for (int e = 0; e < CHUNK; e++) {
      run.numbers[e] = conjugate_if(!MIRRORED && is_conjugated(l->source), from_element(chunk_element(chunks[c], e)));
      if (deep || !ALIGNED)
        first[e * PITCH(rows)] = run.numbers[e];
    }
    if (!deep && ALIGNED)
      *(local uint4 *)first = run.word;
  }
}

/* ---- The multiply step ---- */

typedef struct {
  number a[ITEM_M], b[ITEM_N];
} fragments;

INLINE void read_runs(number *numbers, local const number *first, int count, int run_length, int items) {
  UNROLL
  for (int i = 0; i < count; i += run_length) {
    local_run run;
    if (run_length == WIDEST)
      run.word = *(local const uint4 *)(first + i * items);
    else
      run.half_word = *(local const uint2 *)(first + i * items);
    UNROLL
    for (int e = 0; e < run_length; e++)
      numbers[i + e] = run.numbers[e];
  }
}

INLINE fragments read_fragments(local const number *a_lines, local const number *b_lines, int depth) {
  fragments f;
  read_runs(f.a, a_lines + depth * PITCH(TILE_M), ITEM_M, BLOCK_ROWS, ITEMS_DOWN);
  read_runs(f.b, b_lines + depth * PITCH(TILE_N), ITEM_N, BLOCK_COLUMNS, ITEMS_ACROSS);
  return f;
}

/* Going to and fro lets each multiplication reuse an operand of the one before, which spares the register file. */
INLINE void accumulate(number sums[ITEM_M][ITEM_N], fragments f) {
  UNROLL
  for (int e = 0; e < ITEM_M * ITEM_N; e++) {
    int i = e / ITEM_N, j = i % 2 ? ITEM_N - 1 - e % ITEM_N : e % ITEM_N;
    sums[i][j] = multiply_add(f.a[i], f.b[j], sums[i][j]);
  }
}

/* A work-item's first row and column. Each 32 work-items cover a patch of 4 by 8 runs, or 8 by 4, in squares of 2 by 2:
 * the pattern in which local memory serves them in the fewest cycles. */
INLINE int2 item_place(void) {
  int patch = get_local_id(0) % TEAM_SIZE / 32, lane = get_local_id(0) % 32;
  int2 within = (int2)(lane / 2 % 4, lane / 8 * 2 + lane % 2);
#if ITEMS_ACROSS < 8
  int2 place = (int2)(patch * 8, 0) + within.yx;
#else
  int2 place = (int2)(patch / (ITEMS_ACROSS / 8) * 4, patch % (ITEMS_ACROSS / 8) * 8) + within;
#endif
  return place * (int2)(BLOCK_ROWS, BLOCK_COLUMNS);
}

/* How far a work-item's sum (i, j) lies from its first. */
INLINE int2 sum_place(int i, int j) {
  return (int2)(i / BLOCK_ROWS * BLOCK_ROWS * ITEMS_DOWN + i % BLOCK_ROWS,
                j / BLOCK_COLUMNS * BLOCK_COLUMNS * ITEMS_ACROSS + j % BLOCK_COLUMNS);
}

#define A_NUMBERS (TILE_K * PITCH(TILE_M))
#define STAGE_NUMBERS (A_NUMBERS + TILE_K * PITCH(TILE_N))

#if TEAMS > 1 && TEAMS * TILE_M * TILE_N > 2 * STAGE_NUMBERS
#error "The teams' sums must fit where the stages were."
#endif

kernel GROUP_OF(GROUP_SIZE) void KERNEL(PRODUCT_PARAMETERS,
                                        tile_grid grid IMAGE_PARAMETER(a_image) IMAGE_PARAMETER(b_image)) {
  local number stages[2 * STAGE_NUMBERS] __attribute__((aligned(16)));
  tile t = tile_at(layout, grid, get_group_id(0));
  if (t.depth == 0)
    return;
  /* The first step is the partial one, padded with zeros in front, so that the loop need not test depths. */
  int padding = -t.depth & (TILE_K - 1);
  loader a = make_loader(a_buffer, OPERAND_A(t.member), t.row, t.first_depth - padding, TILE_M, A_DEEP);
  loader b = make_loader(b_buffer, OPERAND_B(t.member), t.column, t.first_depth - padding, TILE_N, B_DEEP);
  chunk a_chunks[CHUNKS_PER_ITEM(TILE_M)] = {0}, b_chunks[CHUNKS_PER_ITEM(TILE_N)] = {0};
  number sums[ITEM_M][ITEM_N] = {0};
  int2 place = item_place();
  int team = TEAMS > 1 ? get_local_id(0) / TEAM_SIZE : 0;
  local const number *a_lines = stages + team * TEAM_DEPTH * PITCH(TILE_M) + place.x;
  local const number *b_lines = stages + A_NUMBERS + team * TEAM_DEPTH * PITCH(TILE_N) + place.y;

  fetch(&a, a_chunks, padding, true, TILE_M, A_DEEP IMAGE_ARGUMENT(a_image));
  fetch(&b, b_chunks, padding, true, TILE_N, B_DEEP IMAGE_ARGUMENT(b_image));
  deposit(&a, a_chunks, stages, TILE_M, A_DEEP);
  deposit(&b, b_chunks, stages + A_NUMBERS, TILE_N, B_DEEP);
  barrier(CLK_LOCAL_MEM_FENCE);
  fragments now = read_fragments(a_lines, b_lines, 0);

  int stage = 0;
  for (long steps = (t.depth + padding) / TILE_K; steps > 0; steps--) {
    fetch(&a, a_chunks, 0, steps > 1, TILE_M, A_DEEP IMAGE_ARGUMENT(a_image));
    fetch(&b, b_chunks, 0, steps > 1, TILE_N, B_DEEP IMAGE_ARGUMENT(b_image));
    UNROLL
    for (int depth = 1; depth < TEAM_DEPTH; depth++) {
      fragments next = read_fragments(a_lines + stage, b_lines + stage, depth);
      accumulate(sums, now);
      now = next;
    }
    stage = STAGE_NUMBERS - stage;
    deposit(&a, a_chunks, stages + stage, TILE_M, A_DEEP);
    deposit(&b, b_chunks, stages + stage + A_NUMBERS, TILE_N, B_DEEP);
    barrier(CLK_LOCAL_MEM_FENCE);
    fragments next = read_fragments(a_lines + stage, b_lines + stage, 0);
    accumulate(sums, now);
    now = next;
  }

  destination d = DESTINATION(t.member, t.slice);
#if TEAMS > 1
  /* The teams lay their sums out as whole tiles, and then each work-item adds up and stores single elements. */
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL
  for (int e = 0; e < ITEM_M * ITEM_N; e++) {
    int2 at = place + sum_place(e / ITEM_N, e % ITEM_N);
    stages[(team * TILE_M + at.x) * TILE_N + at.y] = sums[e / ITEM_N][e % ITEM_N];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  enum { OWN_ELEMENTS = (TILE_M * TILE_N + GROUP_SIZE - 1) / GROUP_SIZE };
  number old[OWN_ELEMENTS];
  UNROLL
  for (int own = 0, e = get_local_id(0); own < OWN_ELEMENTS; own++, e += GROUP_SIZE)
    old[own] = e < TILE_M * TILE_N ? old_value(d, t.row + e / TILE_N, t.column + e % TILE_N) : 0;
  UNROLL
  for (int own = 0, e = get_local_id(0); own < OWN_ELEMENTS; own++, e += GROUP_SIZE) {
    if (e >= TILE_M * TILE_N)
      return;
    number sum = stages[e];
    for (int other = 1; other < TEAMS; other++)
      sum += stages[other * TILE_M * TILE_N + e];
    finish_over(d, t.row + e / TILE_N, t.column + e % TILE_N, sum, old[own]);
  }
#else
  UNROLL
  for (int i = 0; i < ITEM_M; i += BLOCK_ROWS) {
    UNROLL
    for (int j = 0; j < ITEM_N; j += BLOCK_COLUMNS) {
      block part;
      UNROLL
      for (int e = 0; e < BLOCK_ROWS * BLOCK_COLUMNS; e++)
        part.sums[e / BLOCK_COLUMNS][e % BLOCK_COLUMNS] = sums[i + e / BLOCK_COLUMNS][j + e % BLOCK_COLUMNS];
      int2 at = place + sum_place(i, j);
      finish_block(d, t.row + at.x, 1, t.column + at.y, part);
    }
  }
#endif
}
