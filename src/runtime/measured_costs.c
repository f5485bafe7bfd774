#include "measured_costs.h"

const char *const tiling_cost_names[] = {"step", "tile", "step_latency", "tile_latency", NULL};
const char *const packing_cost_names[] = {"fixed", "per_mib", NULL};
const char *const device_cost_names[] = {"launch", "gigabytes_per_second", NULL};

const labelled_cost *find_cost(const labelled_cost *entries, int count, const cost_label *label) {
  for (int i = 0; i < count; i++)
    if (same_label(&entries[i].label, label))
      return &entries[i];
  return NULL;
}

/* The fingerprint is a hash of every change so far. */
static void note_change(measured_costs *costs, const void *change, size_t size) {
  for (size_t i = 0; i < size; i++)
    costs->fingerprint = ((costs->fingerprint ^ ((const unsigned char *)change)[i]) + 1) * UINT64_C(0x100000001b3);
}

bool set_cost(measured_costs *costs, const labelled_cost *entry) {
  const labelled_cost *old = find_cost(costs->entries, costs->count, &entry->label);
  if (!old && costs->count == MAX_COSTS)
    return false;
  costs->entries[old ? old - costs->entries : costs->count++] = *entry;
  note_change(costs, entry, sizeof *entry);
  return true;
}

void set_device_cost(measured_costs *costs, device_cost cost) {
  costs->device = cost;
  note_change(costs, &cost, sizeof cost);
}
