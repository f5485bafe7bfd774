/* The cpu engine. One kernel serves every shape. The host chooses which way round to multiply, how the cores share the
 * work, which operands are packed, and blocks that fit the caches. */
#include "cpu.h"
#include "engine.h"
#include "level3/cpu_plan.h"
#include <stdlib.h>

typedef enum {
  PACKED,  /* both operands are packed */
  SMALL,   /* both are read in place */
  SKINNY,  /* a tall A streams past a few columns of B */
  FLIPPED, /* forced only: the vectors run across C's columns */
  PATHS,
  BY_SHAPE
} path;

/* The micro-kernel's tile, in elements. */
typedef struct {
  int lanes, vectors;
  int64_t vector_rows, rows, columns, number_bytes;
} tiling;

static tiling tiling_for(const routine *r) {
  int64_t number_bytes = type_size(type_arithmetic(r->type)), vector_rows = r->device->vector_bytes / number_bytes;
  int vectors = tile_vectors(r->device);
  return (tiling){.lanes = lanes_of(r->device, r->type),
                  .vectors = vectors,
                  .vector_rows = vector_rows,
                  .rows = vectors * vector_rows,
                  .columns = TILE_BROADCASTS / type_parts(r->type),
                  .number_bytes = number_bytes};
}

/* ---- Costs, in rough cycles of one core ---- */

static double multiplying_cost(const tiling *t, int64_t rows, int64_t columns, int64_t depth) {
  /* Two vector multiplies start each cycle, but a lone vector has too few sums to hide their latency. */
  double vectors = rows <= t->vector_rows ? 1.4 : (double)divide_up(rows, t->vector_rows);
  return vectors * TILE_BROADCASTS / 2 * (double)divide_up(columns, t->columns) * (double)depth;
}

/* Of bringing one element to a core. */
static double fetching_cost(const tiling *t) { return (double)t->number_bytes / 8; }

/* Of packing an operand. It suits the micro-kernel as it is if its adjacent elements run along its columns. */
static double packing_cost(const tiling *t, const kiln_matrix *operand) {
  double across = operand->column_stride == 1 ? fetching_cost(t) : 3;
  return (operand->row_stride == 1 ? 0 : across) * (double)operand->rows * (double)operand->columns;
}

static double orientation_cost(const tiling *t, const product *p) {
  double storing = p->c.row_stride == 1 && p->c.rows >= t->vector_rows ? 0 : 4;
  return multiplying_cost(t, p->c.rows, p->c.columns, product_depth(p)) + packing_cost(t, &p->a) +
         packing_cost(t, &p->b) + storing * (double)p->c.rows * (double)p->c.columns;
}

/* The product or its transpose. Vectors run down the columns of the result. */
static product oriented(const tiling *t, const product *p, path forced) {
  product transposed = transpose_product(p);
  bool transposes = orientation_cost(t, &transposed) < orientation_cost(t, p);
  return transposes != (forced == FLIPPED) ? transposed : *p;
}

/* ---- Sharing the work ---- */

typedef struct {
  int64_t cores, slices, row_pieces, column_pieces;
} division;

static double division_cost(const tiling *t, const product *p, division d) {
  /* Where two cores share a column of C, each one's prefetcher takes lines that the other is about to write. */
  enum { LAUNCH_COST = 30000, SHARED_COLUMN_COST = 400 };
  int64_t rows = min64(round_up(divide_up(p->c.rows, d.row_pieces), t->rows), p->c.rows);
  int64_t columns = divide_up(p->c.columns, d.column_pieces), depth = divide_up(product_depth(p), d.slices);
  double piece =
      multiplying_cost(t, rows, columns, depth) + fetching_cost(t) * (double)(rows + columns) * (double)depth;
  piece += d.row_pieces > 1 ? SHARED_COLUMN_COST * (double)columns : 0;
  double members = (double)product_members(p), elements = members * (double)p->c.rows * (double)p->c.columns;
  int64_t rounds = divide_up(product_members(p) * d.slices * d.row_pieces * d.column_pieces, d.cores);
  return (double)rounds * piece +
         (d.slices > 1 ? LAUNCH_COST + elements * (double)(d.slices + 8) / (double)d.cores : 0);
}

static int64_t greatest_common_divisor(int64_t a, int64_t b) { return b ? greatest_common_divisor(b, a % b) : a; }

/* Tries each way to cut the members so that all cores get equally many parts, and leaving the members whole. */
static division divide_work(const routine *r, const tiling *t, const product *p, int64_t most_slices) {
  double cost = multiplying_cost(t, p->c.rows, p->c.columns, product_depth(p)) * (double)product_members(p);
  int64_t cores = cores_for(r->device, cost);
  int64_t parts = cores / greatest_common_divisor(product_members(p), cores);
  division best = {cores, 1, 1, 1};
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

/* ---- Blocks ---- */

/* The size of the fewest equal blocks, each at most `limit` once both are rounded to a multiple of `granule`. */
static int64_t even_block(int64_t size, int64_t limit, int64_t granule) {
  return round_up(divide_up(size, divide_up(size, max64(limit / granule, 1) * granule)), granule);
}

static bool is_plain(const kiln_matrix *operand) {
  return !type_is_narrow(operand->type) && !(operand->flags & VIEW_MIRRORED);
}

/* Packing pays once a block of A serves many columns. With few, what counts is that a large A arrives in time. */
static path path_for(const device *d, const tiling *t, const product *p, int64_t columns) {
  enum { FEW_TILES = 16, SOME_TILES = 32, SHORT_COLUMN_BYTES = 512 };
  bool is_large = saturating_product(p->a.rows * t->number_bytes, p->a.columns) > d->l2_bytes;
  bool has_long_columns = p->a.row_stride == 1 && llabs(p->a.column_stride) > SHORT_COLUMN_BYTES / t->number_bytes;
  if (is_large && has_long_columns)
    return columns <= SOME_TILES * t->columns ? SKINNY : PACKED;
  return columns <= FEW_TILES * t->columns ? SMALL : PACKED;
}

/* A skinny product's blocks are shallow, so that each has as many tiles as the next has columns to prefetch. */
static int64_t deepest_block(const device *d, const tiling *t, path way, int64_t columns) {
  enum { DEPTH_PER_TILE = 16, MOST_SKINNY_DEPTH = 64 };
  if (way == SKINNY)
    return min64(DEPTH_PER_TILE * divide_up(columns, t->columns), MOST_SKINNY_DEPTH);
  return d->l1_bytes / 16 / t->number_bytes;
}

static cpu_plan plan_blocks(const device *d, const tiling *t, const product *p, division shares, path way) {
  enum { SWEEP_COLUMNS = 1536, SWEEP_ROWS = 3072, SKINNY_TILES = 16, DEPTH_GRANULE = 16 };
  bool is_even = !(p->c.flags & VIEW_TRIANGLE);
  int64_t rows = is_even ? divide_up(p->c.rows, shares.row_pieces) : p->c.rows;
  int64_t columns = is_even ? divide_up(p->c.columns, shares.column_pieces) : p->c.columns;
  int64_t depth = p->slice_depth ? p->slice_depth : product_depth(p);
  bool packs_all = way == PACKED;
  if (way >= FLIPPED)
    way = path_for(d, t, p, columns);

  cpu_plan plan = {.row_pieces = shares.row_pieces, .column_pieces = shares.column_pieces};
  plan.block_depth = min64(depth, even_block(depth, deepest_block(d, t, way, columns), DEPTH_GRANULE));
  int64_t column_bytes = plan.block_depth * t->number_bytes;
  plan.block_rows = even_block(rows, way == SKINNY ? SKINNY_TILES * t->rows : d->l2_bytes / 2 / column_bytes, t->rows);
  plan.packs_a = !is_plain(&p->a) || p->a.row_stride != 1 || way == PACKED || (way == SKINNY && columns > t->columns);
  bool b_is_scattered = p->b.row_stride != 1 && saturating_product(llabs(p->b.row_stride), column_bytes) > d->l1_bytes;
  plan.packs_b = !is_plain(&p->b) || packs_all || b_is_scattered;

  /* A piece is a little larger than its share, since the cuts fall between tiles. */
  plan.sweep_columns = even_block(columns + t->columns, SWEEP_COLUMNS, t->columns);
  int64_t most_rows = way == SKINNY ? d->l2_bytes / 4 / t->number_bytes / plan.sweep_columns : SWEEP_ROWS;
  plan.sweep_rows = even_block(rows + t->rows, most_rows, plan.block_rows);
  return plan;
}

static void lay_out_scratch(cpu_plan *plan, const tiling *t, const product *p) {
  int64_t alignment = SCRATCH_ALIGNMENT / t->number_bytes, b_panel = t->columns * plan->block_depth + t->vector_rows;
  int64_t a_length = (plan->packs_a ? plan->block_rows : t->rows) * plan->block_depth;
  int64_t b_length = plan->packs_b ? plan->sweep_columns / t->columns * b_panel : 0;
  int64_t sums_length = plan->block_depth < product_depth(p) ? plan->sweep_rows * plan->sweep_columns : 0;
  plan->b_offset = round_up(a_length, alignment);
  plan->sums_offset = plan->b_offset + round_up(b_length, alignment);
  plan->scratch_stride = plan->sums_offset + round_up(sums_length, alignment);
}

/* Shrinks the sweeps, and then the blocks, until a core's scratch is at most this many numbers. */
static bool fit_scratch(cpu_plan *plan, const tiling *t, const product *p, int64_t room) {
  enum { LEAST_DEPTH = 32 };
  for (lay_out_scratch(plan, t, p); plan->scratch_stride > room; lay_out_scratch(plan, t, p)) {
    if (plan->sweep_rows > max64(plan->sweep_columns, t->rows))
      plan->sweep_rows = round_up(plan->sweep_rows / 2, t->rows);
    else if (plan->sweep_columns > t->columns)
      plan->sweep_columns = round_up(plan->sweep_columns / 2, t->columns);
    else if (plan->block_depth > LEAST_DEPTH)
      plan->block_depth /= 2;
    else
      return false;
    plan->block_rows = min64(plan->block_rows, plan->sweep_rows);
  }
  return true;
}

/* ---- Launches ---- */

static void multiply_without_scratch(routine *r, const tiling *t, const product *p, int64_t cores) {
  enum { TILE_COLUMNS = 8 };
  program kernel = product_program(r, p, gemm_cpu_bare_source, "cpu_bare");
  define(&kernel, "LANES", t->lanes);
  define(&kernel, "TILE_COLUMNS", TILE_COLUMNS);
  launch_product(r, &kernel, (grid){cores, 1}, p, NULL, 0);
}

/* Returns false, with nothing launched, if there is too little scratch. */
static bool multiply_in_blocks(routine *r, const tiling *t, const product *p, division shares, path way) {
  cpu_plan plan = plan_blocks(r->device, t, p, shares, way);
  if (!fit_scratch(&plan, t, p, routine_scratch_room(r) / t->number_bytes / shares.cores))
    return false;
  plan.scratch_offset = routine_scratch(r, type_arithmetic(r->type), shares.cores * plan.scratch_stride).offset;
  program kernel = product_program(r, p, gemm_cpu_source, "cpu");
  define(&kernel, "LANES", t->lanes);
  define(&kernel, "TILE_VECTORS", t->vectors);
  launch_product(r, &kernel, (grid){shares.cores, 1}, p, (argument[]){buffer_arg(SCRATCH), STRUCT_ARG(plan)}, 2);
  return true;
}

/* Slices are written by rows, so it is the transpose that is sliced. */
static bool multiply_in_slices(routine *r, const tiling *t, const product *p, division shares, path way) {
  product by_rows = transpose_product(p), sliced = slice_product(r, &by_rows, shares.slices, t->vector_rows);
  product by_columns = transpose_product(&sliced);
  if (!multiply_in_blocks(r, t, &by_columns, shares, way))
    return false;
  finish_slices(r, &by_rows, &sliced);
  return true;
}

static void multiply_on_cpu(routine *r, const product *given) {
  bool is_forced = forced_choice.engine == &cpu_engine;
  path way = is_forced && forced_choice.variant >= 0 ? (path)forced_choice.variant : BY_SHAPE;
  tiling t = tiling_for(r);
  product p = oriented(&t, given, way);
  int64_t slice_bytes = saturating_product(p.c.rows * p.c.columns * product_members(&p), t.number_bytes);
  division shares = divide_work(r, &t, &p, p.items ? 1 : max64(routine_scratch_room(r) / 2 / slice_bytes, 1));
  if (is_forced && forced_choice.slices)
    shares.slices = forced_choice.slices;
  if (!(shares.slices > 1 ? multiply_in_slices : multiply_in_blocks)(r, &t, &p, shares, way))
    multiply_without_scratch(r, &t, &p, shares.cores);
}

static bool accepts(const routine *r, const product *p) {
  (void)p;
  return r->device->is_cpu;
}

const engine cpu_engine = {"cpu", PATHS, accepts, NULL, multiply_on_cpu};
