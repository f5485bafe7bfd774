/* How the host tells the thin engine's kernel for CPUs to divide a product. */
#pragma once
#include "kernels/common/layouts.h"

enum { MOST_THIN_COLUMNS = 16 };

/* The room for what a work-item goes over again and again: its copy of B if A is K-major, and else its accumulators. It
 * exceeds the L1 cache, since memory is much slower if A's lines are cut short. Dot products have room of their own. */
enum { THIN_CACHED_BYTES = 128 << 10, THIN_DOT_BYTES = 32 << 10 };

typedef struct {
  int64_t blocks, rows; /* C is cut into this many blocks of this many rows, a whole number of pairs of vectors */
  int64_t columns;      /* C's, rounded up to a multiple of those that the kernel takes at once */
  int64_t depth;        /* of the copy of B that goes with a K-major A */
  int64_t task_ranges;
} thin_blocks;
