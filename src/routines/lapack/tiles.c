#include "tiles.h"
#include "kernels/lapack/mail_layout.h"

/* A column is spread over at least a warp. A panel narrower than the least would cost more in launches than it saves.
 */
enum { LEAST_ROW_ITEMS = 32, LEAST_COLUMNS = 8, MOST_COLUMNS = 128, LEAST_SLOTS = 8, MOST_SLOTS = 16 };

bool trusts_residency;

typedef struct {
  int group_size, own_numbers, compute_units;
} tile_limits;

/* A tile may take half of a large register budget, and a quarter of a small one. QR hides its latencies better with
 * twice the work-items, each with half as much. */
static tile_limits limits_of(const routine *r, factorisation kind, int compute_units) {
  enum { LARGE_BUDGET = 256, USUAL_GROUP_SIZE = 256, TILE_BYTES_PER_LOCAL_BYTE = 3 };
  const device *d = r->device;
  int budget = d->arch.register_budget, own_bytes = budget >= LARGE_BUDGET && kind != QR ? 2 * budget : budget;
  int64_t items = budget >= LARGE_BUDGET && kind == QR ? 2 * USUAL_GROUP_SIZE : USUAL_GROUP_SIZE;
  items = min64(items, TILE_BYTES_PER_LOCAL_BYTE * d->local_bytes / max64(own_bytes, LARGE_BUDGET));
  return (tile_limits){group_size_up_to(d, (int)items), own_bytes / type_size(r->type), compute_units};
}

bool is_large_batch(const routine *r) { return r->batches > r->device->compute_units; }

static int power_of_two_within(int64_t size, int least, int most) {
  return 1 << log2_ceiling(clamp64(size, least, most));
}

/* Only NVIDIA's driver is known to give each group of a small launch a compute unit of its own. */
static bool can_be_resident(const routine *r, tile_limits limits, int64_t team) {
  int64_t mail_bytes = r->batches * 8 * MAIL_WORDS(team, MOST_COLUMNS, type_size(r->type));
  return routine_can(r, FEATURE_WAITING) && (r->device->nvidia_sm >= 70 || trusts_residency) && team <= LARGEST_TEAM &&
         team * r->batches <= limits.compute_units && mail_bytes <= routine_scratch_room(r) / 2;
}

/* Gives a tile of this width the rows that hold a panel of A. */
static bool fit_panel(const routine *r, tile_limits limits, const kiln_matrix *a, tile_shape *t) {
  int own_rows = limits.own_numbers / t->slots, column_items = t->columns / t->slots;
  int most_rows = limits.group_size / column_items * own_rows;
  if (most_rows < t->columns)
    return false;
  t->rows = power_of_two_within(max64(a->rows, t->columns), LEAST_ROW_ITEMS, most_rows);
  t->group_size = column_items * (int)max64(t->rows / own_rows, LEAST_ROW_ITEMS);
  t->has_team = t->rows < a->rows;
  enum { MOST_GROUPS = 32 };
  /* Half the rows shorten a step by more than twice the groups lengthen its messages, up to a point. */
  int64_t doubled = divide_up(a->rows, t->rows / 2);
  if (t->has_team && own_rows > 1 && t->rows > t->columns && doubled <= MOST_GROUPS &&
      can_be_resident(r, limits, doubled))
    t->rows /= 2;
  return !t->has_team || can_be_resident(r, limits, divide_up(a->rows, t->rows));
}

/* Gives a tile of this width the rows of a diagonal block. What lies above the diagonal takes no registers, so there is
 * always room for some of a team's rows below it. */
static bool fit_diagonal(const routine *r, tile_limits limits, const kiln_matrix *a, tile_shape *t) {
  const device *d = r->device;
  int own_rows = (int)divide_up(t->columns, LEAST_ROW_ITEMS), rows_below = 0;
  t->has_team = a->rows > t->columns && d->fence != FENCE_NONE && routine_scratch_room(r) > 0 && !is_large_batch(r);
  /* Fewer rows end sooner, as long as each group has a compute unit to itself. */
  if (t->has_team)
    rows_below = a->rows * r->batches > LEAST_ROW_ITEMS * d->compute_units &&
                         (own_rows + 2) * t->slots <= limits.own_numbers * 3 / 2
                     ? 2
                     : 1;
  /* Work-items beyond twice the rows would mostly wait. A large batch does best with even fewer. */
  int most_slots = is_large_batch(r) ? 2 * MOST_SLOTS : MOST_SLOTS;
  while (!t->has_team && t->columns > 4 * t->slots && t->slots < most_slots &&
         2 * own_rows * t->slots <= limits.own_numbers)
    t->slots *= 2;
  /* In a large batch a lone group takes the rows below that it has room for, which spares TRSM a pass over them. */
  if (is_large_batch(r))
    rows_below = (int)max64(min64(divide_up(a->rows, LEAST_ROW_ITEMS), limits.own_numbers / t->slots) - own_rows, 0);
  t->rows = (own_rows + rows_below) * LEAST_ROW_ITEMS;
  t->group_size = t->columns / t->slots * LEAST_ROW_ITEMS;
  return own_rows * t->slots <= limits.own_numbers;
}

tile_shape shortened_tile(tile_shape t, factorisation kind, int64_t rows) {
  if (t.has_whole_rows) {
    t.rows = power_of_two_within(rows, LEAST_COLUMNS, t.rows);
    t.group_size = (int)max64(t.rows, LEAST_ROW_ITEMS);
  } else if (kind == CHOLESKY) {
    t.rows = (int)round_up(max64(rows, t.columns), LEAST_ROW_ITEMS);
  }
  return t;
}

/* Without a warp's exchanges, every row would compare itself with all the others, so there must be few. */
static tile_shape tile_of_whole_rows(const routine *r, tile_limits limits, const kiln_matrix *a) {
  enum { NARROWEST_IN_BATCH = 32 };
  int rows = power_of_two_within(a->rows, LEAST_COLUMNS, r->device->nvidia_sm ? limits.group_size : LEAST_ROW_ITEMS);
  int columns = power_of_two_within(a->columns, LEAST_COLUMNS, MOST_COLUMNS);
  /* A large batch repays the launches between narrower panels, of which a compute unit holds more. */
  if (is_large_batch(r) && limits.own_numbers >= NARROWEST_IN_BATCH)
    columns = (int)min64(columns, max64(limits.own_numbers / 2, NARROWEST_IN_BATCH));
  if (rows < a->rows || columns < LEAST_COLUMNS || columns > limits.own_numbers)
    return (tile_shape){0};
  return (tile_shape){rows, columns, columns, (int)max64(rows, LEAST_ROW_ITEMS), .has_whole_rows = true};
}

tile_shape choose_tile(const routine *r, factorisation kind, const kiln_matrix *a, int compute_units) {
  tile_limits limits = limits_of(r, kind, compute_units);
  if (!routine_can(r, FEATURE_REGISTER_PANELS) || limits.group_size < LEAST_ROW_ITEMS)
    return (tile_shape){0};
  tile_shape whole_rows = tile_of_whole_rows(r, limits, a);
  if (kind == LU && whole_rows.columns > 0)
    return whole_rows;
  /* A large batch repays the launches between narrower panels, of which a compute unit holds more. */
  int widest = kind == CHOLESKY && is_large_batch(r) ? MOST_COLUMNS / 2 : MOST_COLUMNS;
  for (int columns = power_of_two_within(a->columns, LEAST_COLUMNS, widest); columns >= LEAST_COLUMNS; columns /= 2) {
    tile_shape t = {.columns = columns,
                    .by_rows = lies_by_rows(a),
                    .slots = (int)max64(columns * LEAST_ROW_ITEMS / limits.group_size, LEAST_SLOTS)};
    if (t.slots <= (kind == QR ? LEAST_SLOTS : MOST_SLOTS) &&
        (kind == CHOLESKY ? fit_diagonal(r, limits, a, &t) : fit_panel(r, limits, a, &t)))
      return t;
  }
  return (tile_shape){0};
}

/* The columns that Cholesky takes together. They pass through local memory, and each work-item holds their triangle and
 * a row in up to half of its registers. A batch does better with a narrow strip, and more groups on a compute unit. */
static int strip_columns(const routine *r, tile_shape t) {
  int columns = is_large_batch(r) ? 4 : 8, bytes = type_size(r->type);
  while (columns > 1 && (columns * (columns + 3) / 2 * bytes > 2 * r->device->arch.register_budget ||
                         columns * t.rows * bytes > r->device->local_bytes / 3))
    columns /= 2;
  return columns;
}

/* The instruction came with sm_90. It takes a strip of 4 columns, and warps that are 4 work-items wide. */
static bool updates_on_tensor_cores(const routine *r, tile_shape t) {
  return r->type == KILN_F64 && r->device->has_fast_f64_mma && r->device->nvidia_sm >= 90 &&
         routine_can(r, FEATURE_MMA) && t.columns / t.slots >= 4;
}

void define_tile(program *p, const routine *r, factorisation kind, tile_shape t) {
  define(p, "TILE_ROWS", t.rows);
  define(p, "TILE_COLUMNS", t.columns);
  define(p, "GROUP_SIZE", t.group_size);
  if (t.has_whole_rows)
    return;
  define(p, "SLOTS", t.slots);
  define(p, "BY_ROWS", t.by_rows);
  define(p, "HAS_TEAM", t.has_team);
  if (kind == CHOLESKY) {
    bool uses_mma = updates_on_tensor_cores(r, t);
    define(p, "USES_MMA", uses_mma);
    define(p, "STRIP", uses_mma ? 4 : strip_columns(r, t));
  }
}
