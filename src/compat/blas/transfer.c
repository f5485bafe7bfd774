/* Moves operands between the caller's arrays and the device.
 *
 * On the device they lie one after another in the arena, without their gaps. The arena is filled and emptied a stage at
 * a time through pinned memory, by several threads, since one alone copies far more slowly than the bus. Only elements
 * that BLAS may write are copied back. */
#include "face.h"
#include "os/integer.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 256 };

/* An operand, as lines of adjacent elements. Sizes and places are in bytes. */
typedef struct {
  char *host;
  int64_t lines, length, pitch;
  int64_t start;        /* in the arena */
  int64_t element_size; /* with a triangle, line i keeps the elements from i on (KILN_LOWER), or up to i */
  uint32_t triangle;
  bool is_read, is_written;
} region;

typedef struct {
  region regions[MOST_VIEWS];
  int count;
  int64_t size;
} layout;

/* Finds where a view's elements lie on the host, and changes it to where they will lie in the arena. */
static region place(kiln_matrix *view, int64_t start) {
  int64_t size = (int64_t)kiln_type_size(view->type), rows = view->rows, columns = view->columns;
  region r = {.host = host_address(view), .lines = 1, .start = start, .element_size = size};
  view->offset = start / size;
  if (rows == 0 || columns == 0)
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

static layout lay_out(blas_work *work) {
  layout l = {.count = work->view_count};
  for (int i = 0; i < l.count; i++) {
    region *r = &l.regions[i];
    *r = place(&work->views[i], round_up(l.size, ALIGNMENT));
    r->is_read = work_reads(work, i);
    r->is_written = work_writes(work, i);
    l.size = r->start + min64(saturating_product(r->lines, r->length), INT64_MAX / 8);
  }
  return l;
}

static layout layout_of(blas_work work) { return lay_out(&work); }

int64_t staged_size(const blas_work *work) { return layout_of(*work).size; }

/* A peek copies the outputs from the host, as if to send them. */
typedef enum { SEND_INPUTS, FETCH_OUTPUTS, PEEK_AT_OUTPUTS } direction;

static bool takes_part(const region *r, direction way) {
  return r->length > 0 && (way == SEND_INPUTS ? r->is_read : r->is_written);
}

/* The part of the arena that holds all the operands that take part. */
static void span(const layout *l, direction way, int64_t *first, int64_t *end) {
  *first = *end = 0;
  for (const region *r = l->regions; r < l->regions + l->count; r++)
    if (takes_part(r, way)) {
      *first = *end ? *first : r->start;
      *end = r->start + r->lines * r->length;
    }
}

/* Copies between the host's arrays and a stage that stands for the arena's bytes from `first` to `end`. */
static void copy_stage(const layout *l, direction way, char *stage, int64_t first, int64_t end) {
  for (const region *r = l->regions; r < l->regions + l->count; r++) {
    if (!takes_part(r, way))
      continue;
    int64_t line = max64(first - r->start, 0) / r->length;
    for (int64_t start = r->start + line * r->length; line < r->lines && start < end; line++, start += r->length) {
      int64_t from = max64(first - start, r->triangle == KILN_LOWER ? line * r->element_size : 0);
      int64_t to = min64(end - start, r->triangle == KILN_UPPER ? (line + 1) * r->element_size : r->length);
      if (from >= to)
        continue;
      char *host = r->host + line * r->pitch + from, *staged = stage + (start + from - first);
      memcpy(way == FETCH_OUTPUTS ? host : staged, way == FETCH_OUTPUTS ? staged : host, (size_t)(to - from));
    }
  }
}

typedef struct {
  const host_device *device;
  const layout *layout;
  direction way;
  int64_t first, end;
  char *saved; /* if set, it takes the arena's place */
  atomic_int next_copier, error;
  atomic_int_least64_t next_stage;
} transfer;

static void *copy_stages(void *shared) {
  transfer *t = shared;
  const host_device *d = t->device;
  char *stage = d->stages + (size_t)t->next_copier++ * STAGE_SIZE;
  for (int64_t first; !t->error && (first = t->first + t->next_stage++ * STAGE_SIZE) < t->end;) {
    int64_t end = min64(first + STAGE_SIZE, t->end);
    size_t size = (size_t)(end - first);
    cl_int error = CL_SUCCESS;
    if (t->saved) {
      copy_stage(t->layout, t->way, t->saved + (first - t->first), first, end);
    } else if (t->way == SEND_INPUTS) {
      cl_bool is_stage_reused = t->end - t->first > STAGE_SIZE; /* otherwise only by later commands of the queue */
      copy_stage(t->layout, t->way, stage, first, end);
      error = clEnqueueWriteBuffer(d->queue, d->arena, is_stage_reused, (size_t)first, size, stage, 0, NULL, NULL);
    } else {
      error = clEnqueueReadBuffer(d->queue, d->arena, CL_TRUE, (size_t)first, size, stage, 0, NULL, NULL);
      if (!error)
        copy_stage(t->layout, t->way, stage, first, end);
    }
    if (error)
      t->error = error;
  }
  return NULL;
}

static cl_int move(const host_device *d, const layout *l, direction way, void *saved) {
  transfer t = {.device = d, .layout = l, .way = way, .saved = saved};
  span(l, way, &t.first, &t.end);
  int64_t stages = divide_up(t.end - t.first, STAGE_SIZE);
  pthread_t helpers[MOST_COPIERS];
  int count = 0;
  while (count < min64(d->copiers, stages) - 1 && !pthread_create(&helpers[count], NULL, copy_stages, &t))
    count++;
  copy_stages(&t);
  while (count > 0)
    pthread_join(helpers[--count], NULL);
  return t.error;
}

bool run_staged(host_device *d, const blas_work *work) {
  blas_work staged = *work;
  layout l = lay_out(&staged);
  if (!reserve_arena(d, l.size))
    return false;
  for (int i = 0; i < l.count; i++)
    staged.views[i].buffer = d->arena;
  cl_int error = move(d, &l, SEND_INPUTS, NULL);
  kiln_status status = error ? KILN_SUCCESS : enqueue(&staged, d->queue, NULL);
  if (!error && !status)
    error = move(d, &l, d->is_rehearsing ? PEEK_AT_OUTPUTS : FETCH_OUTPUTS, NULL);
  if (!error && !status)
    return true;
  clFinish(d->queue);
  return status ? device_fails("%s", kiln_last_error()) : device_fails("a transfer gave OpenCL error %d", error);
}

bool run_undoably(bool (*run)(host_device *, const blas_work *), host_device *d, const blas_work *work) {
  layout l = layout_of(*work);
  for (region *r = l.regions; r < l.regions + l.count; r++)
    r->is_written &= r->is_read; /* the host BLAS will overwrite the others */
  int64_t first, end;
  span(&l, FETCH_OUTPUTS, &first, &end);
  char *saved = malloc((size_t)max64(end - first, 1));
  if (!saved)
    return device_fails("the host has no room for a copy of the output");
  move(d, &l, PEEK_AT_OUTPUTS, saved);
  bool has_run = run(d, work);
  if (!has_run)
    move(d, &l, FETCH_OUTPUTS, saved);
  free(saved);
  return has_run;
}
