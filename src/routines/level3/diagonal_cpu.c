/* The CPU's diagonal kernel packs a block, and runs GEMM's micro-kernel down strips of B's columns. */
#include "diagonal.h"
#include "gemm/cpu/cpu.h"
#include "kernels/gemm/cpu/plan.h"

enum { LEAST_CPU_ORDER = 16 };

static int64_t number_bytes(const routine *r) { return type_size(type_arithmetic(r->type)); }

static int64_t strip_columns(const routine *r) {
  return tile_vectors(r->device) * r->device->vector_bytes / number_bytes(r);
}

/* In numbers. */
static int64_t strip_length(const routine *r, int64_t order) { return order * strip_columns(r); }

static int64_t packed_length(int64_t order) { return (order + TILE_BROADCASTS) * (order + 2 * TILE_BROADCASTS) / 2; }

/* The cycles saved by cutting a block in two. GEMM then takes a quarter of the block's square, with little packing and
 * with all cores and whole vectors in use, at the price of two launches and another pass over the block's rows of B. */
static double gain_from_halving(const routine *r, const kiln_matrix *b, double order) {
  int64_t cores = r->device->compute_units, members = batch_members(b->batch);
  double moving = (double)number_bytes(r) / 8, per_strip = tile_vectors(r->device) * type_parts(r->type) / 2.0;
  double columns_per_core = (double)members * (double)b->columns / (double)cores;
  double idle_strips = (double)divide_up(members * divide_up(b->columns, strip_columns(r)), cores) -
                       columns_per_core / (double)strip_columns(r);
  double per_number = moving * (double)divide_up(members, cores) + per_strip * idle_strips;
  return per_number * order * order / 4 - 2 * LAUNCH_CYCLES - 2 * moving * order * columns_per_core;
}

int cpu_diagonal_order(const routine *r, const kiln_matrix *b) {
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
void launch_cpu_diagonal(routine *r, program *kernel, diagonal_plan plan, const diagonal_operands *o,
                         argument *arguments) {
  enum { MOST_ROWS_IN_PLACE = 48 };
  const kiln_matrix *b = o->target;
  int64_t order = min64(plan.order, b->rows);
  const device *d = r->device;
  define(kernel, "VECTOR_WIDTH", vector_width(d, r->type));
  define(kernel, "TILE_VECTORS", tile_vectors(d));
  double vectors =
      (double)(batch_members(b->batch) * b->rows * b->columns) * type_parts(r->type) / vector_width(d, r->type);
  int64_t cores = cores_for(d, vectors * ((double)order / 4 + 16));
  bool shares = batch_members(b->batch) == 1 && b->rows == order && cores > 1 &&
                packed_length(order) * number_bytes(r) / 16 > LAUNCH_CYCLES;
  diagonal_work work = {.members = batch_members(b->batch),
                        .order = order,
                        .strip_stride = strip_length(r, order),
                        .packed_stride = shares ? 0 : packed_length(order),
                        .in_place = o->source->buffer == b->buffer && !type_is_16_bit(r->type) &&
                                    b->column_stride == 1 && order <= MOST_ROWS_IN_PLACE};
  WITH_TEMPORARY_SCRATCH (r) {
    work.strip_offset = routine_scratch(r, type_arithmetic(r->type), cores * work.strip_stride).offset;
    work.packed_offset =
        routine_scratch(r, type_arithmetic(r->type), (shares ? 1 : cores) * packed_length(order)).offset;
    arguments[DIAGONAL_ARGUMENTS] = buffer_arg(SCRATCH);
    arguments[DIAGONAL_ARGUMENTS + 1] = STRUCT_ARG(work);
    for (work.only_packs = shares; work.only_packs >= 0; work.only_packs--)
      routine_launch(r, kernel, (grid){cores, 1}, arguments, DIAGONAL_ARGUMENTS + 2);
  }
}
