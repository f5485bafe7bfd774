#include "diagonal.h"
#include "gemm/cpu/cpu.h"

#include "kernels/gemm/cpu/plan.h"

enum { SHARED_ARGUMENTS = 5 }; /* that make up both kernels' DIAGONAL_PARAMETERS */

static int64_t number_bytes(const routine *r) { return type_size(type_arithmetic(r->type)); }

/* ---- The CPU's kernel ---- */

enum { LEAST_CPU_ORDER = 16 };

static int64_t strip_columns(const routine *r) {
  return tile_vectors(r->device) * r->device->vector_bytes / number_bytes(r);
}

/* In numbers. */
static int64_t strip_length(const routine *r, int64_t order) { return order * strip_columns(r); }

static int64_t packed_length(int64_t order) { return (order + TILE_BROADCASTS) * (order + 2 * TILE_BROADCASTS) / 2; }

/* The cycles saved by cutting a block in two. The engine then takes a quarter of its square, with no packing to speak
 * of and no idle lanes or cores, at the price of two launches and another pass over the block's rows of B. */
static double gain_from_halving(const routine *r, const kiln_matrix *b, double order) {
  int64_t cores = r->device->compute_units, members = batch_members(b->batch);
  double moving = (double)number_bytes(r) / 8, per_strip = tile_vectors(r->device) * type_parts(r->type) / 2.0;
  double columns_per_core = (double)members * (double)b->columns / (double)cores;
  double idle_strips = (double)divide_up(members * divide_up(b->columns, strip_columns(r)), cores) -
                       columns_per_core / (double)strip_columns(r);
  double per_number = moving * (double)divide_up(members, cores) + per_strip * idle_strips;
  return per_number * order * order / 4 - 2 * LAUNCH_CYCLES - 2 * moving * order * columns_per_core;
}

/* Returns 0 if there is too little scratch. */
static int cpu_order(const routine *r, const kiln_matrix *b) {
  enum { LARGEST_ORDER = 1280 };
  int64_t room = routine_scratch_room(r) / 4 / number_bytes(r) / r->device->compute_units;
  int order = batch_members(b->batch) > 1 ? LARGEST_ORDER / 2 : LARGEST_ORDER;
  while (order >= 2 * LEAST_CPU_ORDER && gain_from_halving(r, b, (double)min64(order, b->rows)) > 0)
    order /= 2;
  while (order >= LEAST_CPU_ORDER && strip_length(r, order) + packed_length(order) > room)
    order /= 2;
  return order >= LEAST_CPU_ORDER ? order : 0;
}

/* Every core takes columns of a large lone block, so they first pack it together. */
static void launch_on_cpu(routine *r, program *kernel, int64_t order, const kiln_matrix *b, bool is_source,
                          argument *arguments) {
  enum { MOST_ROWS_IN_PLACE = 48 };
  const device *d = r->device;
  define(kernel, "VECTOR_WIDTH", vector_width(d, r->type));
  define(kernel, "TILE_VECTORS", tile_vectors(d));
  double vectors =
      (double)(batch_members(b->batch) * b->rows * b->columns) * type_parts(r->type) / vector_width(d, r->type);
  int64_t cores = cores_for(d, vectors * ((double)order / 4 + 16)), scratch_used = r->scratch_used;
  bool shares = batch_members(b->batch) == 1 && b->rows == order && cores > 1 &&
                packed_length(order) * number_bytes(r) / 16 > LAUNCH_CYCLES;
  diagonal_work work = {.members = batch_members(b->batch),
                        .order = order,
                        .strip_stride = strip_length(r, order),
                        .packed_stride = shares ? 0 : packed_length(order),
                        .in_place = is_source && !type_is_16_bit(r->type) && b->column_stride == 1 &&
                                    order <= MOST_ROWS_IN_PLACE};
  work.strip_offset = routine_scratch(r, type_arithmetic(r->type), cores * work.strip_stride).offset;
  work.packed_offset = routine_scratch(r, type_arithmetic(r->type), (shares ? 1 : cores) * packed_length(order)).offset;
  arguments[SHARED_ARGUMENTS] = buffer_arg(SCRATCH);
  arguments[SHARED_ARGUMENTS + 1] = STRUCT_ARG(work);
  for (work.only_packs = shares; work.only_packs >= 0; work.only_packs--)
    routine_launch(r, kernel, (grid){cores, 1}, arguments, SHARED_ARGUMENTS + 2);
  r->scratch_used = scratch_used;
}

/* ---- The kernel with work-groups ---- */

enum { FEWEST_COLUMNS = 8, MOST_COLUMNS = 32, LOCAL_PADDING = 4, LARGEST_GROUP_ORDER = 128 };

/* Narrow groups end sooner while each has a compute unit to itself, and more so the longer their arithmetic takes. */
static int group_columns(const routine *r, const kiln_matrix *b) {
  const device *d = r->device;
  if (d->max_group_size < 64 || d->local_bytes < 32 << 10)
    return FEWEST_COLUMNS;
  int columns = MOST_COLUMNS;
  for (int half = columns / 2; half >= FEWEST_COLUMNS; half /= 2) {
    bool are_few = batch_members(b->batch) * divide_up(b->columns, half) <= d->compute_units;
    if (b->columns <= half || (are_few && (half > FEWEST_COLUMNS || type_is_complex(r->type))))
      columns = half;
  }
  return columns;
}

/* A block has at least two bands, so short ones spare a tiny triangle most of its padding. */
static int band_rows(const kiln_matrix *b, int columns) { return columns == FEWEST_COLUMNS || b->rows <= 8 ? 4 : 8; }

static int group_size(diagonal_plan plan) { return plan.order / plan.band * plan.columns; }

/* A prepared divisor takes at most three numbers. */
static int64_t workspace_bytes(const routine *r, diagonal_plan plan) {
  return (plan.columns * (plan.order + LOCAL_PADDING + 2 * plan.band) + 3 * plan.order) * number_bytes(r);
}

/* With the largest order that the device has room for, and that the triangle needs. */
static diagonal_plan plan_groups(const routine *r, bool solves, const kiln_matrix *b) {
  const device *d = r->device;
  int64_t most_work_items = routine_can(r, FEATURE_LARGE_TILES) ? d->max_group_size : min64(d->max_group_size, 128);
  int columns = group_columns(r, b), band = band_rows(b, columns);
  diagonal_plan plan = {.solves = solves, .order = 2 * band, .columns = columns, .band = band};
  while (plan.order < min64(b->rows, LARGEST_GROUP_ORDER)) {
    diagonal_plan doubled = plan;
    doubled.order *= 2;
    if (group_size(doubled) > most_work_items || workspace_bytes(r, doubled) > d->local_bytes)
      break;
    plan = doubled;
  }
  return plan;
}

static int64_t group_count(diagonal_plan plan, const kiln_matrix *b) {
  return batch_members(b->batch) * divide_up(b->rows, plan.order) * divide_up(b->columns, plan.columns);
}

/* Measured on an H100. */
double diagonal_nanoseconds(const routine *r, diagonal_plan plan, const kiln_matrix *b) {
  enum { LATENCY = 2500, PER_COLUMN = 350 };
  double columns_per_unit = (double)divide_up(group_count(plan, b), r->device->compute_units) * plan.columns;
  return LATENCY +
         PER_COLUMN * columns_per_unit * type_parts(r->type) * (double)min64(b->rows, plan.order) / plan.order;
}

static void launch_groups(routine *r, program *kernel, diagonal_plan plan, const kiln_matrix *b,
                          const kiln_matrix *stairs, argument *arguments) {
  if (stairs) {
    define(kernel, "ADDS_STAIRS", 1);
    arguments[SHARED_ARGUMENTS] = matrix_arg(stairs);
  }
  define(kernel, "ORDER", plan.order);
  define(kernel, "BAND", plan.band);
  define(kernel, "COLUMNS", plan.columns);
  /* So that a compute unit holds two of the largest groups, or one with wider numbers. */
  limit_registers(kernel, r->device, number_bytes(r) == 4 ? 64 : 128);
  kernel->relies_on = FEATURE_LARGE_TILES;
  routine_launch(r, kernel, (grid){group_count(plan, b), group_size(plan)}, arguments,
                 SHARED_ARGUMENTS + (stairs != NULL));
}

/* ---- Either ---- */

diagonal_plan plan_diagonal(const routine *r, bool solves, const kiln_matrix *b) {
  int order = r->device->is_cpu ? cpu_order(r, b) : 0;
  return order ? (diagonal_plan){.solves = solves, .packs = true, .order = order} : plan_groups(r, solves, b);
}

void apply_diagonal(routine *r, diagonal_plan plan, const kiln_scalar *alpha, bool scales, const kiln_matrix *a,
                    const kiln_matrix *source, const kiln_matrix *target, const kiln_matrix *stairs) {
  program kernel =
      make_program(plan.packs ? diagonal_cpu_source : diagonal_source, r->name, "diagonal", r->type, target->type);
  define(&kernel, "SOURCE_TYPE", source->type);
  define(&kernel, "SOLVES", plan.solves);
  argument arguments[SHARED_ARGUMENTS + 2] = {scalar_arg(alpha, r->type), int_arg(scales), matrix_arg(a),
                                              matrix_arg(source), matrix_arg(target)};
  if (plan.packs)
    launch_on_cpu(r, &kernel, min64(plan.order, a->rows), target, source->buffer == target->buffer, arguments);
  else
    launch_groups(r, &kernel, plan, target, stairs, arguments);
}
