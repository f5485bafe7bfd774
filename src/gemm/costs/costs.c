#include "costs.h"
#include <string.h>

/* The cost of a typical tiling of FMA instructions for its work, which is close enough to choose split-K by. */
static tiling_cost estimate(const tiling *t) {
  int step = t->rows * t->columns * t->depth / 150;
  return (tiling_cost){
      .step = step, .tile = t->rows * t->columns / 10, .step_latency = step + 400, .tile_latency = 1500};
}

tiling_cost cost_of(const device *d, const char *engine, const tiling_table *table, const tiling *t) {
  (void)d;
  for (const measured_tiling *m = h100_costs; m->engine; m++)
    if (m->rows == t->rows && m->columns == t->columns && m->depth == t->depth && strcmp(m->engine, engine) == 0 &&
        strcmp(m->table, table->name) == 0)
      return m->cost;
  return estimate(t);
}
