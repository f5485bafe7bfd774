/* Plans the launches that run beside a call's others. */
#include "launch.h"

/* With little scratch, products would lose more by sharing it than they gain by overlapping. */
bool routine_expect_forks(routine *r) {
  enum { LEAST_BYTES = 32 << 20 };
  r->side.is_expected |= routine_can(r, FEATURE_SIDE_QUEUE) && r->queue.in_order &&
                         shared_scratch_budget(r) >= r->scratch_peak.bytes + LEAST_BYTES;
  return r->side.is_expected;
}

static void plan_for_units(routine *r, int units) {
  if (own_device(r))
    r->own_device->compute_units = units;
}

/* The side queue belongs to a scratch block, so there is one even if no launch needs it. */
void routine_fork(routine *r, int units) {
  r->side.units = units;
  r->side.is_recording = true;
  r->side.scratch_used_before = r->scratch_used;
  r->scratch_used = SCRATCH_HEADER_BYTES;
  r->scratch_peak.side_bytes = max64(r->scratch_peak.side_bytes, SCRATCH_HEADER_BYTES);
  plan_for_units(r, units);
}

void routine_resume(routine *r) {
  r->side.is_recording = false;
  r->scratch_used = r->side.scratch_used_before;
  plan_for_units(r, r->target->device.compute_units - r->side.units);
}

void routine_join(routine *r) {
  if (!r->side.units)
    return;
  r->side.units = 0;
  r->side.must_join = true;
  plan_for_units(r, r->target->device.compute_units);
}
