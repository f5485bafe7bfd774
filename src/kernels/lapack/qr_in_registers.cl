/* QR of a panel whose rows are shared among a team of groups, each with a tile in its registers. A small matrix is a
 * panel with a team of one.
 *
 * Step j needs one sum over the team. It takes the products of column j with itself and with every later column, below
 * row j. From those and row j follow the reflector and all that it subtracts. The Householder vectors are scaled at
 * the end. Every group adds the same partial sums in the same order, so all get the same bits. */
// lint-options: -DTYPE=3 -DOUTPUT_TYPE=3 -DTILE_ROWS=256 -DTILE_COLUMNS=128 -DSLOTS=8 -DGROUP_SIZE=512 -DBY_ROWS=0 -DHAS_TEAM=1 -DNVIDIA_SM=80
// lint-options: -DTYPE=6 -DOUTPUT_TYPE=6 -DTILE_ROWS=64 -DTILE_COLUMNS=32 -DSLOTS=4 -DGROUP_SIZE=256 -DBY_ROWS=1 -DHAS_TEAM=0 -DNVIDIA_SM=0
#include "kernels/common/warp.h"
#include "kernels/lapack/householder.h"
#include "kernels/lapack/mail.h"

#define WARPS_PER_COLUMN (ROW_ITEMS / WARP_SIZE)
/* The work-items that share the reading of a column's sums from the team. */
#define READERS (GROUP_SIZE / TILE_COLUMNS)

/* How a column's elements become its Householder vector. */
typedef struct {
  reflector reflector;
  real scaling;
} vector_scale;

/* A tile's rows are kept in the order of place_of_column(). */
typedef struct {
  union {
    transfer transfer;
    number column[TILE_ROWS] ALIGNED_FOR_VECTORS; /* zero down to the diagonal */
  };
  number warp_sums[WARPS_PER_COLUMN][TILE_COLUMNS];
  number team_sums[HAS_TEAM ? READERS : 1][HAS_TEAM ? TILE_COLUMNS : 1];
  number top_row[TILE_COLUMNS] ALIGNED_FOR_VECTORS;
  number weights[TILE_COLUMNS] ALIGNED_FOR_VECTORS; /* each column loses this times the Householder vector */
  vector_scale scales[TILE_COLUMNS];
  real next_scaling;
} workspace;

/* Sums each of a work-item's values over its warp. Each exchange halves the values that a work-item is left with. */
INLINE void sum_over_warp(number *sums, int slot, local number *shared) {
  int lane = lane_id(), count = SLOTS - slot > 4 ? 8 : SLOTS - slot > 2 ? 4 : SLOTS - slot, first = SLOTS - count;
  sums += first;
  UNROLL
  for (int mask = WARP_SIZE / 2; mask > 0; mask /= 2) {
    bool keeps_upper = lane & mask;
    UNROLL
    for (int c = 0; c < SLOTS / 2; c++)
      if (c < count / 2) {
        number lower = sums[c], upper = sums[c + count / 2];
        sums[c] = (keeps_upper ? upper : lower) + from_lane_xor(keeps_upper ? lower : upper, mask);
      }
    if (count == 1)
      sums[0] += from_lane_xor(sums[0], mask);
    first += keeps_upper ? count / 2 : 0;
    count = max(count / 2, 1);
  }
  UNROLL
  for (int c = 0; c < SLOTS; c++)
    if (c < count)
      shared[place_of_slot(first + c)] = sums[c];
}

/* x is the scaled column j, which is in this slot. It stands on both sides of that column's product with itself. */
INLINE void sum_products(const tile a, const number *x, int j, int slot, local workspace *w) {
  number sums[SLOTS] = {0};
  FOR_OWN_ROWS(r) {
    FOR_SLOTS_FROM(c, slot) {
      sums[c] = multiply_add(conjugate_if(true, x[r]), c == slot && column_of(c) == j ? x[r] : a[r][c], sums[c]);
    }
  }
  sum_over_warp(sums, slot, w->warp_sums[(uint)row_item() / WARP_SIZE]);
}

INLINE number sum_of_rows(local const number (*rows)[TILE_COLUMNS], int count, int place) {
  number sum = rows[0][place];
  for (int i = 1; i < count; i++)
    sum += rows[i][place];
  return sum;
}

#if HAS_TEAM
/* Adds the sums of every READERS-th group. Row j comes as if from one more group. */
INLINE void read_sums(team t, uint tag, int reader, int column, local workspace *w) {
  enum { AT_ONCE = 32 / NUMBER_WORDS / READERS + 1 };
  number sum = 0;
  for (int rank = reader; rank <= t.size; rank += AT_ONCE * READERS) {
    letter heard[AT_ONCE];
    letters expected = {number_in(t, rank, tag, column), READERS * MAILBOX_STRIDE, (uint)(t.size - rank) / READERS + 1,
                        tag};
    request_letters(heard, AT_ONCE, expected);
    collect_letters(heard, AT_ONCE, expected);
    FOR_COUNT(i, AT_ONCE) {
      bool is_row = rank + i * READERS == t.size;
      if (is_row)
        w->top_row[place_of_column(column)] = number_of(heard + i);
      sum += is_row ? 0 : number_of(heard + i);
    }
  }
  w->team_sums[reader][place_of_column(column)] = sum;
}

/* Every group posts its sums, and the first posts row j in the mailbox after the last group's. */
INLINE void exchange_sums(team t, uint tag, int j, local workspace *w) {
  int column = (uint)own_id() % TILE_COLUMNS, reader = (uint)own_id() / TILE_COLUMNS, place = place_of_column(column);
  if (column >= j && reader == 0)
    post_number(number_in(t, t.rank, tag, column), tag, sum_of_rows(w->warp_sums, WARPS_PER_COLUMN, place));
  if (column >= j && reader == READERS - 1 && t.rank == 0)
    post_number(number_in(t, t.size, tag, column), tag, w->top_row[place]);
  finish_posting();
  if (column >= j)
    read_sums(t, tag, reader, column, w);
  sync_local();
}
#endif

INLINE number total_at(int place, bool is_shared, local const workspace *w) {
#if HAS_TEAM
  if (is_shared)
    return sum_of_rows(w->team_sums, READERS, place);
#endif
  return sum_of_rows(w->warp_sums, WARPS_PER_COLUMN, place);
}

/* A work-item for each column works out the reflector, and what it takes from that column. */
INLINE void weigh_columns(int j, real scaling, bool is_shared, local workspace *w) {
  int column = own_id(), place = place_of_column(column);
  if (column < j || column >= TILE_COLUMNS)
    return;
  number alpha = w->top_row[place_of_column(j)];
  real below = real_part(total_at(place_of_column(j), is_shared, w));
  reflector h = make_reflector(alpha, below, scaling);
  w->weights[place] = weight_of_column(h, w->top_row[place], total_at(place, is_shared, w));
  if (column == j) {
    w->scales[j] = (vector_scale){h, scaling};
    w->next_scaling = better_scaling(scaling, below + squared(scaling * alpha));
  }
}

INLINE void reflect_tile(tile a, const number *x, int j, int slot, int top, local const workspace *w) {
  number weights[SLOTS], factor = w->scales[j].reflector.factor;
  FOR_SLOTS_FROM(c, slot) { weights[c] = w->weights[place_of_slot(c)]; }
  FOR_OWN_ROWS(r) {
    bool is_one = r == slot * COLUMN_ITEMS / ROW_ITEMS && top + row_of(r) == j;
    number v = is_one ? make_number(1, 0) : scale(factor, x[r]);
    FOR_SLOTS_FROM(c, slot) {
      if (c > slot || column_of(c) > j)
        a[r][c] = multiply_add(-v, weights[c], a[r][c]);
    }
  }
}

INLINE void finish_vectors(tile a, int top, int steps, local const workspace *w) {
  FOR_SLOTS_FROM(c, 0) {
    if (column_of(c) < steps) {
      vector_scale s = w->scales[column_of(c)];
      FOR_OWN_ROWS(r) {
        int depth = top + row_of(r) - column_of(c);
        a[r][c] = depth < 0 ? a[r][c] : depth == 0 ? s.reflector.beta : scale(s.reflector.factor, s.scaling * a[r][c]);
      }
    }
  }
}

/* Row j lies on the diagonal in this slot, so it is known which of a work-item's rows it can be. */
INLINE void share_top_row(const tile a, int j, int slot, local workspace *w) {
  FOR_OWN_ROWS(r) {
    if (r == slot * COLUMN_ITEMS / ROW_ITEMS && row_of(r) == j)
      FOR_SLOTS_FROM(c, slot) { w->top_row[place_of_slot(c)] = a[r][c]; }
  }
}

/* What one step hands to the next. */
typedef struct {
  uint tag; /* of the last round */
  real scaling;
} progress;

INLINE void factor_slot(tile a, int slot, int steps, team t, progress *p, local workspace *w) {
  int top = t.rank * TILE_ROWS;
  bool is_shared = HAS_TEAM && (WARP_SIZE == 1 || t.size > 1);
  /* A pass that ends with a better scaling changes nothing, and the next pass takes the same column. */
  NO_UNROLL
  for (int j = slot * COLUMN_ITEMS, tries = 1; j < min((slot + 1) * COLUMN_ITEMS, steps);) {
    if (column_of(slot) == j)
      FOR_OWN_ROWS(r) { w->column[place_of_own_row(r)] = top + row_of(r) > j ? p->scaling * a[r][slot] : 0; }
    if (t.rank == 0)
      share_top_row(a, j, slot, w);
    sync_local();
    number x[OWN_ROWS];
    FOR_OWN_ROWS(r) { x[r] = w->column[place_of_own_row(r)]; }
    sum_products(a, x, j, slot, w);
    sync_local();
#if HAS_TEAM
    if (is_shared)
      exchange_sums(t, ++p->tag, j, w);
#endif
    weigh_columns(j, p->scaling, is_shared, w);
    sync_local();
    bool is_settled = w->next_scaling == p->scaling || tries == MOST_TRIES;
    if (is_settled)
      reflect_tile(a, x, j, slot, top, w);
    p->scaling = w->next_scaling;
    tries = is_settled ? 1 : tries + 1;
    j += is_settled;
  }
}

kernel GROUP_OF(GROUP_SIZE) void KERNEL(QR_PARAMETERS MAIL_PARAMETERS) {
  local workspace w;
  team t = JOIN_TEAM();
  int rows = layout.rows, columns = layout.columns, steps = min(rows, columns), top = t.rank * TILE_ROWS;
  block panel = block_of(a_buffer, layout, t.member);

  tile a;
  map_rows(&w.transfer, top, rows);
  load_tile(a, panel, columns, &w.transfer);

  progress p = {(uint)first * MOST_TRIES, 1};
  IN_EACH_SLOT(factor_slot(a, slot, steps, t, &p, &w));

  map_rows(&w.transfer, top, rows);
  sync_local();
  finish_vectors(a, top, steps, &w);
  store_tile(a, panel, columns, &w.transfer);
  if (own_id() < steps && t.rank == 0)
    *vector_element(tau, tau_layout, t.member, own_id()) = w.scales[own_id()].reflector.tau;
}
