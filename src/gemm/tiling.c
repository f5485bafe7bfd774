#include "tiling.h"
#include <stdlib.h>
#include <string.h>

/* Bytes per nanosecond and compute unit, and the nanoseconds that a load takes when the memory is busy. */
static const double MEMORY_RATE = 22, MEMORY_LATENCY = 600;

/* In nanoseconds for each element of a step: what it adds to the work and to the latency when a tiling that could load
 * chunks goes by elements, and when an operand is mirrored. */
static const double SINGLY_COST = 0.016, SINGLY_LATENCY = 0.052, MIRROR_COST = 0.038, MIRROR_LATENCY = 0.049;

/* What a tile's epilogue takes longer for each byte that it reads, and for each element if it cannot store runs. */
static const double READING_COST = 0.021, UNALIGNED_COST = 0.078;

/* Operands of up to this many bytes stay in the cache from call to call. */
static const double CACHED_BYTES = 40e6;

/* All that the choice depends on besides the family. It has no padding, so that two compare as bytes. */
typedef struct {
  int64_t rows, columns, depth, members, terms;
  int32_t type, output_type;
  bool is_triangle, may_slice, loads_singly, is_mirrored, reads_output, stores_singly, stays_on_stairs, unused;
  int32_t units, max_group_size;
  int64_t local_bytes;
  uint32_t features;
  int32_t forced_tiling; /* -1 for none */
} question;

/* The time of two things that overlap: that of the longer, and up to a fifth more the closer they are. */
static double overlapped(double a, double b) {
  double longer = a > b ? a : b, ratio = (a + b - longer) / longer;
  return longer * (1 + 0.2 * ratio * ratio * ratio);
}

double transfer_nanoseconds(int compute_units, double bytes) { return bytes / (MEMORY_RATE * compute_units); }

bool is_deep(const kiln_matrix *operand) {
  return operand->column_stride == 1 ||
         (operand->row_stride != 1 && abs64(operand->column_stride) <= abs64(operand->row_stride));
}

bool has_aligned_lines(const kiln_matrix *operand, int64_t elements) {
  bool deep = is_deep(operand);
  int64_t along = deep ? operand->column_stride : operand->row_stride,
          between = deep ? operand->row_stride : operand->column_stride;
  int64_t strides = operand->offset | between | operand->batch[0].stride | operand->batch[1].stride;
  return !(operand->flags & VIEW_MIRRORED) && along == 1 && strides >= 0 && (strides & (elements - 1)) == 0;
}

void define_operand_forms(program *kernel, const product *p) {
  kiln_matrix b = operand_b(p);
  define(kernel, "A_DEEP", is_deep(&p->a));
  define(kernel, "B_DEEP", is_deep(&b));
  if (p->a.flags & VIEW_MIRRORED)
    define(kernel, "A_MIRRORED", 1);
}

/* kernels/level3/tiles.h turns an index back into a tile. */
static tile_grid cover(int64_t rows, int64_t columns, bool is_triangle, int64_t sheets, const tiling *t) {
  int64_t down = divide_up(rows, t->rows), across = divide_up(columns, t->columns), tiles_per_cell = 1;
  if (is_triangle) {
    int64_t side = max64(t->rows, t->columns), squares = divide_up(rows, side);
    down = squares - squares / 2;
    across = squares / 2 * 2 + 1;
    tiles_per_cell = side / min64(t->rows, t->columns);
  }
  return (tile_grid){(int32_t)down, (int32_t)across, down * across * tiles_per_cell * sheets};
}

tile_grid grid_of(const product *p, const tiling *t) {
  return cover(p->c.rows, p->c.columns, p->c.flags & VIEW_TRIANGLE, product_members(p) * product_slices(p), t);
}

/* The busiest compute unit is held up by its arithmetic or by its latencies, and all of them by memory. */
static double plan_nanoseconds(const question *q, const tiling_family *family, const tile_plan *plan, int64_t tiles) {
  const tiling *t = &plan->tiling;
  double outputs = (double)q->members * (double)q->rows * (double)q->columns;
  double input_bytes = (double)q->members * (double)(q->rows + q->columns) * (double)q->depth * type_size(q->type);
  int sum_size = type_size(plan->slices > 1 ? type_arithmetic(q->type) : q->output_type);
  bool reads = q->reads_output && plan->slices == 1, stores_singly = q->stores_singly && plan->slices == 1;
  double sum_bytes = outputs * (double)plan->slices * sum_size * (q->is_triangle ? 0.5 : 1) * (1 + reads);

  double loads = (t->rows + t->columns) * t->depth;
  double step_cost =
      t->step_cost * family->step_scale + loads * (q->loads_singly * SINGLY_COST + q->is_mirrored * MIRROR_COST);
  double step_latency = t->step_latency * family->step_scale +
                        loads * (q->loads_singly * SINGLY_LATENCY + q->is_mirrored * MIRROR_LATENCY);
  double ending = (double)(t->rows * t->columns) * (reads * sum_size * READING_COST + stores_singly * UNALIGNED_COST);

  /* When few tiles share a large operand, each step's load goes all the way to memory. */
  double load_latency = MEMORY_LATENCY / (t->stages - 1);
  bool streams = input_bytes > CACHED_BYTES && (q->rows <= 2 * t->rows || q->columns <= 2 * t->columns);
  if (streams && load_latency > step_latency)
    step_latency = load_latency;

  int64_t groups = divide_up(tiles * plan->slices, q->units);
  /* Two groups that share a unit end together, and so the last ones start in pairs too. */
  if (t->resident == 2 && groups > 2)
    groups = round_up(groups, 2);
  double steps = (double)(q->terms * divide_up(q->depth, t->depth * plan->slices));
  double busy = (double)groups * (steps * step_cost + t->tile_cost + ending);
  double waiting = (double)divide_up(groups, t->resident) * (steps * step_latency + t->tile_latency + ending);
  double time = overlapped(t->resident == 1 ? busy : overlapped(busy, waiting),
                           transfer_nanoseconds(q->units, input_bytes + sum_bytes));
  if (plan->slices > 1)
    time += LAUNCH_NANOSECONDS + transfer_nanoseconds(q->units, sum_bytes) + outputs / q->units;
  return time;
}

/* Tries the depth whole, and in the slices that fill the device once, twice and so on while groups can share a unit. */
static void try_tiling(const question *q, const tiling_family *family, const tiling *t, tile_plan *best) {
  enum { FEWEST_STEPS = 2 };
  tile_plan plan = {.tiling = *t};
  int64_t tiles = cover(q->rows, q->columns, q->is_triangle, q->members, t).tiles;
  int64_t most_slices = q->may_slice ? max64(q->depth / (t->depth * FEWEST_STEPS), 1) : 1;
  for (int64_t fill = 0, tried = 0; fill <= 2 * t->resident && tried < most_slices; fill += 1 + fill / 3) {
    plan.slices = clamp64(fill * q->units / tiles, 1, most_slices);
    if (plan.slices == tried)
      continue;
    tried = plan.slices;
    plan.nanoseconds = plan_nanoseconds(q, family, &plan, tiles);
    if (!best->slices || plan.nanoseconds < best->nanoseconds)
      *best = plan;
  }
}

static bool suits(const question *q, const tiling *t) {
  return !q->stays_on_stairs || (t->rows <= STAIR && t->columns <= STAIR);
}

static bool can_run(const question *q, const tiling_family *family, const tiling *t) {
  return !(t->relies_on & ~q->features) && suits(q, t) &&
         (!family->fits || family->fits(q->max_group_size, q->local_bytes, q->type, t));
}

/* Among the tilings that can run, or else the family's last. */
static tile_plan search(const question *q, const tiling_family *family) {
  bool is_forced = q->forced_tiling >= 0 && q->forced_tiling < family->count &&
                   can_run(q, family, &family->tilings[q->forced_tiling]);
  tile_plan best = {0};
  for (int i = 0; i < family->count; i++)
    if (is_forced ? i == q->forced_tiling : can_run(q, family, &family->tilings[i]))
      try_tiling(q, family, &family->tilings[i], &best);
  if (!best.slices)
    try_tiling(q, family, &family->tilings[family->count - 1], &best);
  return best;
}

/* A search takes a good part of a small call's time, and calls repeat, so each thread remembers its last few. */
static tile_plan answer(const question *q, const tiling_family *family) {
  enum { REMEMBERED = 16 };
  static _Thread_local struct {
    const tiling *tilings;
    question question;
    tile_plan plan;
  } recent[REMEMBERED];
  static _Thread_local unsigned searches;
  for (int i = 0; i < REMEMBERED; i++)
    if (recent[i].tilings == family->tilings && memcmp(&recent[i].question, q, sizeof *q) == 0)
      return recent[i].plan;

  tile_plan best = search(q, family);
  unsigned place = searches++ % REMEMBERED;
  recent[place].tilings = family->tilings;
  recent[place].question = *q;
  recent[place].plan = best;
  return best;
}

product_class class_of(const routine *r, const product *p) {
  enum { FEW = 48, LARGE_TILE = 128 * 128 };
  if (min64(p->c.rows, p->c.columns) <= FEW) {
    if (max64(p->c.rows, p->c.columns) <= 2 * FEW)
      return SMALL;
    return p->c.rows <= FEW ? FEW_ROWS : FEW_COLUMNS;
  }
  return p->c.rows * p->c.columns / LARGE_TILE >= r->device->compute_units ? LARGE : MEDIUM;
}

tiling typical_tiling(const device *d, kiln_type type, const tiling_family *family, product_class shapes) {
  static const question typical[] = {[LARGE] = {.rows = 4096, .columns = 4096, .depth = 4096, .members = 1},
                                     [MEDIUM] = {.rows = 768, .columns = 768, .depth = 768, .members = 1},
                                     [SMALL] = {.rows = 32, .columns = 32, .depth = 32, .members = 2000},
                                     [FEW_ROWS] = {.rows = 16, .columns = 4096, .depth = 4096, .members = 1},
                                     [FEW_COLUMNS] = {.rows = 4096, .columns = 16, .depth = 4096, .members = 1}};
  question q = typical[shapes];
  q.type = q.output_type = type;
  q.terms = 1;
  q.may_slice = true;
  q.units = d->compute_units;
  q.max_group_size = d->max_group_size;
  q.local_bytes = d->local_bytes;
  q.features = ~0U;
  q.forced_tiling = -1;
  return search(&q, family).tiling;
}

static int64_t mean_depth(const product *p) {
  int64_t depth = product_depth(p);
  return p->stairs ? min64(divide_up(depth + (p->stairs == STAIRS_WITH_DIAGONAL ? STAIR : 0), 2), depth) : depth;
}

tile_plan plan_tiles(const routine *r, const product *p, const tiling_family *family, const tiling *tuned) {
  bool forced = forced_choice.engine == family->engine;
  question q = {.rows = p->c.rows,
                .columns = p->c.columns,
                .depth = mean_depth(p),
                .members = product_members(p),
                .terms = product_terms(p),
                .type = r->type,
                .output_type = p->c.type,
                .is_triangle = (p->c.flags & VIEW_TRIANGLE) != 0,
                .may_slice = !p->items.buffer && !p->stairs && routine_scratch_room(r) > 0,
                .loads_singly = family->loads_singly,
                .is_mirrored = family->loads_mirrored,
                .reads_output = !scalar_equals(&p->beta, 0),
                .stores_singly = !has_aligned_lines(&p->c, 16 / type_size(p->c.type)),
                .units = r->device->compute_units,
                .max_group_size = r->device->max_group_size,
                .local_bytes = r->device->local_bytes,
                .features = r->features,
                .stays_on_stairs = p->stairs != STAIRS_NONE,
                .forced_tiling = forced ? forced_choice.variant : -1};
  tile_plan plan = answer(&q, family);
  if (tuned && !forced && can_run(&q, family, tuned)) {
    /* The profile chooses within an engine. Between engines, the model's best still speaks for this one. */
    tile_plan with_tuned = {0};
    try_tiling(&q, family, tuned, &with_tuned);
    with_tuned.nanoseconds = plan.nanoseconds;
    plan = with_tuned;
  }
  if (forced && forced_choice.slices)
    plan.slices = forced_choice.slices;
  return plan;
}
