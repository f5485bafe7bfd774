/* Measures a GPU's costs for GEMM's cost model: compile, time, fit, and judge the new costs against those in use. */
#pragma once
#include "runtime/device.h"

typedef struct {
  const kiln_type *types; /* the most valuable first */
  int type_count;
  const char *timings_path; /* for every timing as CSV; may be null */
  bool is_for_table;        /* a shipped table has no costs of the device itself, so it is judged without them */
} calibration;

/* Gives the profile's costs with the new ones among them. Returns whether those choose plans that are no slower on
 * shapes that they were not fitted to. If the time runs out, the types that were finished count. */
bool calibrate(const device *d, const calibration *wanted, measured_costs *result);

/* Writes costs as the source of gemm/costs/h100.c. */
void write_cost_table(const char *path, const device *d, const measured_costs *costs);
