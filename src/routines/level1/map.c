#include "map.h"

enum { VIEWS = 3, AXES = 3, MOST_DEPTH = 4 };

enum { GROUP_SIZE, DEPTH };
enum { ONE_OUTPUT, TWO_OUTPUTS }; /* the second only where both are contiguous */

static parameter_values defaults(const device *d, kiln_type type, int shape_class) {
  (void)d;
  /* Two outputs reach the speed of memory only if each is written in long bursts. */
  int depth = type_is_16_bit(type) ? 2 : 1;
  return (parameter_values){{[GROUP_SIZE] = 128, [DEPTH] = shape_class == TWO_OUTPUTS ? MOST_DEPTH : depth}};
}

const tunable_family map_family = {"map",
                                   {[GROUP_SIZE] = {"group_size", 32, 512, 0}, [DEPTH] = {"depth", 1, MOST_DEPTH, 0}},
                                   {[ONE_OUTPUT] = {"long", "axpy -s 2^24"}, [TWO_OUTPUTS] = {"pair", "swap -s 2^24"}},
                                   .check = "axpy,rot -s 1001,70001 --offset 0,1",
                                   .applies = is_gpu_that_takes,
                                   .defaults = defaults};

void map_begin(routine *r, const char *name, kiln_type type, cl_command_queue queue, cl_uint wait_count,
               const cl_event *wait_list, cl_event *done) {
  routine_begin(r, name, type, queue, wait_count, wait_list, done);
  r->elementwise = true;
}

static bool varies_by_member(const kiln_vector *v) { return v->batch[0].stride != 0 || v->batch[1].stride != 0; }

static bool members_differ(const map *m) {
  return varies_by_member(&m->alpha.times) || varies_by_member(&m->alpha.over) || varies_by_member(&m->beta.times) ||
         varies_by_member(&m->beta.over) || varies_by_member(&m->parameters);
}

/* One direction through the operands: along the vectors or along a batch dimension. strides[0] is the output's. */
typedef struct {
  int64_t count, strides[VIEWS];
} axis;

static bool goes_before(const axis *a, const axis *b) {
  return a->count > 1 && (b->count == 1 || abs64(a->strides[0]) < abs64(b->strides[0]));
}

static bool continues(const axis *inner, const axis *outer) {
  for (int v = 0; v < VIEWS; v++)
    if (outer->strides[v] != saturating_product(inner->count, inner->strides[v]))
      return false;
  return true;
}

/* Where all members are treated alike, the axes can be taken in the order of memory, and joined where they meet. So a
 * tight batch of short vectors, or of a matrix's rows, runs as one long vector. */
static void rearrange_batch(kiln_vector *const views[VIEWS]) {
  axis axes[AXES] = {
      {.count = views[0]->length}, {.count = views[0]->batch[0].count}, {.count = views[0]->batch[1].count}};
  for (int v = 0; v < VIEWS; v++) {
    axes[0].strides[v] = views[v]->stride;
    axes[1].strides[v] = views[v]->batch[0].stride;
    axes[2].strides[v] = views[v]->batch[1].stride;
  }
  for (int i = 1; i < AXES; i++)
    for (int j = i; j > 0 && goes_before(&axes[j], &axes[j - 1]); j--) {
      axis displaced = axes[j - 1];
      axes[j - 1] = axes[j];
      axes[j] = displaced;
    }
  for (int i = 1; i < AXES && continues(&axes[0], &axes[i]); i++) {
    axes[0].count *= axes[i].count;
    axes[i].count = 1;
  }
  for (int v = 0; v < VIEWS; v++) {
    views[v]->length = axes[0].count;
    views[v]->stride = axes[0].strides[v];
    for (int d = 0; d < 2; d++)
      views[v]->batch[d] = (kiln_batch){axes[d + 1].count, axes[d + 1].strides[v]};
  }
}

/* A profile that has no values for two outputs gives its others. */
static parameter_values values_for(const routine *r, const map *m) {
  const profile *p = &r->device->profile;
  bool is_pair = m->writes_x && m->x.stride == 1 && m->y.stride == 1;
  const parameter_values *tuned = is_pair ? find_tuning(p, (tuning_key){&map_family, r->type, TWO_OUTPUTS}) : NULL;
  tuned = tuned ? tuned : find_tuning(p, (tuning_key){&map_family, r->type, ONE_OUTPUT});
  return tuned ? *tuned : defaults(r->device, r->type, is_pair ? TWO_OUTPUTS : ONE_OUTPUT);
}

static void launch_map(routine *r, const char *source, const map *m) {
  int64_t members = m->items ? m->item_count : batch_members(m->y.batch);
  parameter_values tuned = values_for(r, m);
  walk w = {members,
            m->y.length,
            tuned.of[GROUP_SIZE],
            tuned.of[DEPTH],
            .most_groups = INT64_MAX,
            .least_steps = 1,
            .streams = 3 + (m->writes_x || m->w.buffer),
            .interleaved = is_interleaved(&m->y)};
  program p = walk_program(r, source, &w);
  kiln_vector table = m->parameters;
  if (m->items) {
    uploaded list = routine_upload(r, m->items, (size_t)members * sizeof *m->items);
    table = (kiln_vector){.buffer = list.buffer, .offset = list.offset};
    define(&p, "LISTED", 1);
  }
  map_layout layout = {partition_walk(r, &w), vector_layout_of(&m->x), vector_layout_of(&m->w), vector_layout_of(&m->y),
                       vector_layout_of(&table)};
  ROUTINE_LAUNCH(r, &p, walk_grid(r, &w, &layout.partition, layout.partition.chunks), buffer_arg(m->x.buffer),
                 buffer_arg(m->w.buffer), buffer_arg(m->y.buffer), buffer_arg(table.buffer),
                 buffer_arg(layout.partition.task_ranges ? SCRATCH : NULL), scalar_arg(&m->alpha, r->type),
                 scalar_arg(&m->beta, r->type), STRUCT_ARG(layout));
}

kiln_status map_end(routine *r, const char *source, map *m) {
  kiln_vector *const views[VIEWS] = {&m->y, &m->x, &m->w};
  if (routine_ok(r) && m->y.buffer) {
    if (batch_members(m->y.batch) > 1 && !members_differ(m))
      rearrange_batch(views);
    bool runs_backwards = m->y.stride < 0;
    for (int v = 0; v < VIEWS && runs_backwards; v++)
      *views[v] = kiln_reverse(*views[v]);
  }
  while (routine_attempt(r))
    launch_map(r, source, m);
  return routine_end(r);
}
