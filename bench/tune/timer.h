/* Times samples on the device, and checks their results. */
#pragma once
#include "samples.h"

/* Makes the operands, and measures the device's own costs. */
device_cost open_timer(const device *d);

/* Times a sample unless that has been tried. It is unusable if the call fails or takes another plan. Quits if a result
 * is wrong, since the library must not be steered towards that plan or away from it in silence. */
void time_sample(cost_sample *s);
