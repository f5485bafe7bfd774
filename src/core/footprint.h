/* Where a view lies in its buffer: how far it reaches, and whether it meets itself or another view.
 *
 * Deciding whether strided views overlap is a knapsack problem, so the tests here are one-sided. They answer true only
 * with a proof, and never refuse a valid call. The search for a proof is exact for the blocks, triangles, rows, columns
 * and batches of one matrix, and gives up soon on strides that have nothing in common. */
#pragma once
#include "kiln.h"
#include <stdbool.h>

/* The lowest and highest element offsets that a view stores. */
typedef struct {
  int64_t first, last;
} extent;

/* The elements of a packed triangle, or -1 if their number overflows. */
int64_t packed_size(int64_t order);

/* Measures a view that is not empty. Returns false if the offsets overflow. */
bool measure_extent(const kiln_matrix *view, extent *result);

/* Whether two indices of a measured view provably name one element. */
bool repeats_elements(const kiln_matrix *view);

/* Whether two measured views provably share a byte, when their buffers start at these bytes of one allocation. */
bool views_overlap(const kiln_matrix *a, int64_t a_origin, const kiln_matrix *b, int64_t b_origin);
