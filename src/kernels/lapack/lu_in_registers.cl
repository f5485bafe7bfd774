/* LU of a panel whose rows are shared among a team of groups, each with a tile in its registers. A small matrix is a
 * panel with a team of one.
 *
 * The search for each pivot waits for the one before, so that chain is kept short. It works on a copy of only STRIP
 * columns, with a row to each work-item, and takes one round of messages for each column. After a strip, its pivot rows
 * go to all groups in one more round, and the tile gets the strip's updates together. These are the same operations in
 * the same order, so the strip's own columns come out as in the copy.
 *
 * Rows never move. Each keeps its position, which the exchanges change, and the columns of L are divided by their
 * pivots at the end. A lone group stores the rows at their positions. A team leaves that to LASWP, since the first
 * group would have to scatter half of its tile. */
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=3 -DPIVOT_TYPE=7 -DTILE_ROWS=256 -DTILE_COLUMNS=128 -DSLOTS=16 -DSTRIP=8 -DGROUP_SIZE=256 -DBY_ROWS=0 -DHAS_TEAM=1 -DNVIDIA_SM=80
// lint-options: -DTYPE=6 -DOUTPUT_TYPE=6 -DPIVOT_TYPE=8 -DTILE_ROWS=64 -DTILE_COLUMNS=32 -DSLOTS=4 -DSTRIP=4 -DGROUP_SIZE=256 -DBY_ROWS=1 -DHAS_TEAM=0 -DNVIDIA_SM=0
#include "kernels/lapack/pivot_search.h"
#include "kernels/lapack/pivoting.h"

#define STRIP_SLOTS ((STRIP + COLUMN_ITEMS - 1) / COLUMN_ITEMS)
/* Makes a call in which the strip from column `left` starts in the slot i * STRIP_SLOTS. */
#define IN_STRIP(left, call)                                                                                           \
  FOR_CONSTANTS(i, (left) / COLUMN_ITEMS / STRIP_SLOTS, (left) / COLUMN_ITEMS / STRIP_SLOTS + 1, SLOTS / STRIP_SLOTS,  \
                call)

/* The first SEARCHERS work-items hold the copy of the strip. */
#define SEARCHERS (TILE_ROWS < GROUP_SIZE ? TILE_ROWS : GROUP_SIZE)
#define SEARCHED_ROWS (TILE_ROWS / SEARCHERS)
/* The work-item that keeps a record of the pivots. If it can, it spares the searchers that. */
#define RECORDER (NVIDIA_SM && SEARCHERS < GROUP_SIZE ? SEARCHERS : 0)

typedef struct {
  union {
    transfer transfer;
    struct {
      number strip[STRIP][TILE_ROWS] ALIGNED_FOR_VECTORS; /* its elements, and after the search its multipliers */
      int positions[TILE_ROWS] ALIGNED_FOR_VECTORS;
    };
  };
  number pivot_rows[STRIP][TILE_COLUMNS] ALIGNED_FOR_VECTORS;
  candidate pivots_of_strip[STRIP];
  pivot_inverse inverses[TILE_COLUMNS];
  int pivots[TILE_COLUMNS];
  int holders[STRIP];  /* the ranks of the groups that have those rows */
  contest contests[2]; /* a lone group has only one barrier in a step, so it takes these by turns */
  candidate of_team[HAS_TEAM ? LARGEST_TEAM : 1];
} workspace;

/* A work-item's rows of the strip. Each step rotates them, so that the current column is first and the multipliers so
 * far are last. A row that the matrix lacks has the position -1. */
typedef struct {
  number rows[SEARCHED_ROWS][STRIP];
  int positions[SEARCHED_ROWS];
  int failure;
} searched;

INLINE bool shares_panel(team t) { return HAS_TEAM && (!NVIDIA_SM || t.size > 1); }

/* Copies the strip to local memory. The stores are volatile to keep them scalar: vectors would need a column in
 * adjacent registers, and share_pivot_rows() gains more from having a row there. */
INLINE void share_strip(const tile a, int left, int slot, local workspace *w) {
  FOR_SLOTS_FROM(c, slot) {
    uint k = column_of(c) - left;
    if (c < slot + STRIP_SLOTS && k < STRIP)
      FOR_OWN_ROWS(r) { ((volatile local number *)w->strip[k])[place_of_own_row(r)] = a[r][c]; }
  }
}

INLINE void enter_heat(const searched *x, int j, local contest *c) {
  number row[STRIP];
  int best = -1;
  FOR_COUNT(i, SEARCHED_ROWS) {
    int position = x->positions[i] >= j ? x->positions[i] : -1;
    bool wins = i == 0 || is_better(merit_of(x->rows[i][0], position), merit_of(row[0], best));
    FOR_COUNT(q, STRIP) { row[q] = wins ? x->rows[i][q] : row[q]; }
    best = wins ? position : best;
  }
  run_heat(row, best, c);
}

INLINE void eliminate(searched *x, int j, int k, local const candidate *winner, int holder, local workspace *w) {
  number above[STRIP];
  FOR_COUNT(q, STRIP) { above[q] = winner->row[q]; }
  int from = winner->position;
  pivot_inverse inverse = invert_pivot(above[0]);
  FOR_SHARE(place, TILE_ROWS) {
    int before = x->positions[turn];
    x->positions[turn] = before == from ? j : before == j ? from : before;
    number *row = x->rows[turn];
    number multiplier = x->positions[turn] > j ? scale(inverse.factor, inverse.scaling * row[0]) : 0;
    FOR_COUNT(q, STRIP - 1) {
      row[q] = q + 1 + k < STRIP ? multiply_add(-multiplier, above[q + 1], row[q + 1]) : row[q + 1];
    }
    w->strip[k][place] = row[STRIP - 1] = multiplier;
  }
  if (own_id() == RECORDER) {
    store_candidate(&w->pivots_of_strip[k], above, from);
    w->holders[k] = holder;
    w->inverses[j] = inverse;
    w->pivots[j] = from;
    x->failure = !x->failure && is_zero(above[0]) ? j + 1 : x->failure;
  }
}

/* Step j, which is the k-th of its strip. */
INLINE void take_step(searched *x, int j, int k, team t, uint tag, local workspace *w) {
  enum { HEATS = (SEARCHERS + HEAT_SIZE - 1) / HEAT_SIZE };
  local contest *c = &w->contests[k % 2];
  local const candidate *finalists = c->winners;
  int count = HEATS;
  if (own_id() < HEATS * HEAT_SIZE)
    enter_heat(x, j, c);
  sync_local();
  if (shares_panel(t)) {
    if ((own_id() & -WARP) < CANDIDATE_WORDS)
      post_candidate(t, tag, finalists + best_of(finalists, HEATS));
    finish_posting();
    gather_candidates(t, tag, w->of_team);
    sync_local();
    finalists = w->of_team;
    count = t.size;
  }
  if (own_id() < SEARCHERS || (own_id() & -WARP) == RECORDER) {
    int best = best_of(finalists, count);
    eliminate(x, j, k, finalists + best, best, w);
  }
}

/* Factors the first `count` columns of the strip from column `left`, and leaves their multipliers in its place. */
INLINE void factor_strip(searched *x, int left, int count, team t, uint tag, local workspace *w) {
  FOR_SHARE(place, TILE_ROWS) {
    FOR_COUNT(k, STRIP) { x->rows[turn][k] = w->strip[k][place]; }
  }
  NO_UNROLL
  for (int k = 0; k < count; k++)
    take_step(x, left + k, k, t, tag + k, w);
  FOR_SHARE(place, TILE_ROWS) { w->positions[place] = x->positions[turn]; }
}

INLINE void share_pivot_rows(const tile a, int left, local workspace *w) {
  uint turns[OWN_ROWS]; /* in which each row became a pivot row of this strip, if it did */
  FOR_OWN_ROWS(r) { turns[r] = w->positions[place_of_own_row(r)] - left; }
  FOR_OWN_ROWS(r) {
    if (turns[r] < STRIP)
      FOR_SLOTS_FROM(c, 0) { w->pivot_rows[turns[r]][place_of_slot(c)] = a[r][c]; }
  }
}

/* The k-th pivot row goes in the k-th spare mailbox. The rounds of the next strip come before that is used again. */
INLINE void post_pivot_rows(int place, int count, team t, uint tag, local const workspace *w) {
  FOR_COUNT(k, STRIP) {
    number own = w->pivot_rows[k][place];
    if ((k < count) & (w->holders[k] == t.rank))
      post_number(number_in(t, t.size, 0, place) + k * MAILBOX_STRIDE, tag, own);
  }
}

/* Turns one column of the pivot rows into U, with zeros from the diagonal down. */
INLINE void solve_pivot_rows(int place, int left, int count, team t, uint tag, local workspace *w) {
  number u[STRIP];
  if (shares_panel(t)) {
    letter heard[STRIP];
    await_letters(heard, count, STRIP, number_in(t, t.size, 0, place), 1, NUMBER_WORDS, tag);
    FOR_COUNT(k, STRIP) { u[k] = number_of(heard + k); }
  } else {
    FOR_COUNT(k, STRIP) { u[k] = w->pivot_rows[k][place]; }
  }
  FOR_COUNT(k, STRIP) {
    FOR_COUNT(q, STRIP) {
      if (q < k)
        u[k] = multiply_add(-w->pivots_of_strip[k].row[STRIP - k + q], u[q], u[k]);
    }
    u[k] = column_at_place(place) > left + k ? u[k] : 0;
  }
  FOR_COUNT(k, STRIP) { w->pivot_rows[k][place] = u[k]; }
}

INLINE void update_tile(tile a, int left, int count, int slot, local const workspace *w) {
  NO_UNROLL
  for (int k = 0; k < count; k++) {
    number above[SLOTS];
    FOR_SLOTS_FROM(c, slot) { above[c] = w->pivot_rows[k][place_of_slot(c)]; }
    FOR_OWN_ROWS(r) {
      number multiplier = w->strip[k][place_of_own_row(r)];
      FOR_SLOTS_FROM(c, slot) {
        if (c >= slot + STRIP_SLOTS || column_of(c) > left + k)
          a[r][c] = multiply_add(-multiplier, above[c], a[r][c]);
      }
    }
  }
}

INLINE void divide_by_pivots(tile a, local const workspace *w) {
  FOR_SLOTS_FROM(c, 0) {
    pivot_inverse inverse = w->inverses[column_of(c)];
    FOR_OWN_ROWS(r) {
      if (w->transfer.rows[row_of(r)] > column_of(c))
        a[r][c] = scale(inverse.factor, inverse.scaling * a[r][c]);
    }
  }
}

kernel GROUP_OF(GROUP_SIZE) void KERNEL(LU_PARAMETERS MAIL_PARAMETERS) {
  local workspace w;
  team t = JOIN_TEAM();
  int rows = layout.rows, columns = layout.columns, steps = min(rows, columns), top = t.rank * TILE_ROWS;
  block panel = block_of(a_buffer, layout, t.member);

  tile a;
  searched x = {0};
  map_rows(&w.transfer, top, rows);
  load_tile(a, panel, columns, &w.transfer);
  FOR_COUNT(i, SEARCHED_ROWS) {
    int place = own_id() + i * GROUP_SIZE;
    x.positions[i] = place < TILE_ROWS && top + row_at_place(place) < rows ? top + row_at_place(place) : -1;
  }

  NO_UNROLL
  for (int left = 0; left < steps; left += STRIP) {
    int count = min(steps - left, STRIP);
    uint tag = (uint)first + left + 1;
    IN_STRIP(left, share_strip(a, left, i * STRIP_SLOTS, &w));
    sync_local();
    factor_strip(&x, left, count, t, tag, &w);
    sync_local();
    share_pivot_rows(a, left, &w);
    sync_local();
    bool has_column = own_id() < TILE_COLUMNS && column_at_place(own_id()) >= left;
    if (shares_panel(t)) {
      if (has_column)
        post_pivot_rows(own_id(), count, t, tag, &w);
      finish_posting();
    }
    if (has_column)
      solve_pivot_rows(own_id(), left, count, t, tag, &w);
    sync_local();
    IN_STRIP(left, update_tile(a, left, count, i * STRIP_SLOTS, &w));
    sync_local();
  }

  FOR_SHARE(place, TILE_ROWS) { w.transfer.rows[row_at_place(place)] = x.positions[turn]; }
  sync_local();
  divide_by_pivots(a, &w);
  if (HAS_TEAM) {
    sync_local();
    map_rows(&w.transfer, top, rows);
    sync_local();
  }
  store_tile(a, panel, columns, &w.transfer);
  if (own_id() < steps && t.rank == 0)
    pivots[vector_start(pivot_layout, t.member) + own_id() * pivot_layout.stride] = first + w.pivots[own_id()];
  if (own_id() == RECORDER && t.rank == 0)
    report(info + vector_start(info_layout, t.member), first, x.failure);
}
