#include "walk.h"
#include "core/task_ranges.h"

enum {
  MODEST_GROUP = 64,          /* runs if a larger one fails to */
  NVIDIA_REGISTERS = 64,      /* with which a compute unit holds 1024 work-items */
  CPU_GROUPS_PER_CORE = 4,    /* so that a core that starts late holds up little */
  CPU_LEAST_BYTES = 64 << 10, /* less is not worth waking another core for */
  CPU_CHUNK_MULTIPLE = 64,    /* whole cache lines and whole vectors, in any type */
  CPU_MEMBER_ELEMENTS = 32,   /* starting on a member costs as much as this many elements */
};

int group_size_within(const routine *r, int wanted) {
  if (r->device->is_cpu)
    return 1;
  return group_size_up_to(r->device, routine_can(r, FEATURE_LARGE_TILES) ? wanted : (int)min64(wanted, MODEST_GROUP));
}

/* A CPU fills a register with what it computes on, and a GPU fills its widest load with what is stored. */
static int walk_width(const routine *r) {
  return r->device->is_cpu ? vector_width(r->device, r->type) : r->device->vector_bytes / type_size(type_real(r->type));
}

program walk_program(const routine *r, const char *source, const walk *w) {
  program p = routine_program(r, source, NULL);
  define(&p, "VECTOR_WIDTH", walk_width(r));
  define(&p, "DEPTH", w->depth);
  int group_size = group_size_within(r, w->group_size);
  define(&p, "GROUP_SIZE", group_size);
  p.relies_on = group_size > MODEST_GROUP ? FEATURE_LARGE_TILES : FEATURE_NONE;
  p.seconds = streaming_seconds(r->device, r->type, (double)w->members * (double)w->length * w->streams);
  use_fence(&p, r->device);
  /* Left to itself, NVIDIA's compiler either saves registers by waiting for each load, or takes too many. */
  if (w->depth > 1)
    limit_registers(&p, r->device, NVIDIA_REGISTERS);
  return p;
}

static void cut_members(partition *d, int64_t most_chunks, int64_t multiple) {
  d->chunk_length = round_up(divide_up(max64(d->length, 1), clamp64(most_chunks, 1, INT32_MAX)), multiple);
  d->chunks = (int32_t)divide_up(max64(d->length, 1), d->chunk_length);
}

static partition partition_for_cpu(const routine *r, const walk *w) {
  int64_t work = saturating_product(w->members, min64(w->length, INT32_MAX) + CPU_MEMBER_ELEMENTS);
  int64_t groups = clamp64(work / (CPU_LEAST_BYTES / type_size(r->type)), 1,
                           (int64_t)CPU_GROUPS_PER_CORE * r->device->compute_units);
  partition d = {w->members, w->length, .members_per_group = (int32_t)min64(divide_up(w->members, groups), INT32_MAX)};
  cut_members(&d, min64(groups, w->most_groups) / w->members, CPU_CHUNK_MULTIPLE);
  d.task_ranges = (int32_t)task_ranges_for(r, walk_grid(r, w, &d, d.chunks).groups);
  return d;
}

static partition partition_for_gpu(const routine *r, const walk *w) {
  int group_size = group_size_within(r, w->group_size);
  int64_t width = walk_width(r) / type_parts(r->type), per_item = width * w->depth;
  /* A lone vector is done soonest by many work-items, and a large batch by work-items that have enough to do. */
  bool fills_device = w->members >= (int64_t)4 * r->device->compute_units;
  int64_t wanted_team = divide_up(w->length, fills_device ? per_item * w->least_steps : width);
  if (w->interleaved)
    wanted_team = min64(wanted_team, group_size / w->members);
  partition d = {w->members, w->length, .members_per_group = group_size};
  while (d.members_per_group > 1 && INT64_C(1) << d.team_log2 < wanted_team) {
    d.team_log2++;
    d.members_per_group /= 2;
  }
  int64_t round = per_item << d.team_log2;
  int64_t most_chunks = w->most_groups / divide_up(w->members, d.members_per_group);
  cut_members(&d, w->length <= round * w->least_steps ? 1 : most_chunks, round);
  return d;
}

partition partition_walk(const routine *r, const walk *w) {
  return r->device->is_cpu ? partition_for_cpu(r, w) : partition_for_gpu(r, w);
}

grid walk_grid(const routine *r, const walk *w, const partition *d, int64_t chunks) {
  return (grid){divide_up(d->members, d->members_per_group) * chunks, group_size_within(r, w->group_size)};
}

grid grid_of_items(const routine *r, int64_t items) {
  int group_size = group_size_within(r, 32);
  return (grid){divide_up(items, group_size), group_size};
}
