/* What kiln-tune measures of a GPU for GEMM's cost model. A profile may hold such costs, and gemm/costs has those that
 * are shipped. Times are in nanoseconds. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The first two are what a step of the main loop, and the start and epilogue of a tile, add to a busy compute unit's
 * work. The latencies are how long those take a group that has the unit to itself, and count only where several groups
 * can share a unit. */
typedef struct {
  int step, tile, step_latency, tile_latency;
} tiling_cost;

/* Of all the launches that pack a panel: a fixed time, and one for each MiB of scratch that the panel takes. */
typedef struct {
  int fixed, per_mib;
} panel_cost;

/* What a launch adds to the one before it, and the speed of the whole device's memory. */
typedef struct {
  int launch, gigabytes_per_second;
} device_cost;

enum { LABEL_SIZES = 5, MOST_COST_VALUES = 4, MAX_COSTS = 192, LARGEST_COST = 1000000000 };

/* Names one tiling of an engine's table by the rows, columns and depth of its tile, and the rows and columns of its
 * part. With all of those zero, it names the table's packing. The names are padded with zeros. */
typedef struct {
  char engine[12], table[24];
  int size[LABEL_SIZES];
} cost_label;

typedef struct {
  cost_label label;
  union {
    tiling_cost tiling;
    panel_cost packing;
    int values[MOST_COST_VALUES];
  };
} labelled_cost;

typedef struct {
  uint64_t fingerprint; /* of the rest, for those who remember what follows from it; 0 if there are no costs */
  device_cost device;   /* zeros if it was not measured */
  int count;
  labelled_cost entries[MAX_COSTS];
} measured_costs;

static inline bool labels_packing(const cost_label *label) { return label->size[0] == 0; }

/* The sizes go first, since they mostly differ. */
static inline bool same_label(const cost_label *a, const cost_label *b) {
  return memcmp(a->size, b->size, sizeof a->size) == 0 && memcmp(a, b, sizeof *a) == 0;
}

/* Null if no entry has the label. */
const labelled_cost *find_cost(const labelled_cost *entries, int count, const cost_label *label);

/* Adds an entry, or replaces the one with its label. Returns false if there is no room. */
bool set_cost(measured_costs *costs, const labelled_cost *entry);

void set_device_cost(measured_costs *costs, device_cost cost);

/* The names in a profile of each kind's values, in their order, ending with null. */
extern const char *const tiling_cost_names[], *const packing_cost_names[], *const device_cost_names[];

static inline const char *const *names_of_values(const cost_label *label) {
  return labels_packing(label) ? packing_cost_names : tiling_cost_names;
}
