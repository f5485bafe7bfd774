/* Fits costs to timed samples, through the cost model itself. Nothing here needs a driver. */
#pragma once
#include "samples.h"

/* Sets the cost of each of a type's tilings, and of each table's packing, that has enough timed samples which are not
 * held out. A table that serves several types is fitted to the first of them in the list. The costs go into the
 * device's profile, where those of the device itself should be already. */
void fit_costs(device *d, const sample_list *samples, kiln_type type);

/* INT8 products arise only inside the residue engine, and so are not timed. Their kernel is that of 16-bit products, so
 * they get the H100's costs in the proportion that the largest 16-bit tiling's fitted step has to its step there. */
void infer_integer_costs(device *d, const measured_costs *fitted);
