/* Fits the costs of INT8 products, through the residue engine's own estimate of its time. */
#include "fit.h"
#include "gemm/costs/costs.h"
#include "gemm/residues/residues.h"
#include "gemm/tiled_engine.h"
#include <math.h>

/* The last that the device has, since the engines are listed from the oldest instructions on. */
static const gemm_engine *engine_for_integers(const device *d) {
  const gemm_engine *found = NULL;
  for (const gemm_engine *const *e = gemm_engines; *e; e++) {
    const tiling_table *table = (*e)->tables ? table_for(*e, KILN_I8) : NULL;
    found = table && !(table->tilings->relies_on & ~d->features) ? *e : found;
  }
  return found;
}

static void scale_costs(device *scaled, const device *d, const gemm_engine *e, double factor) {
  const tiling_table *table = table_for(e, KILN_I8);
  for (const tiling *t = table->tilings; t < table->tilings + table->count; t++) {
    labelled_cost cost = {label_of(e->name, table, t), .tiling = cost_of(d, e->name, table, t)};
    for (int v = 0; v < MOST_COST_VALUES; v++)
      cost.values[v] = (int)fmin(ceil(cost.values[v] * factor), LARGEST_COST);
    set_cost(&scaled->profile.costs, &cost);
  }
}

/* The products are a small part of a small problem's time, so a sample counts by the square of its shortest side. */
static double misfit(const device *d, const sample_list *samples) {
  double sum = 0;
  for (const cost_sample *s = samples->at; s < samples->at + samples->count; s++) {
    if (s->plan.engine != &residue_engine || s->state != TIMED || s->shape.is_held_out)
      continue;
    double measured = s->kernel + s->packing + (double)s->packing_launches * launch_nanoseconds(d);
    double weight = (double)min64(s->shape.depth, min64(s->shape.rows, s->shape.columns));
    sum += weight * weight * fabs(log(estimate_by_engine(d, s) / measured));
  }
  return sum;
}

void fit_integer_costs(device *d, const sample_list *samples) {
  enum { STEPS_PER_DOUBLING = 32, DOUBLINGS = 4 };
  const gemm_engine *e = engine_for_integers(d);
  static device before, trial;
  before = trial = *d;
  double least = misfit(d, samples);
  for (int step = -DOUBLINGS * STEPS_PER_DOUBLING; e && least > 0 && step <= DOUBLINGS * STEPS_PER_DOUBLING; step++) {
    scale_costs(&trial, &before, e, exp2((double)step / STEPS_PER_DOUBLING));
    double error = misfit(&trial, samples);
    if (error < least) {
      least = error;
      *d = trial;
    }
  }
}
