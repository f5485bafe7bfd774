/* Shares a batch of vectors out among work-groups, for the kernels built on kernels/level1/walk.h. */
#pragma once
#include "core/routine.h"
#include "kernels/level1/walk_layout.h"

/* What a family asks of the walk. */
typedef struct {
  int64_t members, length;
  int group_size;      /* the most that is wanted on a GPU; a power of two */
  int depth;           /* the loads of each operand that a GPU work-item has in flight */
  int64_t most_groups; /* members are not cut into more chunks than give this many work-groups */
  int64_t least_steps; /* the rounds of loads that make it worth cutting a member on a GPU */
  int streams;         /* the vectors that are read or written */
  bool interleaved;    /* neighbouring members lie closer together than neighbouring elements */
} walk;

/* The size of the groups that this pass runs when so many work-items are wanted. */
int group_size_within(const routine *r, int wanted);

program walk_program(const routine *r, const char *source, const walk *w);
partition partition_walk(const routine *r, const walk *w);

/* The launch for a partition, or for one chunk of each member. */
grid walk_grid(const routine *r, const walk *w, const partition *d, int64_t chunks);

/* The launch of a kernel whose work-items work alone. */
grid grid_of_items(const routine *r, int64_t items);

static inline bool is_interleaved(const kiln_vector *x) {
  return x->length > 1 && x->batch[0].stride != 0 && abs64(x->batch[0].stride) < abs64(x->stride);
}
