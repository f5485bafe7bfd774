/* The costs that the cost model starts from: those in the device's profile, or else those that are shipped. */
#pragma once
#include "gemm/tiling.h"

extern const labelled_cost h100_costs[];
extern const int h100_cost_count;

/* Of a tiling, or for null of the table's packing. */
cost_label label_of(const char *engine, const tiling_table *table, const tiling *t);

/* The measured cost of a tiling, or else an estimate from its size. */
tiling_cost cost_of(const device *d, const char *engine, const tiling_table *table, const tiling *t);

/* The measured cost of packing for a table, or else an estimate from the format's launches and traffic. */
panel_cost packing_cost_of(const device *d, const char *engine, const tiling_table *table, const gemm_format *format);

/* Two devices that agree on this have the same costs of tilings. */
static inline uint64_t identity_of_costs(const device *d) {
  return d->profile.costs.fingerprint ^ (uintptr_t)d->arch.name;
}

/* What a launch adds to the one before it. */
static inline int launch_nanoseconds(const device *d) {
  enum { TYPICAL = 4600 };
  return d->profile.costs.device.launch ? d->profile.costs.device.launch : TYPICAL;
}

/* The speed of the whole device's memory. */
static inline int bytes_per_nanosecond(const device *d) {
  int measured = d->profile.costs.device.gigabytes_per_second;
  return measured ? measured : (int)max64((int64_t)(d->arch.gigabytes_per_second * (float)d->compute_units), 1);
}
