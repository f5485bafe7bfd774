/* The multiply step of a single warp, with mma instructions.
 *
 * A stage is multiplied in ROUNDS. Each round's fragments are read from it during the round before. `place` is the
 * warp's first row and column in the tile. */
#pragma once
#include "kernels/gemm/nvidia/fragments.h"
#include "kernels/gemm/nvidia/split.h"

#if IS_16_BIT
#define ROUNDS (TILE_K / 16)

typedef struct {
  uint4 a[FRAGMENTS_DOWN], b[FRAGMENTS_ACROSS / 2];
} fragments;

/* 16 rows by 16 depths as four 8 by 8 matrices: down first for A, and along the depth first for B. */
INLINE uint4 load_square(local const uchar *tile_start, int warp_row, int row, int depth, int rows, bool deep,
                         bool is_b) {
  int lane = lane_id();
  int2 matrix = (int2)(lane / 8 % 2, lane / 16) * 8;
  int2 place = (is_b ? matrix.yx : matrix) + (deep ? (int2)(lane % 8, 0) : (int2)(0, lane % 8));
  uint first = stage_offset(warp_row + place.x, place.y, rows, deep);
  return load_matrices(shared_address(address_beside(tile_start, first, row, depth, rows, deep)), !deep);
}

INLINE void read_fragments(fragments *f, local const uchar *stage, int2 place, int round) {
  UNROLL
  for (int i = 0; i < FRAGMENTS_DOWN; i++)
    f->a[i] = load_square(stage, place.x, 16 * i, 16 * round, TILE_M, A_DEEP, false);
  UNROLL
  for (int j = 0; j < FRAGMENTS_ACROSS / 2; j++)
    f->b[j] = load_square(stage + A_BYTES, place.y, 16 * j, 16 * round, TILE_N, B_DEEP, true);
}

INLINE void multiply_fragments(float *sums, fragments f, int round, bool counts) {
  UNROLL
  for (int index = 0; index < SUMS / 4; index++) {
    int j = index % FRAGMENTS_ACROSS;
    mma_narrow(sums + 4 * index, f.a[index / FRAGMENTS_ACROSS], j % 2 ? f.b[j / 2].hi : f.b[j / 2].lo);
  }
}

#elif IS_SPLIT
/* A stage is one slab, and a round takes 16 columns of the warp's real product. */
#define ROUNDS (WARP_N * PARTS / 16)

typedef struct {
  uint4 a[FRAGMENTS_DOWN][PIECES], b[PIECES];
} fragments;

/* 16 real rows of one piece as four cores: down first for A, and along the depth first for B. */
INLINE uint4 load_square(local const uchar *slab, int row, int piece, bool is_b) {
  int lane = lane_id();
  int2 core = (int2)(lane / 8 % 2, lane / 16);
  core = is_b ? core.yx : core;
  int offset =
      row / CORE * ROW_GROUP_BYTES + core.x * PART_BYTES + piece * PIECE_BYTES + core.y * CORE_BYTES + lane % 8 * 16;
  return load_matrices(shared_address(slab) + offset, false);
}

INLINE void read_fragments(fragments *f, local const uchar *stage, int2 place, int round) {
  UNROLL
  for (int piece = 0; piece < PIECES; piece++) {
    f->b[piece] = load_square(stage + A_BYTES, place.y + STRIP_ROWS * round, piece, true);
    UNROLL
    for (int i = 0; i < (round == 0 ? FRAGMENTS_DOWN : 0); i++)
      f->a[i][piece] = load_square(stage, place.x + STRIP_ROWS * i, piece, false);
  }
}

INLINE void multiply_fragments(float *sums, fragments f, int round, bool counts) {
  UNROLL
  for (int index = 0; index < 2 * FRAGMENTS_DOWN; index++) {
    int i = index / 2, j = index % 2;
    float step_sums[4] = {0};
    UNROLL
    for (int p = 0; p < PIECE_PRODUCTS; p++)
      mma_narrow(step_sums, f.a[i][a_piece(p)], j ? f.b[b_piece(p)].hi : f.b[b_piece(p)].lo);
    UNROLL
    for (int e = 0, n = ((i * ROUNDS + round) * 2 + j) * 4; e < 4; e++, n++)
      add_if(counts, &sums[sum_of_term(n)], with_sign_of_term(n, step_sums[e]));
  }
}

#else
/* A round takes four complex depths, or two quartets of real ones, of as many columns as leave registers for the next.
 */
#define ROUND_COLUMNS LESSER(WARP_N, 32)
#define ROUNDS_ACROSS (WARP_N / ROUND_COLUMNS)
#define ROUNDS (TILE_K * PARTS / 8 * ROUNDS_ACROSS)

typedef struct {
  double2 a[WARP_M / 8], b[ROUND_COLUMNS / 8];
} fragments;

/* Any four depths make a quartet, if A and B agree. The lanes' depths below, each combined with the quartet's by
 * exclusive or, are free of bank conflicts whichever way the lines run. */
INLINE int lane_depth(int q) { return IS_COMPLEX ? 2 * q : q % 2 * 3 + q / 2 * 12; }
INLINE int quartet_depth(int quartet) {
  return quartet % 2 + (IS_COMPLEX ? quartet / 2 * LINE : quartet / 2 % 2 * 4 + quartet / 4 * LINE);
}

INLINE number read_number(local const uchar *tile_start, int warp_row, int row, int quartet, int rows, bool deep) {
  uint first = stage_offset(warp_row + lane_id() / 4, lane_depth(lane_id() % 4), rows, deep);
  return *(local const number *)address_beside(tile_start, first, row, quartet_depth(quartet), rows, deep);
}

INLINE double2 read_pair(local const uchar *tile_start, int warp_row, int row, int round, int rows, bool deep) {
  round /= ROUNDS_ACROSS;
#if IS_COMPLEX
  return read_number(tile_start, warp_row, row, round, rows, deep);
#else
  return (double2)(read_number(tile_start, warp_row, row, 2 * round, rows, deep),
                   read_number(tile_start, warp_row, row, 2 * round + 1, rows, deep));
#endif
}

INLINE void read_fragments(fragments *f, local const uchar *stage, int2 place, int round) {
  UNROLL
  for (int i = 0; i < (round % ROUNDS_ACROSS == 0 ? WARP_M / 8 : 0); i++)
    f->a[i] = read_pair(stage, place.x, 8 * i, round, TILE_M, A_DEEP);
  UNROLL
  for (int j = 0; j < ROUND_COLUMNS / 8; j++)
    f->b[j] = read_pair(stage + A_BYTES, place.y, round % ROUNDS_ACROSS * ROUND_COLUMNS + 8 * j, round, TILE_N, B_DEEP);
}

INLINE void multiply_fragments(double *sums, fragments f, int round, bool counts) {
  UNROLL
  for (int index = 0; index < SUMS / 4 / ROUNDS_ACROSS; index++) {
    int i = index / (ROUND_COLUMNS / 8), j = index % (ROUND_COLUMNS / 8);
    double *fragment = sums + 4 * (i * FRAGMENTS_ACROSS + round % ROUNDS_ACROSS * (ROUND_COLUMNS / 8) + j);
#if IS_COMPLEX
    /* a b = a re(b) + i a im(b). For conj(a) b this sums its conjugate, a conj(b), which sum_at() puts right. */
    bool conjugates_one = CONJUGATES == 1 || CONJUGATES == 2;
    number a = f.a[i], turned = conjugates_one ? (number)(a.y, -a.x) : (number)(-a.y, a.x);
    mma_double(fragment, a, (number)(distinct_copy(turned.x), distinct_copy(turned.y)), f.b[j]);
#else
    double4 a = (double4)(f.a[2 * i], f.a[2 * i + 1]);
    mma_double(fragment, a.even, a.odd, f.b[j]);
#endif
  }
}
#endif

/* `next` comes with the first round's fragments. Returns the last round's, after which the stage is no longer needed.
 */
INLINE fragments multiply_all_but_last_round(real *sums, fragments *next, local const uchar *stage, int2 place,
                                             bool counts) {
  UNROLL
  for (int round = 0; round < ROUNDS - 1; round++) {
    fragments now = *next;
    read_fragments(next, stage, place, round + 1);
    multiply_fragments(sums, now, round, counts);
  }
  return *next;
}
