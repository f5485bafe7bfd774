/* Operands cross the bus in chunks, through pinned staging buffers. Several threads copy to and from those, since one
 * alone is far slower than the bus. A large GEMM is cut into panels of C, so that one panel is sent and another is
 * fetched while a third is multiplied.
 *
 * All this is one ordered list of steps. A thread takes the next step, and waits for those that it depends on. These
 * are all earlier in the list, so any number of threads will finish it. */
#include "transfer.h"
#include "layout.h"
#include "os/integer.h"
#include "os/os.h"
#include <stdlib.h>
#include <sys/mman.h>

enum {
  MOST_PANELS = 8,
  LEAST_PANEL_WIDTH = 1024, /* a thinner product would not fill a GPU */
  FETCH_LAG = 4             /* the panels that are sent ahead of the one being fetched */
};

/* A phase has a step for each chunk of its range, or one to compute. */
typedef struct phase {
  const layout *panel;
  bool computes;
  direction way;
  byte_range range;
  const struct phase *after[2];
  int64_t steps, taken, finished;
} phase;

typedef struct {
  const host_device *device;
  char *saved; /* if set, the steps copy to and from this host memory, and not the device */
  phase phases[3 * MOST_PANELS];
  int phase_count, current, threads;
  os_mutex lock;
  os_condition progress;
  char failure[FAILURE_SIZE];
} pipeline;

static size_t size_of(byte_range range) { return (size_t)(range.end - range.first); }

static bool succeeds(cl_int error) { return !error || device_fails("a transfer gave OpenCL error %d", error); }

static bool send(const host_device *d, cl_command_queue queue, const layout *l, char *staging, byte_range chunk,
                 cl_bool waits) {
  copy_range(l, SEND_INPUTS, staging, chunk);
  return size_of(chunk) == 0 || succeeds(clEnqueueWriteBuffer(queue, d->arena, waits, (size_t)chunk.first,
                                                              size_of(chunk), staging, 0, NULL, NULL));
}

static bool fetch(const host_device *d, cl_command_queue queue, const layout *l, char *staging, byte_range chunk) {
  if (!succeeds(
          clEnqueueReadBuffer(queue, d->arena, CL_TRUE, (size_t)chunk.first, size_of(chunk), staging, 0, NULL, NULL)))
    return false;
  copy_range(l, FETCH_OUTPUTS, staging, chunk);
  return true;
}

bool start_routine(const host_device *d, const layout *l, cl_event *done) {
  blas_work work = l->work;
  for (int i = 0; i < work.view_count; i++)
    work.views[i].buffer = d->arena;
  return enqueue(&work, d->queue, done) == KILN_SUCCESS || device_fails("%s", kiln_last_error());
}

static bool compute(const host_device *d, const layout *l) {
  cl_event done;
  if (!start_routine(d, l, &done))
    return false;
  clFlush(d->queue);
  cl_int error = clWaitForEvents(1, &done);
  clReleaseEvent(done);
  return !error || device_fails("a kernel gave OpenCL error %d", error);
}

static bool run_step(const pipeline *p, const phase *f, int64_t step, char *staging) {
  const host_device *d = p->device;
  if (f->computes)
    return compute(d, f->panel);
  int64_t first = f->range.first + step * CHUNK_SIZE;
  byte_range chunk = {first, min64(first + CHUNK_SIZE, f->range.end)};
  if (p->saved) {
    copy_range(f->panel, f->way, p->saved + (first - f->range.first), chunk);
    return true;
  }
  return f->way == SEND_INPUTS ? send(d, d->send_queue, f->panel, staging, chunk, CL_TRUE)
                               : fetch(d, d->fetch_queue, f->panel, staging, chunk);
}

static bool is_finished(const phase *f) { return !f || f->finished == f->steps; }

static void run_steps(void *shared) {
  pipeline *p = shared;
  os_lock(&p->lock);
  char *staging = p->device->staging + (size_t)p->threads++ * CHUNK_SIZE;
  while (p->current < p->phase_count && !*p->failure) {
    phase *f = &p->phases[p->current];
    if (f->taken == f->steps) {
      p->current++;
      continue;
    }
    int64_t step = f->taken++;
    while (!(is_finished(f->after[0]) && is_finished(f->after[1])) && !*p->failure)
      os_wait(&p->progress, &p->lock);
    if (*p->failure)
      break;
    os_unlock(&p->lock);
    bool has_run = run_step(p, f, step, staging);
    os_lock(&p->lock);
    if (!has_run)
      snprintf(p->failure, sizeof p->failure, "%s", device_failure());
    if (++f->finished == f->steps || !has_run)
      os_wake_all(&p->progress);
  }
  os_unlock(&p->lock);
}

static bool run_pipeline(pipeline *p) {
  int64_t most_steps = 0;
  for (int i = 0; i < p->phase_count; i++)
    most_steps = max64(most_steps, p->phases[i].steps);
  run_on_threads(min64(p->device->copiers, most_steps), run_steps, p);
  return !*p->failure || device_fails("%s", p->failure);
}

static const phase *add_phase(pipeline *p, phase f) {
  p->phases[p->phase_count] = f;
  return &p->phases[p->phase_count++];
}

static const phase *add_copy(pipeline *p, const layout *panel, direction way, const phase *after) {
  byte_range range = moved_range(panel, way);
  return add_phase(p, (phase){panel, .way = way, .range = range, .after = {after},
                              .steps = divide_up(range.end - range.first, CHUNK_SIZE)});
}

/* A panel takes whole lines of C, and the part of A or B that goes with them. The other one is sent with the first. */
static int cut_into_panels(const blas_work *work, layout panels[MOST_PANELS]) {
  if (work->routine != GEMM) {
    panels[0] = lay_out(work);
    return 1;
  }
  const kiln_matrix *c = &work->views[2];
  bool by_rows = c->row_stride > c->column_stride;
  int64_t lines = by_rows ? c->rows : c->columns;
  int64_t chunks = saturating_product(c->rows, c->columns * (int64_t)kiln_type_size(c->type)) / CHUNK_SIZE;
  int64_t width = round_up(divide_up(lines, clamp64(min64(lines / LEAST_PANEL_WIDTH, chunks), 1, MOST_PANELS)), 256);
  int count = 0, shared = by_rows ? 1 : 0;
  for (int64_t first = 0; first < lines; first += width, count++) {
    blas_work panel = *work;
    for (int i = 0; i < 3; i++) {
      kiln_matrix *v = &panel.views[i];
      if (i == shared)
        continue;
      v->offset += first * (by_rows ? v->row_stride : v->column_stride);
      *(by_rows ? &v->rows : &v->columns) = min64(width, lines - first);
    }
    panels[count] = lay_out_after(count ? &panels[count - 1] : NULL, &panel, shared);
  }
  return count;
}

static bool run_panels(const host_device *d, const layout *panels, int count) {
  pipeline p = {d, .lock = OS_MUTEX_INIT, .progress = OS_CONDITION_INIT};
  const phase *computed[MOST_PANELS] = {0};
  for (int i = 0; i < count + FETCH_LAG; i++) {
    if (i < count) {
      const phase *sent = add_copy(&p, &panels[i], SEND_INPUTS, NULL);
      computed[i] = add_phase(&p, (phase){&panels[i], .computes = true, .after = {p.phases, sent}, .steps = 1});
    }
    if (i >= FETCH_LAG)
      add_copy(&p, &panels[i - FETCH_LAG], FETCH_OUTPUTS, computed[i - FETCH_LAG]);
  }
  return run_pipeline(&p);
}

/* One queue keeps the three commands in order, so the host waits only once. */
static bool run_in_one_chunk(const host_device *d, const layout *l) {
  return send(d, d->queue, l, d->staging, moved_range(l, SEND_INPUTS), CL_FALSE) && start_routine(d, l, NULL) &&
         fetch(d, d->queue, l, d->staging, moved_range(l, FETCH_OUTPUTS));
}

bool run_staged(host_device *d, const blas_work *work) {
  layout panels[MOST_PANELS];
  int count = cut_into_panels(work, panels);
  if (count == 0)
    return true;
  int64_t size = panels[count - 1].end;
  if (!reserve_arena(d, size))
    return false;
  bool has_run = size <= CHUNK_SIZE ? run_in_one_chunk(d, panels) : run_panels(d, panels, count);
  if (!has_run)
    clFinish(d->queue);
  return has_run;
}

static void copy_outputs(const host_device *d, const layout *l, direction way, void *saved) {
  pipeline p = {d, saved, .lock = OS_MUTEX_INIT, .progress = OS_CONDITION_INIT};
  add_copy(&p, l, way, NULL);
  run_pipeline(&p);
}

/* Page faults would take longer than the copy, so a large one asks for huge pages. */
static void *allocate_copy(size_t size) {
  enum { HUGE_PAGE = 2 << 20 };
  void *copy = NULL;
  if (size < HUGE_PAGE)
    return malloc(size + 1);
  if (!posix_memalign(&copy, HUGE_PAGE, size))
    madvise(copy, size, MADV_HUGEPAGE);
  return copy;
}

bool run_undoably(bool (*run)(host_device *, const blas_work *), host_device *d, const blas_work *work) {
  layout l = lay_out(work);
  for (region *r = l.regions; r < l.regions + work->view_count; r++)
    r->is_written &= r->is_read; /* an output that is not also an input needs no copy */
  void *saved = allocate_copy(size_of(moved_range(&l, SAVE_OUTPUTS)));
  if (!saved)
    return device_fails("the host has no room for a copy of the output");
  copy_outputs(d, &l, SAVE_OUTPUTS, saved);
  bool has_run = run(d, work);
  if (!has_run)
    copy_outputs(d, &l, FETCH_OUTPUTS, saved);
  free(saved);
  return has_run;
}
