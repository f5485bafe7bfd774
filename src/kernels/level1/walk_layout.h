/* What the host passes to the map and reduce kernels. Both compilers read this file. */
#pragma once
#include "kernels/common/layouts.h"

/* How a batch of vectors is shared out. Each member is cut into chunks of `chunk_length` elements, and a work-group
 * takes the same chunk of members_per_group members: on a CPU one after another, and on a GPU with a team of work-items
 * each. */
typedef struct {
  int64_t members, length, chunk_length;
  int32_t chunks, members_per_group;
  int32_t team_log2, task_ranges; /* for common/task_ranges.h */
} partition;

typedef struct {
  partition partition;
  vector_layout x, w, y, parameters;
} map_layout;

/* A kiln_axpy_item in the kernel's precision. */
typedef struct {
  int64_t x_offset, y_offset;
  host_number alpha;
} map_item;

typedef struct {
  partition partition;
  vector_layout x, y, result;
  int64_t partials_offset; /* in bytes, within the scratch buffer */
  int64_t only_merges;     /* the second launch, on a device without a fence */
} reduce_layout;

/* The room in scratch for the partial result of a chunk. */
enum { PARTIAL_BYTES = 48 };
