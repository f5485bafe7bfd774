#include "footprint.h"
#include "view.h"

enum { VIEW_AXES = 4 };

int64_t packed_size(int64_t order) {
  int64_t size;
  bool overflowed =
      order % 2 ? multiply_overflows(order, order / 2 + 1, &size) : multiply_overflows(order / 2, order + 1, &size);
  return overflowed ? -1 : size;
}

static bool add_product(int64_t *sum, int64_t steps, int64_t stride) {
  int64_t distance;
  return !multiply_overflows(steps, stride, &distance) && !add_overflows(*sum, distance, sum);
}

/* An offset is linear in (i, j), so its extremes lie at the corners of the band: a hexagon, or less. */
static bool measure_band(const kiln_matrix *a, extent *result) {
  int64_t below = stored_subdiagonals(a), above = stored_superdiagonals(a);
  int64_t last_row = min64(a->rows - 1 - below, a->columns - 1) + below;
  int64_t last_column = min64(a->columns - 1 - above, a->rows - 1) + above;
  const int64_t corners[][2] = {{below, 0},
                                {0, above},
                                {last_row, last_row - below},
                                {last_column - above, last_column},
                                {last_row, last_column}};
  for (size_t c = 0; c < COUNT_OF(corners); c++) {
    int64_t offset = a->offset;
    if (!add_product(&offset, corners[c][0], a->row_stride) || !add_product(&offset, corners[c][1], a->column_stride))
      return false;
    result->first = min64(result->first, offset);
    result->last = max64(result->last, offset);
  }
  return true;
}

static bool extend(extent *reach, int64_t count, int64_t stride) {
  return count == 1 || add_product(stride < 0 ? &reach->first : &reach->last, count - 1, stride);
}

static bool measure_member(const kiln_matrix *a, extent *result) {
  if (!(a->flags & VIEW_STRUCTURE))
    return extend(result, a->rows, a->row_stride) && extend(result, a->columns, a->column_stride);
  if (a->flags & KILN_PACKED)
    return packed_size(a->rows) > 0 && extend(result, packed_size(a->rows), 1);
  return measure_band(a, result);
}

bool measure_extent(const kiln_matrix *view, extent *result) {
  *result = (extent){view->offset, view->offset};
  return measure_member(view, result) && extend(result, view->batch[0].count, view->batch[0].stride) &&
         extend(result, view->batch[1].count, view->batch[1].stride) && result->last < INT64_MAX;
}

/* The points that are the sum of index * stride over the axes. Every stride is at least 0. */
typedef struct {
  kiln_batch axes[VIEW_AXES];
} lattice;

/* A lattice of elements that the view certainly stores: all of a dense or packed view, else its diagonal. */
static lattice stored_lattice(const kiln_matrix *a) {
  lattice l = {{{a->rows, a->row_stride}, {a->columns, a->column_stride}, a->batch[0], a->batch[1]}};
  if (a->flags & VIEW_STRUCTURE) {
    int64_t order = min64(a->rows, a->columns);
    l.axes[0] = a->flags & KILN_PACKED ? (kiln_batch){packed_size(order), 1}
                                       : (kiln_batch){order, order > 1 ? a->row_stride + a->column_stride : 0};
    l.axes[1] = (kiln_batch){1, 0};
  }
  for (kiln_batch *axis = l.axes; axis < l.axes + VIEW_AXES; axis++) {
    if (axis->count == 1)
      axis->stride = 0;
    axis->stride = abs64(axis->stride);
  }
  return l;
}

/* Steps along two axes first reach the same element at the least common multiple of their strides. */
static bool axes_collide(kiln_batch a, kiln_batch b) {
  if (a.count == 1 || b.count == 1 || a.stride > (b.count - 1) * b.stride || b.stride > (a.count - 1) * a.stride)
    return false;
  int64_t divisor = greatest_common_divisor(a.stride, b.stride);
  return b.stride / divisor < a.count && a.stride / divisor < b.count;
}

bool repeats_elements(const kiln_matrix *view) {
  lattice l = stored_lattice(view);
  for (int i = 0; i < VIEW_AXES; i++) {
    if (l.axes[i].count == 1)
      continue;
    if (l.axes[i].stride == 0)
      return true;
    for (int j = 0; j < i; j++)
      if (axes_collide(l.axes[i], l.axes[j]))
        return true;
  }
  return false;
}
