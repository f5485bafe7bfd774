#include "reduce.h"

/* Merging chunks costs a GPU about this many rounds of loads. */
enum { LEAST_STEPS = 2 };

/* On a driver that cuts long loops short, a work-item may scan this many elements for each unit of longest_side. */
enum { ELEMENTS_PER_SIDE_STEP = 16 };

/* LOADS are in flight for each work-item, over all the inputs. A compute unit should hold all of its groups at once. */
enum { GROUP_SIZE, LOADS, GROUPS_PER_UNIT };

static parameter_values defaults(const device *d, kiln_type type, int shape_class) {
  (void)d, (void)type, (void)shape_class;
  return (parameter_values){{[GROUP_SIZE] = 256, [LOADS] = 4, [GROUPS_PER_UNIT] = 4}};
}

const tunable_family reduce_family = {"reduce",
                                      {[GROUP_SIZE] = {"group_size", 32, 256, 0},
                                       [LOADS] = {"loads", 2, 8, 0},
                                       [GROUPS_PER_UNIT] = {"groups_per_unit", 1, 32, 0}},
                                      {{"long", "dot -s 2^24"}},
                                      .check = "dot,iamax -s 1001,70001 --offset 0,1",
                                      .applies = is_gpu_that_takes,
                                      .defaults = defaults};

void check_reduction(routine *r, reduction *task, kiln_type result_type) {
  routine_writes_vector(r, KILN_OPERAND_RESULT, &task->result, result_type, 1);
  routine_overwrites(r, KILN_OPERAND_RESULT);
  routine_reads_vector(r, KILN_OPERAND_X, &task->x, r->type, task->x.length);
}

static int64_t partial_bytes(const partition *d) { return d->members * d->chunks * PARTIAL_BYTES; }

/* A few short vectors are bound by the time that a GPU takes to step through the kernel's code. Each then gets a group,
 * in which a work-item has up to this many elements in flight. */
enum { SHORT_ELEMENTS = 8 };

static bool are_short(const routine *r, const walk *w) {
  return !r->device->is_cpu && w->members <= r->device->compute_units &&
         w->length <= SHORT_ELEMENTS * group_size_within(r, w->group_size);
}

static void launch_reduction(routine *r, const reduction *task) {
  parameter_values tuned = tuned_values(r->device, &reduce_family, r->type, 0);
  walk w = {r->batches,
            task->x.length,
            tuned.of[GROUP_SIZE],
            .depth = tuned.of[LOADS] / (task->y.type ? 2 : 1),
            .most_groups = min64(SCRATCH_COUNTERS, (int64_t)tuned.of[GROUPS_PER_UNIT] * r->device->compute_units),
            .least_steps = LEAST_STEPS,
            .streams = task->y.type ? 2 : 1,
            .interleaved = is_interleaved(&task->x)};
  bool is_short = are_short(r, &w);
  if (is_short)
    w.depth = (int)divide_up(SHORT_ELEMENTS * type_size(type_arithmetic(r->type)), r->device->vector_bytes);
  partition d =
      is_short ? (partition){w.members, w.length, .chunks = 1, .members_per_group = 1} : partition_walk(r, &w);
  if (d.chunks > 1 && partial_bytes(&d) > routine_scratch_room(r)) {
    w.most_groups = 1;
    d = partition_walk(r, &w);
  }
  if ((d.chunk_length >> d.team_log2) / ELEMENTS_PER_SIDE_STEP > r->device->longest_side)
    routine_fail(r, KILN_SIZE_OVERFLOW, KILN_OPERAND_X, "is too long for %s, which cuts long loops short",
                 r->device->name);
  program p = walk_program(r, task->source, &w);
  for (size_t i = 0; i < COUNT_OF(task->options) && task->options[i].name; i++)
    define(&p, task->options[i].name, task->options[i].value);
  define(&p, "IS_SHORT", is_short);
  bool has_fence = r->device->fence != FENCE_NONE;
  define(&p, "HAS_FENCE", has_fence);

  reduce_layout layout = {d, vector_layout_of(&task->x), vector_layout_of(&task->y),
                          .result = vector_layout_of(&task->result)};
  if (d.chunks > 1)
    layout.partials_offset =
        routine_scratch(r, KILN_I64, partial_bytes(&d) / type_size(KILN_I64)).offset * type_size(KILN_I64);
  int launches = d.chunks > 1 && !has_fence ? 2 : 1;
  for (; layout.only_merges < launches; layout.only_merges++)
    ROUTINE_LAUNCH(r, &p, walk_grid(r, &w, &d, layout.only_merges ? 1 : d.chunks), buffer_arg(task->x.buffer),
                   buffer_arg(task->y.buffer), buffer_arg(task->result.buffer),
                   buffer_arg(d.chunks > 1 || d.task_ranges ? SCRATCH : NULL), scalar_arg(&task->alpha, r->type),
                   STRUCT_ARG(layout));
}

kiln_status reduce_end(routine *r, const reduction *task) {
  while (routine_attempt(r))
    launch_reduction(r, task);
  return routine_end(r);
}
