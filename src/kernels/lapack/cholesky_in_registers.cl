/* Cholesky of a diagonal block in the registers of a group.
 *
 * A tile may have more rows than columns. Then the rows below the block are shared among several groups, which each
 * factor the block for themselves, and so solve for their rows at almost no cost in time. None waits for another. The
 * last to have loaded the block is the one that stores it.
 *
 * The tile is taken in strips of STRIP columns, with two barriers for each. A work-item for each row factors the
 * strip's small triangle for itself and solves for its row. Then the tile gets the strip's updates together. */
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=3 -DTILE_ROWS=192 -DTILE_COLUMNS=128 -DSLOTS=16 -DSTRIP=8 -DGROUP_SIZE=256 -DBY_ROWS=0 -DHAS_TEAM=1 -DNVIDIA_SM=80
// lint-options: -DTYPE=6 -DOUTPUT_TYPE=6 -DTILE_ROWS=32 -DTILE_COLUMNS=32 -DSLOTS=4 -DSTRIP=4 -DGROUP_SIZE=256 -DBY_ROWS=1 -DHAS_TEAM=0
#define LOWER 1
#include "kernels/common/fence.h"
#include "kernels/lapack/cholesky.h"
#include "kernels/lapack/tile.h"

#define ROWS_BELOW (TILE_ROWS - TILE_COLUMNS)

/* The columns of a finished strip that a work-item reads as one vector. */
#define DEPTH (STRIP * sizeof(number) < 16 ? STRIP : 16 / (int)sizeof(number))

typedef struct {
  transfer transfer;
  number strip[STRIP][TILE_ROWS] ALIGNED_FOR_VECTORS;
  number finished[STRIP / DEPTH][TILE_ROWS][DEPTH] ALIGNED_FOR_VECTORS;
  int stores_block;
} workspace;

/* The slots that span as many columns as a work-item's rows are apart. They have the same rows below the diagonal. */
#define BAND_SLOTS (ROW_ITEMS / COLUMN_ITEMS < SLOTS ? ROW_ITEMS / COLUMN_ITEMS : SLOTS)
#define BAND_COLUMNS (BAND_SLOTS * COLUMN_ITEMS)

INLINE void share_strip(const tile a, int left, int band, local workspace *w) {
  FOR_COUNT(i, BAND_SLOTS) {
    int c = band * BAND_SLOTS + i;
    uint k = column_of(c) - left;
    FOR_OWN_ROWS(r) {
      if (k < STRIP && !is_unused(r, c))
        w->strip[k][row_of(r)] = a[r][c];
    }
  }
}

/* Returns the first column whose diagonal element is not positive, counted from 1, or 0. */
INLINE int finish_row(int row, int left, local workspace *w) {
  number triangle[STRIP][STRIP], own[STRIP]; /* the triangle by columns */
  int failure = 0;
  FOR_COUNT(k, STRIP) {
    own[k] = w->strip[k][row];
    FOR_COUNT(i, STRIP) { triangle[k][i] = w->strip[k][left + i]; }
  }
  FOR_COUNT(k, STRIP) {
    real square = real_part(triangle[k][k]);
    diagonal_root diagonal = take_root(square);
    failure = failure || square > 0 ? failure : left + k + 1;
    own[k] *= diagonal.reciprocal;
    FOR_COUNT(i, STRIP) { triangle[k][i] *= diagonal.reciprocal; }
    FOR_COUNT(q, STRIP) {
      if (q > k) {
        number above = conjugate_if(true, triangle[k][q]);
        own[q] = multiply_add(-own[k], above, own[q]);
        FOR_COUNT(i, STRIP) { triangle[q][i] = multiply_add(-triangle[k][i], above, triangle[q][i]); }
      }
    }
    own[k] = row == left + k ? make_number(diagonal.root, 0) : own[k];
  }
  FOR_COUNT(k, STRIP) { w->finished[k / DEPTH][row][k % DEPTH] = own[k]; }
  return failure;
}

/* The diagonal is often far larger than what it loses. There the products are summed first, which spares it most of its
 * roundings. */
INLINE void update_band(tile a, const number beside[OWN_ROWS][DEPTH], int part, int band, local const workspace *w) {
  FOR_COUNT(i, BAND_SLOTS) {
    int c = band * BAND_SLOTS + i;
    number above[DEPTH];
    FOR_COUNT(k, DEPTH) { above[k] = conjugate_if(true, w->finished[part][column_of(c)][k]); }
    FOR_OWN_ROWS(r) {
      bool holds_diagonal = r == c * COLUMN_ITEMS / ROW_ITEMS;
      number rest = holds_diagonal ? 0 : a[r][c];
      FOR_COUNT(k, DEPTH) { rest = multiply_add(-beside[r][k], above[k], rest); }
      if (!is_unused(r, c))
        a[r][c] = holds_diagonal ? a[r][c] + rest : rest;
    }
  }
}

/* Subtracts the finished strip from the bands from `first`. Their finished rows and columns get values of no use. */
INLINE void update_tile(tile a, int first, local const workspace *w) {
  NO_UNROLL
  for (int part = 0; part < STRIP / DEPTH; part++) {
    number beside[OWN_ROWS][DEPTH];
    FOR_OWN_ROWS(r) {
      FOR_COUNT(k, DEPTH) { beside[r][k] = w->finished[part][row_of(r)][k]; }
    }
    FOR_CONSTANTS(band, first, SLOTS / BAND_SLOTS, 16, update_band(a, beside, part, band, w));
  }
}

/* Stores one row of the finished strip. */
INLINE void store_row(block panel, int row, int left, int columns, local const workspace *w) {
  int target = w->transfer.rows[row];
  global element *next = at(panel, target, left);
  FOR_COUNT(k, STRIP) {
    number own = w->finished[k / DEPTH][row][k % DEPTH];
    if (is_stored(target, left + k, columns))
      *next = own;
    next += panel.column_stride;
  }
}

#if HAS_TEAM
#define COUNTER_PARAMETERS , volatile global uint *counters, int groups

INLINE bool has_loaded_last(volatile global uint *counter, int groups) {
  device_fence();
  return counts_last(counter, groups);
}
#else
#define COUNTER_PARAMETERS
#endif

kernel GROUP_OF(GROUP_SIZE) void KERNEL(CHOLESKY_PARAMETERS COUNTER_PARAMETERS) {
  local workspace w;
#if !HAS_TEAM
  const int groups = 1;
#endif
  uint member = (uint)get_group_id(0) / groups, skipped = (uint)get_group_id(0) % groups * ROWS_BELOW;
  int rows = layout.rows, columns = layout.columns;
  block panel = block_of(a_buffer, layout, member);

  tile a;
  FOR_SHARE(i, TILE_ROWS) {
    int row = i < TILE_COLUMNS ? i : i + skipped;
    w.transfer.rows[i] = row < rows ? row : -1;
  }
  load_tile(a, panel, columns, &w.transfer);

  int failure = 0;
  NO_UNROLL
  for (int left = 0; left < columns; left += STRIP) {
    FOR_CONSTANTS(band, left / BAND_COLUMNS, left / BAND_COLUMNS + 1, SLOTS / BAND_SLOTS,
                  share_strip(a, left, band, &w));
    sync_local();
    /* The last row is never above the strip, so its work-item sees every failure. */
    FOR_SHARE(i, TILE_ROWS) {
      int row = TILE_ROWS - 1 - i, own = row >= left ? finish_row(row, left, &w) : 0;
      failure = failure ? failure : own;
    }
#if HAS_TEAM
    /* This work-item seldom has a row, so the first strip hides the counter's latency. */
    if (own_id() == GROUP_SIZE - 1 && left == 0)
      w.stores_block = groups == 1 || has_loaded_last(counters + member, groups);
#endif
    sync_local();
    FOR_SHARE(i, TILE_ROWS) {
      int row = TILE_ROWS - 1 - i;
      if (row >= (!HAS_TEAM || w.stores_block ? left : TILE_COLUMNS))
        store_row(panel, row, left, columns, &w);
    }
    update_tile(a, (left + STRIP) / BAND_COLUMNS, &w);
  }
  if (own_id() == 0 && (!HAS_TEAM || w.stores_block))
    report(info + vector_start(info_layout, member), first, failure <= columns ? failure : 0);
}
