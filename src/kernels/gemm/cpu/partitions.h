/* Cuts C into partitions that hold equally many of the elements to compute, also when those form a triangle. */
#pragma once
#include "kernels/common/span.h"
#include "kernels/gemm/problem.h"

/* The rows in which these columns have elements to compute, from a multiple of `granule`. */
INLINE span wanted_rows(destination d, span rows, span columns, int granule) {
  if (TRIANGULAR && d.flags & LAYOUT_LOWER)
    rows.first = max(rows.first, columns.first / granule * granule);
  else if (TRIANGULAR)
    rows.end = min(rows.end, columns.end);
  return rows;
}

/* How many elements of a triangle lie within its first rows and first columns. */
INLINE long corner_area(bool is_lower, long rows, long columns) {
  long diagonal = min(rows, columns);
  return diagonal * (is_lower ? rows : columns) - diagonal * (diagonal - 1) / 2;
}

/* Where partition `index` begins, when the triangle's rows are cut into `partitions` by their elements in these
 * columns. */
INLINE long triangle_cut(bool is_lower, long order, span columns, long index, long partitions, int granule) {
  long whole = corner_area(is_lower, order, columns.end) - corner_area(is_lower, order, columns.first);
  long low = 0, high = (order + granule - 1) / granule;
  while (low < high) {
    long middle = (low + high) / 2, rows = middle * granule + granule / 2;
    if (corner_area(is_lower, rows, columns.end) - corner_area(is_lower, rows, columns.first) <
        whole / partitions * index)
      low = middle + 1;
    else
      high = middle;
  }
  return low * granule;
}

/* The rows of one partition of these columns. Cuts fall on multiples of `granule`. */
INLINE span partition_of_rows(bool is_lower, long rows, span columns, long index, long partitions, int granule) {
  long cuts[2] = {0, rows};
  for (int side = 0; side < 2; side++) {
    long cut = index + side;
    if (cut > 0 && cut < partitions)
      cuts[side] = TRIANGULAR ? triangle_cut(is_lower, rows, columns, cut, partitions, granule)
                              : (rows + granule - 1) / granule * cut / partitions * granule;
  }
  return (span){cuts[0], min(cuts[1], rows)};
}
