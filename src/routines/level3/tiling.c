#include "tiling.h"
#include <stdlib.h>

/* Bytes per nanosecond and compute unit. */
static const double MEMORY_RATE = 24;

/* The time of two things that overlap: that of the longer, and up to a fifth more the closer they are. */
static double overlapped(double a, double b) {
  double longer = a > b ? a : b, ratio = (a + b - longer) / longer;
  return longer * (1 + 0.2 * ratio * ratio * ratio);
}

double transfer_nanoseconds(const routine *r, double bytes) { return bytes / (MEMORY_RATE * r->device->compute_units); }

bool is_deep(const kiln_matrix *operand) {
  if (operand->rows == 1 || operand->columns == 1)
    return operand->rows == 1 || (operand->column_stride == 1 && operand->row_stride != 1);
  return llabs(operand->column_stride) <= llabs(operand->row_stride);
}

bool has_aligned_lines(const kiln_matrix *operand, int64_t elements) {
  bool deep = is_deep(operand);
  int64_t along = deep ? operand->column_stride : operand->row_stride,
          between = deep ? operand->row_stride : operand->column_stride;
  int64_t strides = operand->offset | between | operand->batch[0].stride | operand->batch[1].stride;
  return !(operand->flags & VIEW_MIRRORED) && along == 1 && strides >= 0 && (strides & (elements - 1)) == 0;
}

void define_depth_directions(program *kernel, const product *p) {
  kiln_matrix b = operand_b(p);
  define(kernel, "A_DEEP", is_deep(&p->a));
  define(kernel, "B_DEEP", is_deep(&b));
}

/* kernels/level3/tiles.h turns an index back into a tile. */
tile_grid grid_of(const product *p, const tile_plan *plan) {
  int64_t tile_rows = plan->tiling->rows, sheets = product_members(p) * product_slices(p);
  if (!(p->c.flags & VIEW_TRIANGLE)) {
    int64_t rows = divide_up(p->c.rows, tile_rows), columns = divide_up(p->c.columns, plan->columns);
    return (tile_grid){(int32_t)rows, (int32_t)columns, rows * columns * sheets};
  }
  int64_t side = max64(tile_rows, plan->columns), squares = divide_up(p->c.rows, side);
  int64_t rows = squares - squares / 2, columns = squares / 2 * 2 + 1;
  return (tile_grid){(int32_t)rows, (int32_t)columns,
                     rows * columns * (side / min64(tile_rows, plan->columns)) * sheets};
}

/* The busiest compute unit is held up by its arithmetic or by its latencies, and all of them by memory. */
static double plan_nanoseconds(const routine *r, const product *p, const tiling_family *family, const tile_plan *plan,
                               int64_t tiles) {
  const tiling *t = plan->tiling;
  int64_t groups = divide_up(tiles * plan->slices, r->device->compute_units);
  double steps = (double)divide_up(product_depth(p), plan->depth * plan->slices);
  double busy = (double)groups * (steps * t->step_cost * family->step_scale + t->tile_cost);
  double waiting =
      (double)divide_up(groups, t->resident) * (steps * t->step_latency * family->step_scale + t->tile_latency);

  double members = (double)product_members(p), outputs = members * (double)p->c.rows * (double)p->c.columns;
  double input_bytes = members * (double)(p->c.rows + p->c.columns) * (double)product_depth(p) * type_size(r->type);
  double sum_bytes =
      outputs * (double)plan->slices * type_size(plan->slices > 1 ? type_arithmetic(r->type) : p->c.type);
  double time = overlapped(overlapped(busy, waiting), transfer_nanoseconds(r, input_bytes + sum_bytes));
  if (plan->slices > 1)
    time += LAUNCH_NANOSECONDS + transfer_nanoseconds(r, sum_bytes) + outputs / r->device->compute_units;
  return time;
}

/* Tries the depth whole, and in the slices that fill the device once, twice and so on while groups can share a unit. */
static void try_tiling(const routine *r, const product *p, const tiling_family *family, const tiling *t,
                       tile_plan *best) {
  enum { FEWEST_STEPS = 2 };
  tile_plan plan = {t, t->columns / family->reals_per_element, t->depth / family->reals_per_element, 1, 0};
  int64_t tiles = grid_of(p, &plan).tiles;
  int64_t most_slices = p->items || routine_scratch_room(r) == 0 ? 1 : product_depth(p) / (plan.depth * FEWEST_STEPS);
  for (int64_t fill = 0, tried = 0; fill <= 2 * t->resident && tried < max64(most_slices, 1); fill += 1 + fill / 3) {
    plan.slices = clamp64(fill * r->device->compute_units / tiles, 1, most_slices);
    if (plan.slices == tried)
      continue;
    tried = plan.slices;
    plan.nanoseconds = plan_nanoseconds(r, p, family, &plan, tiles);
    if (!best->tiling || plan.nanoseconds < best->nanoseconds)
      *best = plan;
  }
}

static bool can_run(const routine *r, const tiling_family *family, const tiling *t) {
  return (!t->relies_on || routine_can(r, t->relies_on)) && (!family->fits || family->fits(r, t));
}

tile_plan plan_tiles(const routine *r, const product *p, const tiling_family *family) {
  const tiling *first = family->tilings, *end = first + family->count;
  bool forced = forced_choice.engine == family->engine;
  int variant = forced_choice.variant;
  if (forced && variant >= 0 && variant < family->count && can_run(r, family, first + variant)) {
    first += variant;
    end = first + 1;
  }
  tile_plan best = {0};
  for (const tiling *t = first; t < end; t++)
    if (can_run(r, family, t) || (t == end - 1 && !best.tiling))
      try_tiling(r, p, family, t, &best);
  if (forced && forced_choice.slices)
    best.slices = forced_choice.slices;
  return best;
}
