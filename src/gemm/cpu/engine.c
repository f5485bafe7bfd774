/* The cpu engine. One kernel serves every shape. The host chooses which way round to multiply, how the cores share the
 * work, which operands are packed, and blocks that fit the caches. */
#include "gemm/engine.h"
#include "blocks.h"
#include "cpu.h"

/* ---- Costs, in rough cycles of one core ---- */

static double multiplying_cost(const cpu_tile *t, int64_t rows, int64_t columns, int64_t depth) {
  /* Two vector multiplies start each cycle, but a lone vector has too few sums to hide their latency. */
  double vectors = rows <= t->vector_rows ? 1.4 : (double)divide_up(rows, t->vector_rows);
  return vectors * TILE_BROADCASTS / 2 * (double)divide_up(columns, t->columns) * (double)depth;
}

/* Of bringing one element to a core. */
static double fetching_cost(const cpu_tile *t) { return (double)t->number_bytes / 8; }

/* Of packing an operand. It suits the micro-kernel as it is if its adjacent elements run along its columns. A
 * mirrored one lies both ways, so it costs the same whichever way round. */
static double packing_cost(const cpu_tile *t, const kiln_matrix *operand) {
  double across = operand->column_stride == 1 ? fetching_cost(t) : 3;
  return (operand->row_stride == 1 || operand->flags & VIEW_MIRRORED ? 0 : across) * (double)operand->rows *
         (double)operand->columns;
}

/* Of a product whose vectors run down the columns of C. */
static double orientation_cost(const cpu_tile *t, const product *p) {
  double storing = p->c.row_stride == 1 && p->c.rows >= t->vector_rows ? 0 : 4;
  return multiplying_cost(t, p->c.rows, p->c.columns, product_depth(p)) + packing_cost(t, &p->a) +
         packing_cost(t, &p->b) + storing * (double)p->c.rows * (double)p->c.columns;
}

/* ---- Sharing the work ---- */

typedef struct {
  int64_t cores, slices, row_pieces, column_pieces;
} division;

static double division_cost(const cpu_tile *t, const product *p, division d) {
  /* Where two cores share a column of C, each one's prefetcher takes lines that the other is about to write. */
  enum { SHARED_COLUMN_COST = 400 };
  int64_t rows = min64(round_up(divide_up(p->c.rows, d.row_pieces), t->rows), p->c.rows);
  int64_t columns = divide_up(p->c.columns, d.column_pieces),
          depth = product_terms(p) * divide_up(product_depth(p), d.slices);
  double piece =
      multiplying_cost(t, rows, columns, depth) + fetching_cost(t) * (double)(rows + columns) * (double)depth;
  piece += d.row_pieces > 1 ? SHARED_COLUMN_COST * (double)columns : 0;
  double members = (double)product_members(p), elements = members * (double)p->c.rows * (double)p->c.columns;
  int64_t rounds = divide_up(product_members(p) * d.slices * d.row_pieces * d.column_pieces, d.cores);
  return (double)rounds * piece +
         (d.slices > 1 ? LAUNCH_CYCLES + elements * (double)(d.slices + 8) / (double)d.cores : 0);
}

/* Tries each way to cut the members so that all cores get equally many parts, and leaving the members whole. */
static division divide_work(const routine *r, const cpu_tile *t, const product *p, int64_t most_slices) {
  double cost =
      multiplying_cost(t, p->c.rows, p->c.columns, product_terms(p) * product_depth(p)) * (double)product_members(p);
  int64_t cores = cores_for(r->device, cost);
  int64_t parts = cores / greatest_common_divisor(product_members(p), cores);
  division best = {cores, 1, 1, 1};
  if (parts == 1)
    return best;
  double best_cost = division_cost(t, p, best);
  for (int64_t slices = 1; slices <= min64(parts, most_slices); slices++)
    for (int64_t row_pieces = 1; parts % slices == 0 && row_pieces * slices <= parts; row_pieces++) {
      if (parts % (row_pieces * slices))
        continue;
      division d = {cores, slices, row_pieces, parts / (row_pieces * slices)};
      cost = division_cost(t, p, d);
      if (cost < best_cost) {
        best = d;
        best_cost = cost;
      }
    }
  return best;
}

/* ---- Launches ---- */

static void multiply_without_scratch(routine *r, const product *p, int64_t cores) {
  enum { TILE_COLUMNS = 8 };
  program kernel = product_program(r, p, gemm_cpu_bare_source, "cpu_bare");
  define(&kernel, "VECTOR_WIDTH", vector_width(r->device, r->type));
  define(&kernel, "TILE_COLUMNS", TILE_COLUMNS);
  launch_product(r, &kernel, (grid){cores, 1}, p, NULL, 0);
}

/* Returns false, with nothing launched, if there is too little scratch. */
static bool multiply_in_blocks(routine *r, cpu_tile t, const product *p, division shares, cpu_path way) {
  cpu_plan plan = {.row_pieces = shares.row_pieces, .column_pieces = shares.column_pieces};
  if (!plan_cpu_blocks(&plan, &t, r->device, p, way, routine_scratch_room(r) / t.number_bytes / shares.cores))
    return false;
  kiln_vector scratch = {0};
  if (plan.scratch_stride > 0)
    scratch = routine_scratch(r, type_arithmetic(r->type), shares.cores * plan.scratch_stride);
  plan.scratch_offset = scratch.offset;
  program kernel = product_program(r, p, gemm_cpu_source, "cpu");
  define(&kernel, "VECTOR_WIDTH", vector_width(r->device, r->type));
  define(&kernel, "TILE_VECTORS", t.vectors);
  launch_product(r, &kernel, (grid){shares.cores, 1}, p, (argument[]){buffer_arg(scratch.buffer), STRUCT_ARG(plan)}, 2);
  return true;
}

/* Slices are written by rows, so it is the transpose that is sliced. */
static bool multiply_in_slices(routine *r, cpu_tile t, const product *p, division shares, cpu_path way) {
  product by_rows = transpose_product(p), sliced = slice_product(r, &by_rows, shares.slices, t.vector_rows);
  product by_columns = transpose_product(&sliced);
  if (!multiply_in_blocks(r, t, &by_columns, shares, way))
    return false;
  finish_slices(r, &by_rows, &sliced);
  return true;
}

static void multiply_on_cpu(routine *r, const product *given) {
  bool is_forced = forced_choice.engine == &cpu_engine;
  cpu_path way = is_forced && forced_choice.variant >= 0 ? (cpu_path)forced_choice.variant : CPU_BY_SHAPE;
  cpu_tile t = default_cpu_tile(r->device, r->type);
  product transposed = transpose_product(given);
  bool transposes = orientation_cost(&t, &transposed) < orientation_cost(&t, given);
  const product *p = transposes != (way == CPU_FLIPPED) ? &transposed : given;
  int64_t slice_bytes = saturating_product(p->c.rows * p->c.columns * product_members(p), t.number_bytes);
  division shares = divide_work(r, &t, p, p->items.buffer ? 1 : max64(routine_scratch_room(r) / 2 / slice_bytes, 1));
  if (is_forced && forced_choice.slices)
    shares.slices = forced_choice.slices;
  if (!(shares.slices > 1 ? multiply_in_slices : multiply_in_blocks)(r, t, p, shares, way))
    multiply_without_scratch(r, p, shares.cores);
}

static bool accepts(const routine *r, const product *p) {
  (void)p;
  return r->device->is_cpu;
}

const engine cpu_engine = {"cpu", CPU_PATHS, accepts, NULL, multiply_on_cpu, NULL};
