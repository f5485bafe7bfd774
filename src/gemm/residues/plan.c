/* The residue engine's plan: panels that fit the scratch limit, and the time that they take. */
#include "gemm/cost_model.h"
#include "gemm/multiply.h"
#include "residues.h"
#include "tables.h"
#include <math.h>

enum { GRANULE = 256 };

typedef struct {
  int64_t rows, columns, depth;
} panel_size;

/* The size of the fewest equal parts that are each at most `most`, a multiple of GRANULE. */
static int64_t even_part(int64_t size, int64_t most) {
  return min64(round_up(divide_up(size, divide_up(size, most)), GRANULE), size);
}

/* The most columns, in whole granules, whose planes of B and of C fit beside A's. */
static int64_t columns_that_fit(int64_t planes, int64_t rows, int64_t depth, int64_t scratch_bytes) {
  rows = round_up(rows, GRANULE);
  depth = round_up(depth, GRANULE);
  return (scratch_bytes / planes - rows * depth) / (rows + depth) / GRANULE * GRANULE;
}

/* All but the INT8 products. B is converted again for each row of panels, and C is rebuilt for each along the depth. */
static double overhead_nanoseconds(const device *d, const gemm_problem *p, int64_t planes, panel_size size) {
  enum { LAUNCHES_PER_PANEL = 3 };
  double m = (double)p->c.rows, n = (double)p->c.columns, k = (double)gemm_depth(p), element = type_size(gemm_type(p));
  double down = (double)divide_up(p->c.rows, size.rows), deep = (double)divide_up(gemm_depth(p), size.depth);
  double share = p->c.flags & VIEW_TRIANGLE
                     ? 1 - (double)min64(p->c.rows, p->c.columns) / (double)max64(p->c.rows, p->c.columns) / 2
                     : 1,
         panels = down * deep * (double)divide_up(p->c.columns, size.columns) * share;
  double bytes = (m + n) * k * element + (m + share * down * n) * k * (element + (double)planes) +
                 share * deep * m * n * (2 * element + (double)planes);
  return bytes / bytes_per_nanosecond(d) + (2 + LAUNCHES_PER_PANEL * panels) * launch_nanoseconds(d);
}

/* Returns the overhead of the best panels, or infinity if none fit. A triangle is one panel, or square ones. */
static double choose_panels(panel_size *best, const device *d, const gemm_problem *p, int64_t planes,
                            int64_t scratch_bytes) {
  double least = INFINITY;
  int64_t k = gemm_depth(p), m = p->c.rows;
  for (int64_t depth = even_part(k, MOST_RESIDUE_DEPTH);; depth = even_part(k, depth * 3 / 4 / GRANULE * GRANULE)) {
    for (int64_t rows = m;; rows = even_part(m, rows * 7 / 8 / GRANULE * GRANULE)) {
      int64_t most = columns_that_fit(planes, rows, depth, scratch_bytes);
      bool is_square = p->c.flags & VIEW_TRIANGLE && (rows < m || most < p->c.columns);
      if (most >= (is_square ? rows : GRANULE)) {
        panel_size size = {rows, is_square ? rows : even_part(p->c.columns, most), depth};
        double time = overhead_nanoseconds(d, p, planes, size);
        *best = time < least ? size : *best;
        least = time < least ? time : least;
      }
      if (rows < 2 * GRANULE)
        break;
    }
    if (depth < 2 * GRANULE)
      return least;
  }
}

/* Infinity if no engine takes them. */
static double product_nanoseconds(const device *d, const gemm_limits *limits, const gemm_problem *p, panel_size size) {
  kiln_type type = gemm_type(p);
  gemm_problem planes = plane_product(p, residue_planes(type, size.rows, size.depth, false),
                                      residue_planes(type, size.columns, size.depth, false),
                                      residue_planes(type, size.rows, size.columns, true));
  double panels = (double)p->c.rows / (double)size.rows * (double)p->c.columns / (double)size.columns *
                  (double)gemm_depth(p) / (double)size.depth;
  return panels * choose_plan(d, limits->features, INT32_MAX, &planes).nanoseconds;
}

static bool takes(const device *d, const gemm_limits *limits, const gemm_problem *p) {
  return type_is_double(gemm_type(p)) && limits->features & FEATURE_RESIDUES && limits->variant <= 0 &&
         d->max_group_size >= RESIDUE_GROUP_SIZE && gemm_members(p) == 1 && !p->items.buffer && !p->blocks &&
         !p->counterpart && gemm_depth(p) >= LEAST_RESIDUE_DEPTH && gemm_depth(p) <= INT32_MAX;
}

static bool plan_residues(const device *d, const gemm_limits *limits, const gemm_problem *p, gemm_plan *plan) {
  /* The INT8 engines need a little scratch of their own. */
  enum { SHORTEST_NANOSECONDS = 40000, SPARE_BYTES = 128 << 10 };
  if (plan->nanoseconds < SHORTEST_NANOSECONDS || !takes(d, limits, p))
    return false;
  int64_t planes = plane_count(type_is_complex(gemm_type(p)));
  panel_size size = {0};
  double time =
      choose_panels(&size, d, p, planes, limits->scratch_bytes - SPARE_BYTES - 4 * (p->c.rows + p->c.columns));
  if (time < plan->nanoseconds && limits->variant == ANY_VARIANT) /* a forced plan needs no estimate */
    time += product_nanoseconds(d, limits, p, size);
  if (time >= plan->nanoseconds)
    return false;
  plan->nanoseconds = time;
  plan->gpu.packing = (packing){.size = {1, 1, size.rows, size.columns, size.depth}};
  return true;
}

static void emit(routine *r, const gemm_problem *p, const gemm_plan *plan) { emit_residues(r, p, plan, multiply); }

const gemm_engine residue_engine = {"residues", plan_residues, emit, .tables = NULL};
