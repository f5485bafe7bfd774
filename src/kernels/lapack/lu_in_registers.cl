/* LU of a panel whose rows are shared among a team of groups, each with a tile in its registers. A small matrix is a
 * panel with a team of one.
 *
 * The search for each pivot waits for the one before, so that chain is kept short. It works on a copy of two columns,
 * with a row to each work-item. The tile lags one elimination behind, which it makes up while the team's messages are
 * on their way. Whatever is taken from the tile meanwhile, the next column or a candidate's row, gets that elimination
 * separately, with the same roundings.
 *
 * Rows never move. Each keeps its position, which the exchanges change, and the columns of L are divided by their
 * pivots at the end. A lone group stores the rows at their positions. A team leaves that to LASWP, since the first
 * group would have to scatter half of its tile. */
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=3 -DPIVOT_TYPE=7 -DTILE_ROWS=256 -DTILE_COLUMNS=128 -DSLOTS=16 -DGROUP_SIZE=256 -DBY_ROWS=0 -DHAS_TEAM=1 -DNVIDIA_SM=80
// lint-options: -DTYPE=6 -DOUTPUT_TYPE=6 -DPIVOT_TYPE=8 -DTILE_ROWS=64 -DTILE_COLUMNS=32 -DSLOTS=4 -DGROUP_SIZE=256 -DBY_ROWS=1 -DHAS_TEAM=0 -DNVIDIA_SM=0
#include "kernels/lapack/pivot_search.h"

#define SEARCHED_ROWS (TILE_ROWS / SEARCHERS)

/* The work-item that keeps a record of the pivots. It has no part in the messages. */
#define RECORDER (GROUP_SIZE / 2)

typedef struct {
  union {
    transfer transfer;
    struct {
      number next_column[TILE_ROWS] ALIGNED_FOR_VECTORS;
      number multipliers[TILE_ROWS] ALIGNED_FOR_VECTORS; /* of the last pivot, with 0 in all pivots' rows */
    };
  };
  number own_row[TILE_COLUMNS] ALIGNED_FOR_VECTORS; /* of the group's candidate, as the tile has it */
  finalist finalists[2];                            /* by turns, since one is read while the next is written */
  pivot_inverse inverses[TILE_COLUMNS];
  int pivots[TILE_COLUMNS], failure;
  contest contest;
} workspace;

/* A work-item's rows of the searched column and the next. A row that the matrix lacks has the position -1. */
typedef struct {
  number values[SEARCHED_ROWS], next[SEARCHED_ROWS];
  int positions[SEARCHED_ROWS];
} searched;

INLINE bool shares_panel(team t) { return HAS_TEAM && (!NVIDIA_SM || t.size > 1); }

/* The stores are volatile to keep them scalar: vectors would need a column in adjacent registers, and share_row() gains
 * more from having a row there. */
INLINE void share_slot(const tile a, int slot, local number *column) {
  FOR_OWN_ROWS(r) { ((volatile local number *)column)[place_of_own_row(r)] = a[r][slot]; }
}

INLINE void share_column(const tile a, int j, local number *column) {
  if (column_item() == (uint)j % COLUMN_ITEMS)
    WITH_CONSTANT(slot, j / COLUMN_ITEMS, SLOTS, share_slot(a, slot, column));
}

INLINE void share_own_row(const tile a, int r, int place, local number *row) {
  if (place_of_own_row(r) == place)
    FOR_SLOTS_FROM(c, 0) { row[place_of_slot(c)] = a[r][c]; }
}

/* Even a store that no work-item makes takes its time, so a branch passes over the other rows. */
INLINE void share_row(const tile a, int place, local number *row) {
  WITH_CONSTANT(r, row_at_place(place) / ROW_ITEMS, OWN_ROWS, share_own_row(a, r, place, row));
}

INLINE candidate best_of_own(const searched *x, int j) {
  candidate best;
  FOR_COUNT(i, SEARCHED_ROWS) {
    candidate c = {x->values[i], x->positions[i] >= j ? x->positions[i] : -1, (own_id() + i * GROUP_SIZE) % TILE_ROWS};
    best = i == 0 ? c : better_of(best, c);
  }
  return best;
}

/* Eliminates with the pivot of column j, but only in the next column, which becomes the searched one. */
INLINE void advance(searched *x, int j, local const finalist *pivot, local workspace *w) {
  number above = pivot->next;
  pivot_inverse inverse = pivot->inverse;
  int from = pivot->position;
  FOR_SHARE(place, TILE_ROWS) {
    int before = x->positions[turn];
    x->positions[turn] = before == from ? j : before == j ? from : before;
    number multiplier = x->positions[turn] > j ? scale(inverse.factor, inverse.scaling * x->values[turn]) : 0;
    x->values[turn] = multiply_add(-multiplier, above, x->next[turn]);
    w->multipliers[place] = multiplier;
  }
}

INLINE void record_pivot(int j, local const finalist *pivot, local workspace *w) {
  w->inverses[j] = pivot->inverse;
  w->pivots[j] = pivot->position;
  if (RARELY(is_zero(pivot->value)) && !w->failure)
    w->failure = j + 1;
}

/* Gives the tile the elimination with the pivot of column j. A branch for several slots skips most finished columns. */
INLINE void update_tile(tile a, int j, local const finalist *pivot, local workspace *w) {
  enum { AT_ONCE = SLOTS < 4 ? SLOTS : 4 };
  number multipliers[OWN_ROWS], above[SLOTS];
  FOR_OWN_ROWS(r) { multipliers[r] = w->multipliers[place_of_own_row(r)]; }
  FOR_SLOTS_FROM(c, 0) { above[c] = pivot->row[place_of_slot(c)]; }
  FOR_COUNT(part, SLOTS / AT_ONCE) {
    if (part == SLOTS / AT_ONCE - 1 || j + 1 < (part + 1) * AT_ONCE * COLUMN_ITEMS)
      FOR_COUNT(i, AT_ONCE) {
        int c = part * AT_ONCE + i;
        FOR_OWN_ROWS(r) { a[r][c] = multiply_add(-multipliers[r], above[c], a[r][c]); }
      }
  }
  if (own_id() == RECORDER && j >= 0)
    record_pivot(j, pivot, w);
}

/* An element of the column after j, with the elimination that the tile lacks. */
INLINE number next_element(int place, int j, local const finalist *last, local const workspace *w) {
  number above = last->row[place_of_column((uint)(j + 1) % TILE_COLUMNS)];
  return multiply_add(-w->multipliers[place], above, w->next_column[place]);
}

/* Brings the row of the group's candidate for column j up to date, and hands it on. */
INLINE void offer_row(candidate own, int j, local const finalist *last, team t, uint tag, local workspace *w) {
  local finalist *f = &w->finalists[j & 1];
  FOR_SHARE(place, TILE_COLUMNS) {
    number element = multiply_add(-w->multipliers[own.place], last->row[place], w->own_row[place]);
    element = column_at_place(place) > j ? element : 0;
    if (shares_panel(t))
      post_number(number_in(t, t.rank, tag, place), tag, element);
    else
      f->row[place] = element;
  }
  if (!shares_panel(t) && own_id() == GROUP_SIZE - 1)
    nominate(f, own, invert_pivot(own.value));
}

/* Finds the pivot of column j, while the tile gets the elimination with the last one. */
INLINE void find_pivot(tile a, searched *x, awaited_row *row, int j, team t, uint tag, local workspace *w) {
  local finalist *pivot = &w->finalists[j & 1], *last = &w->finalists[~j & 1];
  run_heats(best_of_own(x, j), &w->contest);
  if (shares_panel(t) && reads_mail())
    end_gathering(row, last);
  sync_local();
  candidate winner = winner_of_heat((uint)own_id() % HEATS, &w->contest);
  winner.next = next_element(winner.place, j, last, w);
  int heat = best_heat(winner);
  if (shares_panel(t) && own_id() == GROUP_SIZE - WARP_SIZE + heat)
    post_candidate(candidate_in(t, t.rank, tag), tag, winner);
  candidate own = winner_of_heat(heat, &w->contest);
  own.next = next_element(own.place, j, last, w);
  share_row(a, own.place, w->own_row);
  FOR_SHARE(place, TILE_ROWS) { x->next[turn] = next_element(place, j, last, w); }
  sync_local();
  offer_row(own, j, last, t, tag, w);
  if (HAS_TEAM)
    finish_posting();
  bid early = no_bid_yet(t, lane_id(), tag);
  if (shares_panel(t) && reads_mail())
    look_for_bid(&early, t, lane_id(), tag);
  update_tile(a, j - 1, last, w);
  share_column(a, j + 2, w->next_column);
  if (shares_panel(t) && reads_mail())
    begin_gathering(row, early, t, tag, pivot);
  sync_local();
}

/* Starts the search in the first column. The last pivot is then a row of zeros, which changes nothing. */
INLINE void begin_search(const tile a, searched *x, int top, int rows, local workspace *w) {
  share_column(a, 0, w->next_column);
  FOR_SHARE(place, TILE_COLUMNS) { w->finalists[1].row[place] = 0; }
  if (own_id() == RECORDER)
    w->failure = 0;
  sync_local();
  FOR_COUNT(i, SEARCHED_ROWS) { x->positions[i] = -1; }
  FOR_SHARE(place, TILE_ROWS) {
    /* Unless it is volatile, PoCL 7 repeats this load after the next column has taken its place. */
    x->values[turn] = ((volatile local number *)w->next_column)[place];
    x->positions[turn] = top + row_at_place(place) < rows ? top + row_at_place(place) : -1;
    w->multipliers[place] = 0;
  }
  sync_local();
  share_column(a, 1, w->next_column);
}

INLINE void divide_by_pivots(tile a, int steps, local const workspace *w) {
  FOR_SLOTS_FROM(c, 0) {
    pivot_inverse inverse = w->inverses[min(column_of(c), steps - 1)];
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
  map_rows(&w.transfer, top, rows);
  load_tile(a, panel, columns, &w.transfer);

  searched x = {0};
  begin_search(a, &x, top, rows, &w);
  awaited_row row;
  gather_nothing(&row);
  NO_UNROLL
  for (int j = 0; j < steps; j++) {
    find_pivot(a, &x, &row, j, t, (uint)first + j + 1, &w);
    advance(&x, j, &w.finalists[j & 1], &w);
  }
  if (shares_panel(t) && reads_mail())
    end_gathering(&row, &w.finalists[(steps - 1) & 1]);
  sync_local();
  update_tile(a, steps - 1, &w.finalists[(steps - 1) & 1], &w);
  sync_local();

  FOR_SHARE(place, TILE_ROWS) { w.transfer.rows[row_at_place(place)] = x.positions[turn]; }
  sync_local();
  divide_by_pivots(a, steps, &w);
  if (HAS_TEAM) {
    sync_local();
    map_rows(&w.transfer, top, rows);
    sync_local();
  }
  store_tile(a, panel, columns, &w.transfer);
  if (own_id() < steps && t.rank == 0)
    pivots[vector_start(pivot_layout, t.member) + own_id() * pivot_layout.stride] = first + w.pivots[own_id()];
  if (own_id() == RECORDER && t.rank == 0)
    report(info + vector_start(info_layout, t.member), first, w.failure);
}
