/* Chooses the tile that a group holds in its registers; see kernels/lapack/tile.h. */
#pragma once
#include "core/routine.h"

typedef enum { LU, CHOLESKY, QR } factorisation;

typedef struct {
  int rows, columns; /* both 0 if no tile fits */
  int slots, group_size;
  bool has_whole_rows; /* each work-item has one, as kernels/lapack/lu_by_rows.cl needs */
  bool has_team;       /* several groups share a panel */
  bool by_rows;        /* the matrix lies by rows */
} tile_shape;

/* The widest tile with which a panel of A fits one group, or a team whose groups are all resident on this many
 * compute units. The groups of a Cholesky team need not be: each takes the diagonal block, and as many rows below it as
 * the tile has left. */
tile_shape choose_tile(const routine *r, factorisation kind, const kiln_matrix *a, int compute_units);

/* Whether the members alone keep the device busy, so that throughput counts for more than latency. */
bool is_large_batch(const routine *r);

/* The same tile with no more rows than a shorter panel needs, where its kernel allows that. */
tile_shape shortened_tile(tile_shape t, factorisation kind, int64_t rows);

/* Adds the options of kernels/lapack/tile.h. */
void define_tile(program *p, const routine *r, factorisation kind, tile_shape t);

/* For tests: lets groups wait for each other on a CPU that is disguised as a GPU with no more units than it
 * has cores. */
extern bool trusts_residency;
