#include "tiled_engine.h"
#include "cost_model.h"
#include "launch.h"
#include "split_k.h"
#include <math.h>
#include <string.h>

/* ---- The search ---- */

/* All that a search depends on. It has no padding, so that two compare as bytes. */
typedef struct {
  gemm_shape shape;
  uint64_t table;   /* its address */
  uint64_t costs;   /* their identity */
  uint32_t allowed; /* a bit for each of the table's tilings */
  int32_t most_split_k;
  int64_t most_tail_bytes;
} search_key;

typedef struct {
  const tiling *tiling;
  depth_cut cut;
  double nanoseconds;
} candidate;

static void try_tiling(candidate *best, const search_key *key, const tiling *t, tiling_cost cost) {
  depth_cuts cuts = cuts_to_try(&key->shape, t, key->most_split_k, key->most_tail_bytes);
  for (const depth_cut *cut = cuts.at; cut < cuts.at + cuts.count; cut++) {
    double time = tiling_nanoseconds(&key->shape, t, &cost, *cut);
    if (time < best->nanoseconds)
      *best = (candidate){t, *cut, time};
  }
}

/* A search would take a good part of a small call's time, and calls repeat, so each thread remembers its last few. */
static candidate search_table(const device *d, const gemm_engine *e, const tiling_table *table, const search_key *key) {
  enum { REMEMBERED = 16 };
  static _Thread_local struct {
    search_key key;
    candidate best;
  } recent[REMEMBERED];
  static _Thread_local unsigned searches;
  for (int i = 0; i < REMEMBERED; i++)
    if (recent[i].key.table == key->table && memcmp(&recent[i].key, key, sizeof *key) == 0)
      return recent[i].best;

  candidate best = {table->tilings, {1, false}, INFINITY};
  for (int i = 0; i < table->count; i++)
    if (key->allowed >> i & 1)
      try_tiling(&best, key, &table->tilings[i], cost_of(d, e->name, table, &table->tilings[i]));
  unsigned place = searches++ % REMEMBERED;
  recent[place].key = *key;
  recent[place].best = best;
  return best;
}

/* ---- Planning ---- */

/* All rows of a tile must have the same blocks of a block-triangular operand, and a triangle of C is cut into squares
 * of whole tiles. */
static bool can_run(const device *d, const gemm_limits *limits, const gemm_problem *p, const tiling_search *search,
                    const tiling *t) {
  int64_t side = max64(t->rows, t->columns);
  return !(t->relies_on & ~limits->features) && (!p->blocks || side <= TRIANGLE_BLOCK) &&
         (!(p->c.flags & VIEW_TRIANGLE) || side % min64(t->rows, t->columns) == 0) &&
         (!search->fits || search->fits(d, gemm_type(p), t));
}

static uint32_t allowed_tilings(const device *d, const gemm_limits *limits, const gemm_problem *p,
                                const tiling_search *search) {
  uint32_t allowed = 0, last = 0;
  for (int i = 0; i < search->table->count; i++) {
    last = 1U << i;
    allowed |= can_run(d, limits, p, search, &search->table->tilings[i]) ? last : 0;
  }
  if (limits->variant != ANY_VARIANT && allowed >> limits->variant & 1)
    return 1U << limits->variant;
  return allowed ? allowed : last;
}

static double packing_nanoseconds(const device *d, const gemm_engine *e, const tiling_table *table,
                                  const packing *plan) {
  if (!plan->bytes)
    return 0;
  panel_cost cost = packing_cost_of(d, e->name, table, plan->format);
  enum { LEAST_BLOCK_NANOSECONDS = 500 }; /* of a compute unit, even for a block that is nearly empty */
  double moving = cost.per_mib * ((double)plan->bytes / (1 << 20));
  double starting = LEAST_BLOCK_NANOSECONDS * (double)plan->blocks / d->compute_units;
  return cost.fixed + (moving > starting ? moving : starting);
}

/* Planning to pack takes a quarter of a small call's time on the host, so it is skipped where it cannot pay. */
static bool packing_could_pay(const device *d, const gemm_problem *p, const gemm_format *format, double time_to_beat) {
  enum { SHORTEST_PRODUCT_NANOSECONDS = 1500 };
  if ((double)format->launches * launch_nanoseconds(d) + SHORTEST_PRODUCT_NANOSECONDS < time_to_beat)
    return true;
  kiln_matrix b = operand_b(p);
  return !format->packs(&p->a) && !format->packs(&b);
}

static depth_cut forced_cut(const gemm_limits *limits, const search_key *key, const tiling *t) {
  if (limits->in_tail && t->resident == 1 && tail_bytes(&key->shape, t, limits->split_k) <= key->most_tail_bytes)
    return (depth_cut){limits->split_k, true};
  return (depth_cut){min64(limits->split_k, key->most_split_k), false};
}

bool plan_tiles(const device *d, const gemm_limits *limits, const gemm_problem *p, const tiling_search *search,
                gemm_plan *plan) {
  enum { MOST_SPLIT_K = 4096, MOST_TAIL_BYTES = 64 << 20 };
  const gemm_format *format = search->format;
  int64_t room = limits->scratch_bytes - search->scratch_bytes;
  packing panels;
  if (limits->variant >= search->table->count || room < 0 || !packing_could_pay(d, p, format, plan->nanoseconds) ||
      !plan_packing(&panels, p, format, room))
    return false;
  gemm_problem first_of_many;
  if (panels.panels > 1) {
    first_of_many = panel_problem(p, &panels, &(panel_corner){0});
    p = &first_of_many;
  }

  search_key key = {shape_of(d, p),
                    (uintptr_t)search->table,
                    identity_of_costs(d),
                    allowed_tilings(d, limits, p, search),
                    (int32_t)min64(most_split_k_parts(p, room - panels.bytes), MOST_SPLIT_K),
                    plan->engine->cuts_tail && !p->blocks ? min64(room - panels.bytes, MOST_TAIL_BYTES) : 0};
  key.shape.loads_elements = search->loads_elements;
  key.shape.loads_mirrored = search->loads_mirrored;
  candidate best = search_table(d, plan->engine, search->table, &key);
  double time = panels.panels * (packing_nanoseconds(d, plan->engine, search->table, &panels) + best.nanoseconds);
  if (time >= plan->nanoseconds)
    return false;

  /* A profile chooses within an engine. Between engines, the model's best tiling still speaks for this one. */
  if (search->tuned && limits->variant == ANY_VARIANT && can_run(d, limits, p, search, search->tuned)) {
    best.nanoseconds = INFINITY;
    try_tiling(&best, &key, search->tuned, cost_of(d, plan->engine->name, search->table, search->tuned));
  }
  depth_cut cut = limits->split_k ? forced_cut(limits, &key, best.tiling) : best.cut;
  int64_t part_depth = split_k_depth_for(p, cut.parts, best.tiling->depth);
  plan->nanoseconds = time;
  plan->split_k_depth = cut.in_tail ? 0 : part_depth;
  plan->gpu.tail_depth = cut.in_tail ? part_depth : 0;
  plan->gpu.packing = panels;
  plan->gpu.table = search->table;
  plan->gpu.tiling = *best.tiling;
  return true;
}

const tiling_table *table_for(const gemm_engine *e, kiln_type type) {
  const tiling_table *table = e->tables;
  while (table->name && !(table->types & TYPE_BIT(type)))
    table++;
  return table->name ? table : NULL;
}

/* ---- Launches ---- */

void emit_tiles(routine *r, const gemm_problem *p, const gemm_plan *plan, tile_launcher *launch_tiles) {
  panel_corner corner = {0};
  do
    WITH_TEMPORARY_SCRATCH (r) {
      gemm_problem packed = pack_panel(r, p, &plan->gpu.packing, &corner);
      gemm_problem partial = begin_split_k(r, &packed, plan->split_k_depth);
      launch_tiles(r, &partial, plan);
      end_split_k(r, &packed, &partial);
    }
  while (next_panel(p, &plan->gpu.packing, &corner));
}

program tile_program(const routine *r, const gemm_problem *p, const gemm_plan *plan, const char *source) {
  const tiling *t = &plan->gpu.tiling;
  kiln_matrix b = operand_b(p);
  program kernel = gemm_program(p, source, r->name, plan->engine->name);
  kernel.relies_on = t->relies_on;
  double outputs = (double)gemm_members(p) * (double)p->c.rows * (double)p->c.columns;
  double flops = (type_is_complex(p->accumulator) ? 8 : 2) * outputs * (double)(gemm_depth(p) * gemm_products(p));
  kernel.seconds = work_seconds(r->device, p->accumulator, flops, outputs * type_size(p->c.type));
  define(&kernel, "TILE_M", t->rows);
  define(&kernel, "TILE_N", t->columns);
  define(&kernel, "TILE_K", t->depth);
  define(&kernel, "A_K_MAJOR", is_k_major(&p->a));
  define(&kernel, "B_K_MAJOR", is_k_major(&b));
  if (p->a.flags & VIEW_MIRRORED)
    define(&kernel, "A_MIRRORED", 1);
  return kernel;
}

tile_grid tiles_of(const gemm_problem *p, const tiling *t) {
  return cover_with_tiles(t, p->c.rows, p->c.columns, p->c.flags & VIEW_TRIANGLE, gemm_members(p) * split_k_parts(p));
}
