/* Fits costs to timed samples, through the cost model itself. Nothing here needs a driver. */
#pragma once
#include "samples.h"

/* Sets the cost of each tiling, and of each table's packing, that has enough timed samples which are not held out. The
 * device's profile has the costs to add to, with those of the device itself already measured. */
void fit_costs(device *d, const sample_list *samples);
