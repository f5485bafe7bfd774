/* The cpu engine. One kernel serves every shape. The host chooses which way round to multiply, how the cores share the
 * work, which operands are packed, and blocks that fit the caches. */
#include "blocks.h"
#include "cpu.h"
#include "gemm/launch.h"
#include "gemm/split_k.h"

/* ---- Costs, in rough cycles of one core ---- */

static double multiplying_cost(const cpu_tile *t, int64_t rows, int64_t columns, int64_t depth) {
  /* Two vector multiplies start each cycle, but a lone vector has too few accumulators to hide their latency. */
  double vectors = rows <= t->vector_rows ? 1.4 : (double)divide_up(rows, t->vector_rows);
  return vectors * TILE_BROADCASTS / 2 * (double)divide_up(columns, t->columns) * (double)depth;
}

/* Of bringing one element to a core. */
static double fetching_cost(const cpu_tile *t) { return (double)t->number_bytes / 8; }

/* Of packing an operand, beyond the cost of one whose columns are contiguous, as the micro-kernel wants them. A
 * mirrored one is half stored by rows and half by columns, so it costs the same whichever way round. */
static double packing_cost(const cpu_tile *t, const kiln_matrix *operand) {
  double across = operand->column_stride == 1 ? fetching_cost(t) : 3;
  return (operand->row_stride == 1 || operand->flags & VIEW_MIRRORED ? 0 : across) * (double)operand->rows *
         (double)operand->columns;
}

/* Of a product whose vectors run down the columns of C. */
static double orientation_cost(const cpu_tile *t, const gemm_problem *p) {
  double storing = p->c.row_stride == 1 && p->c.rows >= t->vector_rows ? 0 : 4;
  return multiplying_cost(t, p->c.rows, p->c.columns, gemm_depth(p)) + packing_cost(t, &p->a) + packing_cost(t, &p->b) +
         storing * (double)p->c.rows * (double)p->c.columns;
}

/* ---- Sharing the work ---- */

typedef struct {
  int64_t cores, split_k, row_partitions, column_partitions;
} division;

static double division_cost(const cpu_tile *t, const gemm_problem *p, division d) {
  /* Where two cores share a column of C, each one's prefetcher takes lines that the other is about to write. */
  enum { SHARED_COLUMN_COST = 400 };
  int64_t rows = min64(round_up(divide_up(p->c.rows, d.row_partitions), t->rows), p->c.rows);
  int64_t columns = divide_up(p->c.columns, d.column_partitions),
          depth = gemm_products(p) * divide_up(gemm_depth(p), d.split_k);
  double partition =
      multiplying_cost(t, rows, columns, depth) + fetching_cost(t) * (double)(rows + columns) * (double)depth;
  partition += d.row_partitions > 1 ? SHARED_COLUMN_COST * (double)columns : 0;
  double members = (double)gemm_members(p), elements = members * (double)p->c.rows * (double)p->c.columns;
  int64_t rounds = divide_up(gemm_members(p) * d.split_k * d.row_partitions * d.column_partitions, d.cores);
  return (double)rounds * partition +
         (d.split_k > 1 ? LAUNCH_CYCLES + elements * (double)(d.split_k + 8) / (double)d.cores : 0);
}

/* Tries each way to cut the members so that all cores get equally many parts, and leaving the members whole. */
static division divide_work(const device *dev, const cpu_tile *t, const gemm_problem *p, int64_t most_split_k) {
  double cost =
      multiplying_cost(t, p->c.rows, p->c.columns, gemm_products(p) * gemm_depth(p)) * (double)gemm_members(p);
  int64_t cores = cores_for(dev, cost);
  int64_t parts = cores / greatest_common_divisor(gemm_members(p), cores);
  division best = {cores, 1, 1, 1};
  if (parts == 1)
    return best;
  double best_cost = division_cost(t, p, best);
  for (int64_t split_k = 1; split_k <= min64(parts, most_split_k); split_k++)
    for (int64_t row_partitions = 1; parts % split_k == 0 && row_partitions * split_k <= parts; row_partitions++) {
      if (parts % (row_partitions * split_k))
        continue;
      division d = {cores, split_k, row_partitions, parts / (row_partitions * split_k)};
      cost = division_cost(t, p, d);
      if (cost < best_cost) {
        best = d;
        best_cost = cost;
      }
    }
  return best;
}

/* ---- Planning ---- */

/* Split-K writes its parts by rows, and this engine by columns, so it is the transposed problem that is split. */
static gemm_problem partial_by_columns(const gemm_problem *p, int64_t split_k_depth) {
  gemm_problem by_rows = transpose_problem(p), partial = partial_products(&by_rows, split_k_depth);
  return transpose_problem(&partial);
}

static bool plan_cpu(const device *d, const gemm_limits *limits, const gemm_problem *given, gemm_plan *plan) {
  if (!d->is_cpu || given->blocks || limits->variant >= CPU_BY_SHAPE)
    return false;
  cpu_path way = limits->variant == ANY_VARIANT ? CPU_BY_SHAPE : (cpu_path)limits->variant;
  cpu_tile t = default_cpu_tile(d, gemm_type(given));
  gemm_problem transposed = transpose_problem(given);
  plan->transposes = (orientation_cost(&t, &transposed) < orientation_cost(&t, given)) != (way == CPU_FLIPPED);
  const gemm_problem *p = plan->transposes ? &transposed : given;

  int64_t most_split_k = most_split_k_parts(p, limits->scratch_bytes / 2);
  division shares = divide_work(d, &t, p, most_split_k);
  int64_t split_k = limits->split_k ? min64(limits->split_k, most_split_k) : shares.split_k;
  plan->nanoseconds = 0;
  plan->split_k_depth = split_k_depth_for(p, split_k, t.vector_rows);
  plan->cpu.cores = shares.cores;
  plan->cpu.blocks =
      (cpu_blocks){.row_partitions = shares.row_partitions, .column_partitions = shares.column_partitions};
  gemm_problem partial = plan->split_k_depth ? partial_by_columns(p, plan->split_k_depth) : *p;
  int64_t room = (limits->scratch_bytes - partial_product_bytes(&partial)) / t.number_bytes / shares.cores;
  plan->cpu.tile_vectors = plan_cpu_blocks(&plan->cpu.blocks, &t, d, &partial, way, room) ? t.vectors : 0;
  return true;
}

/* ---- Launches ---- */

static void launch_without_scratch(routine *r, const gemm_problem *p, const gemm_plan *plan) {
  enum { TILE_COLUMNS = 8 };
  program kernel = gemm_program(p, gemm_cpu_bare_source, r->name, "cpu_bare");
  define(&kernel, "VECTOR_WIDTH", vector_width(r->device, gemm_type(p)));
  define(&kernel, "TILE_COLUMNS", TILE_COLUMNS);
  launch_gemm(r, &kernel, (grid){plan->cpu.cores, 1}, p, NULL, 0);
}

static void launch_blocks(routine *r, const gemm_problem *p, const gemm_plan *plan) {
  cpu_blocks blocks = plan->cpu.blocks;
  kiln_vector scratch = {0};
  if (blocks.scratch_stride > 0)
    scratch = routine_scratch(r, p->accumulator, plan->cpu.cores * blocks.scratch_stride);
  blocks.scratch_offset = scratch.offset;
  program kernel = gemm_program(p, gemm_cpu_source, r->name, "cpu");
  define(&kernel, "VECTOR_WIDTH", vector_width(r->device, gemm_type(p)));
  define(&kernel, "TILE_VECTORS", plan->cpu.tile_vectors);
  argument others[] = {buffer_arg(scratch.buffer), STRUCT_ARG(blocks)};
  launch_gemm(r, &kernel, (grid){plan->cpu.cores, 1}, p, others, COUNT_OF(others));
}

static void emit(routine *r, const gemm_problem *given, const gemm_plan *plan) {
  gemm_problem transposed = transpose_problem(given);
  const gemm_problem *p = plan->transposes ? &transposed : given, *by_rows = plan->transposes ? given : &transposed;
  if (!plan->cpu.tile_vectors) {
    launch_without_scratch(r, p, plan);
  } else if (!plan->split_k_depth) {
    launch_blocks(r, p, plan);
  } else {
    gemm_problem partial = begin_split_k(r, by_rows, plan->split_k_depth), by_columns = transpose_problem(&partial);
    launch_blocks(r, &by_columns, plan);
    end_split_k(r, by_rows, &partial);
  }
}

const gemm_engine cpu_engine = {"cpu", plan_cpu, emit, .tables = NULL};
