/* A typical GPU of each class, as its driver describes it. Nothing here needs a driver. */
#pragma once
#include "runtime/device.h"

/* The description of a typical device of a class such as CLASS_RDNA, with every feature that it has and no profile. */
device example_device(int class_index);

/* Makes a real device plan as that example does, as far as it can run the result: it keeps its own driver and fence,
 * gains no feature that it lacks, and raises no limit. */
void disguise_as_class(device *d, int class_index);
