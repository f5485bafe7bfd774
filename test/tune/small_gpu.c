/* Linked into a copy of kiln-tune, this makes any device a GPU with one tiling, no split-K and little memory. A fit
 * then takes seconds, and its verdict does not depend on timings. */
#include "os/compiler.h"
#include "runtime/device.h"
#include "runtime/settings.h"

static void as_small_gpu(device *d) {
  d->is_cpu = false;
  d->arch = device_classes[CLASS_UNKNOWN];
  d->vector_bytes = 16;
  d->max_group_size = 32;
  d->features &= FEATURE_DISK_CACHE;
  d->max_allocation = 64 << 10;
  d->scratch_limit = 0;
}

AT_LOAD static void disguise(void) { device_disguise = as_small_gpu; }
