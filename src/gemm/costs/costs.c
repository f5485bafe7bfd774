#include "costs.h"

cost_label label_of(const char *engine, const tiling_table *table, const tiling *t) {
  cost_label label = {0};
  if (t)
    label = (cost_label){.size = {t->rows, t->columns, t->depth, t->part_rows, t->part_columns}};
  strncpy(label.engine, engine, sizeof label.engine - 1);
  strncpy(label.table, table->name, sizeof label.table - 1);
  return label;
}

static const labelled_cost *in_profile(const device *d, const cost_label *label) {
  return find_cost(d->profile.costs.entries, d->profile.costs.count, label);
}

/* The cost of a typical tiling of FMA instructions for its work, which is close enough to choose split-K by. */
static tiling_cost estimate(const tiling *t) {
  int step = t->rows * t->columns * t->depth / 150;
  return (tiling_cost){
      .step = step, .tile = t->rows * t->columns / 10, .step_latency = step + 400, .tile_latency = 1500};
}

/* The H100's cost, scaled by the rate of a compute unit of the device's class. Slower arithmetic lengthens a lone
 * group's step by as much as it adds to the work. */
static tiling_cost shipped_cost(const device *d, const tiling_table *table, const cost_label *label, const tiling *t) {
  const labelled_cost *measured = find_cost(h100_costs, h100_cost_count, label);
  tiling_cost cost = measured ? measured->tiling : estimate(t);
  const device_class *h100 = &device_classes[CLASS_HOPPER];
  bool is_double = table->types & (TYPE_BIT(KILN_F64) | TYPE_BIT(KILN_C64));
  float slowdown =
      is_double ? h100->f64_gigaflops / d->arch.f64_gigaflops : h100->f32_gigaflops / d->arch.f32_gigaflops;
  int step = (int)((float)cost.step * slowdown);
  cost.step_latency += (int)max64(step - cost.step, 0);
  cost.step = step;
  return cost;
}

tiling_cost cost_of(const device *d, const char *engine, const tiling_table *table, const tiling *t) {
  cost_label label = label_of(engine, table, t);
  const labelled_cost *own = in_profile(d, &label);
  return own ? own->tiling : shipped_cost(d, table, &label, t);
}

/* The H100's figures hold for its own class alone, since packing is bound by the memory and not by a compute unit. */
panel_cost packing_cost_of(const device *d, const char *engine, const tiling_table *table, const gemm_format *format) {
  if (format == table->format) {
    cost_label label = label_of(engine, table, NULL);
    const labelled_cost *measured = in_profile(d, &label);
    if (!measured && strcmp(d->arch.name, device_classes[CLASS_HOPPER].name) == 0)
      measured = find_cost(h100_costs, h100_cost_count, &label);
    if (measured)
      return measured->packing;
  }
  return (panel_cost){.fixed = (int)min64((int64_t)format->launches * launch_nanoseconds(d), LARGEST_COST),
                      .per_mib = (int)(format->traffic * (1 << 20) / bytes_per_nanosecond(d))};
}
