#include "panels.h"
#include "cpu_panels.h"
#include "kernels/lapack/mail_layout.h"
#include "routines/extra/omatcopy.h"
#include "routines/level1/laswp.h"
#include "stepwise.h"

static const struct {
  const char *source, *name;
} in_memory[] = {[LU] = {lu_in_memory_source, "getrf_in_memory"},
                 [CHOLESKY] = {cholesky_in_memory_source, "potrf_in_memory"},
                 [QR] = {qr_in_memory_source, "geqrf_in_memory"}},
  in_registers[] = {[LU] = {lu_in_registers_source, "getrf_in_registers"},
                    [CHOLESKY] = {cholesky_in_registers_source, "potrf_in_registers"},
                    [QR] = {qr_in_registers_source, "geqrf_in_registers"}};

int64_t team_size(const panel_plan *plan, int64_t rows) {
  tile_shape t = plan->tile;
  if (!t.has_team)
    return 1;
  return plan->kind == CHOLESKY ? max64(divide_up(rows - t.columns, t.rows - t.columns), 1) : divide_up(rows, t.rows);
}

static kiln_vector empty_mailboxes(routine *r, int64_t words) {
  kiln_vector numbers = routine_scratch(r, r->type, divide_up(words * 8, type_size(r->type)));
  clear(r, kiln_as_column(numbers));
  return kiln_vector_at(kiln_contiguous(SCRATCH, KILN_I64, words), numbers.offset * type_size(r->type) / 8);
}

static panel_plan plan_in_memory(routine *r, factorisation kind, const kiln_matrix *a) {
  column_kernel k = make_column_kernel(r, in_memory[kind].source, in_memory[kind].name, a->rows);
  int64_t width = kind == QR && a->columns > 32 ? 16 : 32;
  panel_plan plan = {.kind = kind, .width = width, .program = k.program, .group_size = k.group_size};
  if (kind != CHOLESKY)
    plan_steps(r, a, &plan);
  return plan;
}

static panel_plan plan_gpu_panels(routine *r, factorisation kind, const kiln_matrix *a, bool looks_ahead) {
  tile_shape t = choose_tile(r, kind, a, r->device->compute_units);
  /* Look-ahead needs compute units that the team leaves free, even if its panels must then be narrower. */
  tile_shape on_half = looks_ahead ? choose_tile(r, kind, a, r->device->compute_units / 2) : t;
  t = on_half.has_team ? on_half : t;
  if (t.columns == 0)
    return plan_in_memory(r, kind, a);
  panel_plan plan = {.kind = kind, .width = t.columns, .group_size = t.group_size, .tile = t};
  plan.program = t.has_whole_rows ? step_program(r, lu_by_rows_source, "getrf_by_rows")
                                  : step_program(r, in_registers[kind].source, in_registers[kind].name);
  plan.program.relies_on = FEATURE_REGISTER_PANELS;
  if (t.has_team)
    define_tile(&plan.program, r, kind, t);
  if (t.has_team && kind == CHOLESKY)
    use_fence(&plan.program, r->device);
  else if (t.has_team)
    plan.mail = empty_mailboxes(r, r->batches * MAIL_WORDS(team_size(&plan, a->rows), t.columns, type_size(r->type)));
  return plan;
}

/* Cholesky's panels and a batch's take most of the device, which leaves nothing to look ahead with. */
panel_plan plan_panels(routine *r, factorisation kind, const kiln_matrix *a) {
  bool looks_ahead =
      kind != CHOLESKY && r->batches == 1 && diagonal_length(a) > FEWEST_COLUMNS_AHEAD && routine_expect_forks(r);
  panel_plan plan = r->device->is_cpu ? plan_cpu_panels(r, kind, a) : plan_gpu_panels(r, kind, a, looks_ahead);
  plan.looks_ahead = looks_ahead;
  return plan;
}

/* Every group of a team repeats the work on the diagonal, so beyond a few rounds of groups TRSM is faster. */
bool takes_rows_below(const routine *r, const panel_plan *plan, int64_t rows) {
  return plan->tile.has_team ? team_size(plan, rows) * r->batches <= 2 * r->device->compute_units
                             : rows <= plan->tile.rows;
}

/* A launch of groups that do not depend on each other may be cut into parts. */
static void launch_apart(routine *r, program p, const kiln_matrix *panel, grid size, const argument *arguments,
                         size_t count) {
  double elements = elements_in(r, panel);
  p.seconds =
      work_seconds(r->device, r->type, 8 * elements * (double)panel->columns, 2 * elements * type_size(r->type));
  routine_launch(r, &p, size, arguments, count);
}

/* Later panels are shorter, and in a large batch it pays to build a smaller tile for them. */
static void launch_lone_groups(routine *r, const panel_plan *plan, const kiln_matrix *panel, argument *arguments,
                               size_t count) {
  tile_shape t = is_large_batch(r) ? shortened_tile(plan->tile, plan->kind, panel->rows) : plan->tile;
  program p = plan->program;
  define_tile(&p, r, plan->kind, t);
  if (t.has_whole_rows)
    arguments[count++] = long_arg(r->batches);
  int members_per_group = t.has_whole_rows ? t.group_size / t.rows : 1;
  launch_apart(r, p, panel, (grid){divide_up(r->batches, members_per_group), t.group_size}, arguments, count);
}

/* A team's launch is short, since all its groups run at about the same time. It has no estimate, and so is never cut.
 */
static void launch_team(routine *r, const panel_plan *plan, const kiln_matrix *panel, argument *arguments,
                        size_t count) {
  int64_t team = team_size(plan, panel->rows);
  arguments[count++] = buffer_arg(SCRATCH);
  arguments[count++] = int_arg((int32_t)team);
  if (plan->kind != CHOLESKY)
    arguments[count++] = long_arg(plan->mail.offset);
  routine_launch(r, &plan->program, (grid){r->batches * team, plan->group_size}, arguments, count);
}

void launch_panel(routine *r, const panel_plan *plan, kiln_matrix panel, const argument *others, size_t count) {
  enum { MOST_OTHERS = 3 };
  argument arguments[1 + MOST_OTHERS + STEP_ARGUMENTS] = {matrix_arg(&panel)};
  for (size_t i = 0; i < count; i++)
    arguments[1 + i] = others[i];
  if (plan->tile.has_team)
    launch_team(r, plan, &panel, arguments, 1 + count);
  else if (plan->mail.buffer && is_faster_stepwise(r, plan, panel.rows))
    launch_steps(r, plan, &panel, arguments, 1 + count);
  else if (plan->tile.columns > 0)
    launch_lone_groups(r, plan, &panel, arguments, 1 + count);
  else
    launch_apart(r, plan->program, &panel, (grid){r->batches, plan->group_size}, arguments, 1 + count);
}

/* A deeper product is faster, but a wider block leaves more of the work to the small products between its panels. F64
 * by residues gains the most from depth, which costs Cholesky no accuracy. */
static int64_t widest_gpu_block(const routine *r, const panel_plan *plan, int64_t columns) {
  enum { NARROW = LASWP_STEP_MULTIPLE };
  if (plan->kind == CHOLESKY && type_is_double(r->type) && routine_can(r, FEATURE_RESIDUES) && columns > 10240)
    return 32 * NARROW;
  /* With look-ahead, a block need only be so wide that the products keep up with the panels. */
  if (plan->looks_ahead && columns * type_size(r->type) <= 32768)
    return columns > 6000 ? 2 * NARROW : NARROW;
  if (columns > 3072)
    return columns > 10240 ? 8 * NARROW : 4 * NARROW;
  return plan->kind == CHOLESKY ? 3 * NARROW : NARROW;
}

int64_t block_width(const routine *r, const panel_plan *plan, int64_t columns) {
  int64_t widest = r->device->is_cpu ? widest_cpu_block(plan, columns) : widest_gpu_block(r, plan, columns);
  return min64(round_up(divide_up(columns, 2), plan->width), widest);
}

kiln_matrix with_contiguous_columns(routine *r, kiln_matrix block, int64_t first) {
  enum { FEWEST_ROWS = 24, MOST_COLUMNS = 256 };
  int64_t bytes = round_up(block.rows, SCRATCH_LINE) * block.columns * r->batches * type_size(r->type);
  if (!r->device->is_cpu || block.row_stride == 1 || block.rows - first < FEWEST_ROWS || block.columns > MOST_COLUMNS ||
      bytes > routine_scratch_room(r) / 2)
    return block;
  kiln_matrix copy = scratch_matrix(r, r->type, &block, false);
  copy_block(r, block_from(block, first, 0), block_from(copy, first, 0));
  return copy;
}

void restore_block(routine *r, kiln_matrix copy, kiln_matrix block, int64_t first) {
  if (copy.buffer != block.buffer)
    copy_block(r, block_from(copy, first, 0), block_from(block, first, 0));
}
