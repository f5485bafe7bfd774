#include "panels.h"
#include "routines/extra/omatcopy.h"
#include "routines/level1/laswp.h"

enum { MOST_PANEL_ARGUMENTS = 8 };

panel_plan plan_panels(routine *r, factorisation kind, const kiln_matrix *a) {
  static const char *const names[] = {
      [LU] = "getrf_in_memory", [CHOLESKY] = "potrf_in_memory", [QR] = "geqrf_in_memory"};
  const char *sources[] = {
      [LU] = lu_in_memory_source, [CHOLESKY] = cholesky_in_memory_source, [QR] = qr_in_memory_source};
  column_kernel k = make_column_kernel(r, sources[kind], names[kind], a->rows);
  return (panel_plan){kind, 32, k.program, k.group_size};
}

void launch_panel(routine *r, const panel_plan *plan, kiln_matrix panel, const argument *others, size_t count) {
  argument arguments[MOST_PANEL_ARGUMENTS] = {matrix_arg(&panel)};
  for (size_t i = 0; i < count; i++)
    arguments[1 + i] = others[i];
  routine_launch(r, &plan->program, (grid){r->batches, plan->group_size}, arguments, 1 + count);
}

int64_t block_width(const routine *r, const panel_plan *plan, int64_t columns) {
  (void)r;
  return min64(round_up(divide_up(columns, 2), plan->width), 2 * LASWP_STEP_MULTIPLE);
}

kiln_matrix with_contiguous_columns(routine *r, kiln_matrix block, int64_t first) {
  enum { FEWEST_ROWS = 64, MOST_COLUMNS = 256 };
  int64_t bytes = round_up(block.rows, SCRATCH_LINE) * block.columns * r->batches * type_size(r->type);
  if (!r->device->is_cpu || block.row_stride == 1 || block.rows - first < FEWEST_ROWS || block.columns > MOST_COLUMNS ||
      bytes > routine_scratch_room(r) / 2)
    return block;
  kiln_matrix copy = scratch_matrix(r, r->type, &block, false);
  copy_block(r, block_from(block, first, 0), block_from(copy, first, 0));
  return copy;
}

void restore_block(routine *r, kiln_matrix copy, kiln_matrix block, int64_t first) {
  if (copy.buffer == block.buffer)
    return;
  copy_block(r, block_from(copy, first, 0), block_from(block, first, 0));
  r->scratch_used = copy.offset * type_size(r->type);
}
