#include "layout.h"
#include "os/integer.h"
#include <string.h>

enum { ALIGNMENT = 256 };

/* Finds where a view's elements lie on the host, and changes it to where they will lie in the arena. */
static region place(kiln_matrix *view, int64_t start) {
  int64_t size = (int64_t)kiln_type_size(view->type), rows = view->rows, columns = view->columns;
  region r = {.host = host_address(view), .lines = 1, .start = start, .element_size = size};
  view->offset = start / size;
  if (rows <= 0 || columns <= 0)
    return r;
  if (view->flags & KILN_PACKED) {
    r.length = rows * (rows + 1) / 2 * size;
  } else if (view->flags & KILN_BAND) {
    int64_t last_row = min64(rows, columns + view->subdiagonals) - 1;
    int64_t last_column = min64(columns, rows + view->superdiagonals) - 1;
    r.length = (last_row * view->row_stride + last_column * view->column_stride + 1) * size;
  } else {
    bool by_rows = rows == 1 ? view->column_stride == 1 : view->row_stride != 1;
    kiln_matrix lines = by_rows ? kiln_transpose(*view) : *view;
    r.lines = lines.columns;
    r.length = lines.rows * size;
    r.pitch = lines.column_stride * size;
    r.triangle = lines.flags & (KILN_LOWER | KILN_UPPER);
    lines.row_stride = 1;
    lines.column_stride = lines.rows;
    *view = by_rows ? kiln_transpose(lines) : lines;
  }
  return r;
}

static int64_t size_of(const region *r) { return min64(saturating_product(r->lines, r->length), INT64_MAX / 16); }

layout lay_out_after(const layout *previous, const blas_work *work, int shared) {
  layout l = {*work, .end = previous ? previous->end : 0};
  for (int i = 0; i < work->view_count; i++) {
    if (previous && i == shared) {
      l.work.views[i] = previous->work.views[i];
      continue;
    }
    region *r = &l.regions[i];
    *r = place(&l.work.views[i], round_up(l.end, ALIGNMENT));
    r->is_read = work_reads(work, i);
    r->is_written = work_writes(work, i);
    l.end = r->start + size_of(r);
  }
  return l;
}

layout lay_out(const blas_work *work) { return lay_out_after(NULL, work, 0); }

int64_t staged_size(const blas_work *work) { return lay_out(work).end; }

int64_t moved_size(const blas_work *work) {
  layout l = lay_out(work);
  int64_t size = 0;
  for (const region *r = l.regions; r < l.regions + work->view_count; r++)
    size += (r->is_read + r->is_written) * size_of(r);
  return size;
}

/* Blocks of one matrix interleave without touching. They have one pitch, and within it they take different bytes. */
static bool may_overlap(region a, region b) {
  region *both[] = {&a, &b};
  for (int i = 0; i < 2; i++) { /* a negative increment starts from the last element */
    both[i]->host += min64(both[i]->pitch, 0) * (both[i]->lines - 1);
    both[i]->pitch = both[i]->lines > 1 ? abs64(both[i]->pitch) : 0;
  }
  int64_t distance = (int64_t)((uintptr_t)b.host - (uintptr_t)a.host), pitch = max64(a.pitch, b.pitch);
  if (distance >= (a.lines - 1) * a.pitch + a.length || -distance >= (b.lines - 1) * b.pitch + b.length)
    return false;
  if (pitch == 0 || (a.pitch && b.pitch && a.pitch != b.pitch))
    return true;
  int64_t shift = (distance % pitch + pitch) % pitch;
  return shift < a.length || shift + b.length > pitch;
}

/* Integers are left out, since the views of pivots and indices do not have the caller's width. */
static bool holds_numbers(const layout *l, int view) {
  return l->regions[view].length > 0 && l->regions[view].host && l->work.views[view].type < KILN_I32;
}

bool has_overlap(const blas_work *work) {
  layout l = lay_out(work);
  for (int i = 0; i < work->view_count; i++)
    for (int j = 0; j < i; j++)
      if ((l.regions[i].is_written || l.regions[j].is_written) && holds_numbers(&l, i) && holds_numbers(&l, j) &&
          may_overlap(l.regions[i], l.regions[j]))
        return true;
  return false;
}

static bool moves(const region *r, direction way) {
  return r->length > 0 && (way == SEND_INPUTS ? r->is_read : r->is_written);
}

byte_range moved_range(const layout *l, direction way) {
  byte_range range = {0, 0};
  for (const region *r = l->regions; r < l->regions + l->work.view_count; r++)
    if (moves(r, way))
      range = (byte_range){range.end ? range.first : r->start, r->start + size_of(r)};
  return range;
}

void copy_range(const layout *l, direction way, char *buffer, byte_range range) {
  for (const region *r = l->regions; r < l->regions + l->work.view_count; r++) {
    if (!moves(r, way))
      continue;
    int64_t line = max64(range.first - r->start, 0) / r->length, start = r->start + line * r->length;
    for (; line < r->lines && start < range.end; line++, start += r->length) {
      int64_t from = max64(range.first - start, r->triangle == KILN_LOWER ? line * r->element_size : 0);
      int64_t to = min64(range.end - start, r->triangle == KILN_UPPER ? (line + 1) * r->element_size : r->length);
      if (from >= to)
        continue;
      char *host = r->host + line * r->pitch + from, *staged = buffer + (start + from - range.first);
      memcpy(way == FETCH_OUTPUTS ? host : staged, way == FETCH_OUTPUTS ? staged : host, (size_t)(to - from));
    }
  }
}
