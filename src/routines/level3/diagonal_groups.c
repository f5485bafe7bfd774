/* The diagonal kernel with work-groups. A group takes some columns of B, and each work-item a band of rows of one. */
#include "diagonal.h"

enum { FEWEST_COLUMNS = 8, MOST_COLUMNS = 32, LOCAL_PADDING = 4, LARGEST_GROUP_ORDER = 128 };

static int64_t number_bytes(const routine *r) { return type_size(type_arithmetic(r->type)); }

/* Groups of fewer columns end sooner while each has a compute unit to itself, and more so the longer their arithmetic
 * takes. */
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

/* A work-item holds three numbers for each row of its band. A block has at least two bands, so short ones also spare a
 * tiny triangle most of its padding. */
static int band_rows(const routine *r, const kiln_matrix *b, int columns) {
  bool has_registers = 16 * number_bytes(r) <= r->device->arch.register_budget;
  return has_registers && columns > FEWEST_COLUMNS && b->rows > 8 ? 8 : 4;
}

static int group_size(diagonal_plan plan) { return plan.order / plan.band * plan.columns; }

/* A prepared divisor takes at most three numbers. */
static int64_t workspace_bytes(const routine *r, diagonal_plan plan) {
  return (plan.columns * (plan.order + LOCAL_PADDING + 2 * plan.band) + 3 * plan.order) * number_bytes(r);
}

/* With the largest order that the device has room for, and that the triangle needs. */
diagonal_plan plan_group_diagonal(const routine *r, bool solves, const kiln_matrix *b) {
  const device *d = r->device;
  int64_t most_work_items = routine_can(r, FEATURE_LARGE_TILES) ? d->max_group_size : min64(d->max_group_size, 128);
  int columns = group_columns(r, b), band = band_rows(r, b, columns);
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

void launch_group_diagonal(routine *r, program *kernel, diagonal_plan plan, const diagonal_operands *o,
                           argument *arguments) {
  if (o->off_diagonal) {
    define(kernel, "ADDS_OFF_DIAGONAL", 1);
    arguments[DIAGONAL_ARGUMENTS] = matrix_arg(o->off_diagonal);
  }
  define(kernel, "ORDER", plan.order);
  define(kernel, "BAND", plan.band);
  define(kernel, "COLUMNS", plan.columns);
  /* So that a compute unit holds two of the largest groups, or one with wider numbers. */
  limit_registers(kernel, r->device, number_bytes(r) == 4 ? 64 : 128);
  double elements = (double)batch_members(o->target->batch) * (double)o->target->rows * (double)o->target->columns;
  double flops = elements * plan.order * (type_is_complex(r->type) ? 4 : 1);
  kernel->seconds = work_seconds(r->device, r->type, flops, 2 * elements * type_size(r->type));
  kernel->relies_on = FEATURE_LARGE_TILES;
  routine_launch(r, kernel, (grid){group_count(plan, o->target), group_size(plan)}, arguments,
                 DIAGONAL_ARGUMENTS + (o->off_diagonal != NULL));
}
