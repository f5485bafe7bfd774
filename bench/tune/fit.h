/* Fits costs to timed samples, through the cost model itself. Nothing here needs a driver. */
#pragma once
#include "samples.h"

/* Sets the cost of each of a type's tilings, and of each table's packing, that has enough timed samples which are not
 * held out. A table that serves several types is fitted to the first of them in the list. The costs go into the
 * device's profile, where those of the device itself should be already. */
void fit_costs(device *d, const sample_list *samples, kiln_type type);

/* INT8 products arise only inside the residue engine. This scales the costs of the INT8 tilings that it uses, until the
 * model's times for that engine's samples agree with their timings. */
void fit_integer_costs(device *d, const sample_list *samples);
