#include "reduce.h"

/* Merging pieces costs a GPU about this many rounds of loads. */
enum { LEAST_STEPS = 2 };

/* A work-item scans at least this many elements in the loop iterations that a product takes for a step of its depth. */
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

static int64_t partial_bytes(const division *d) { return d->members * d->pieces * PARTIAL_BYTES; }

/* A few short vectors take a GPU little but the time to step through the kernel. Each then gets a group, in which a
 * work-item has up to this many elements in flight. */
enum { BRIEF_ELEMENTS = 8 };

static bool is_brief(const routine *r, const walk *w) {
  return !r->device->is_cpu && w->members <= r->device->compute_units &&
         w->length <= BRIEF_ELEMENTS * group_size_within(r, w->group_size);
}

static void launch_reduction(routine *r, const reduction *task) {
  parameter_values tuned = tuned_values(r->device, &reduce_family, r->type, 0);
  walk w = {r->batches,
            task->x.length,
            tuned.of[GROUP_SIZE],
            .depth = tuned.of[LOADS] / (task->y.type ? 2 : 1),
            .most_groups = min64(SCRATCH_COUNTERS, (int64_t)tuned.of[GROUPS_PER_UNIT] * r->device->compute_units),
            .least_steps = LEAST_STEPS,
            .interleaved = is_interleaved(&task->x)};
  bool brief = is_brief(r, &w);
  if (brief)
    w.depth = (int)divide_up(BRIEF_ELEMENTS * type_size(type_arithmetic(r->type)), r->device->vector_bytes);
  division d = brief ? (division){w.members, w.length, .pieces = 1, .members_per_group = 1} : divide_walk(r, &w);
  if (d.pieces > 1 && partial_bytes(&d) > routine_scratch_room(r)) {
    w.most_groups = 1;
    d = divide_walk(r, &w);
  }
  if ((d.span >> d.team_log2) / ELEMENTS_PER_SIDE_STEP > r->device->longest_side)
    routine_fail(r, KILN_SIZE_OVERFLOW, KILN_OPERAND_X, "is too long for %s, which cuts long loops short",
                 r->device->name);
  program p = walk_program(r, task->source, &w);
  for (size_t i = 0; i < COUNT_OF(task->options) && task->options[i].name; i++)
    define(&p, task->options[i].name, task->options[i].value);
  define(&p, "BRIEF", brief);
  bool has_fence = r->device->fence != FENCE_NONE;
  define(&p, "HAS_FENCE", has_fence);

  reduce_layout layout = {d, vector_layout_of(&task->x), vector_layout_of(&task->y),
                          .result = vector_layout_of(&task->result)};
  if (d.pieces > 1)
    layout.partials_offset =
        routine_scratch(r, KILN_I64, partial_bytes(&d) / type_size(KILN_I64)).offset * type_size(KILN_I64);
  int launches = d.pieces > 1 && !has_fence ? 2 : 1;
  for (; layout.only_merges < launches; layout.only_merges++)
    ROUTINE_LAUNCH(r, &p, walk_grid(r, &w, &d, layout.only_merges ? 1 : d.pieces), buffer_arg(task->x.buffer),
                   buffer_arg(task->y.buffer), buffer_arg(task->result.buffer),
                   buffer_arg(d.pieces > 1 || d.task_ranges ? SCRATCH : NULL), scalar_arg(&task->alpha, r->type),
                   STRUCT_ARG(layout));
}

kiln_status reduce_end(routine *r, const reduction *task) {
  while (routine_attempt(r))
    launch_reduction(r, task);
  return routine_end(r);
}
