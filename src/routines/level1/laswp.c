#include "walk.h"
#include <inttypes.h>

/* The columns that a CPU takes through the pivots together: a few if each is contiguous, and else a long run of a row.
 */
enum { CPU_COLUMNS = 4, CPU_ROW_BYTES = 4096 };

static void launch_laswp(routine *r, const kiln_matrix *a, int64_t first_row, const kiln_vector *pivots,
                         kiln_direction direction) {
  int64_t span = 1, width = 1;
  if (r->device->is_cpu) {
    width = lies_by_rows(a) ? CPU_ROW_BYTES / type_size(a->type) : CPU_COLUMNS;
    span = round_up(divide_up(a->columns, divide_up(r->device->compute_units, r->batches)), 16);
  }
  program p = routine_program(r, laswp_source, NULL);
  define(&p, "PIVOT_TYPE", pivots->type);
  ROUTINE_LAUNCH(r, &p, grid_of_items(r, divide_up(a->columns, span) * r->batches), matrix_arg(a), vector_arg(pivots),
                 long_arg(first_row), int_arg(direction == KILN_BACKWARD), long_arg(span), long_arg(width),
                 long_arg(r->batches));
}

kiln_status kiln_laswp(kiln_matrix a, int64_t first_row, kiln_vector pivots, kiln_direction direction,
                       cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "laswp", a.type, queue, wait_count, wait_list, done);
  routine_writes_matrix(&r, KILN_OPERAND_A, &a, a.type, a.rows, a.columns, WANT_DENSE);
  routine_reads_vector(&r, KILN_OPERAND_PIVOTS, &pivots, index_type(pivots.type), pivots.length);
  if (direction != KILN_FORWARD && direction != KILN_BACKWARD)
    routine_fail(&r, KILN_INVALID_VALUE, KILN_OPERAND_NONE, "direction is %d, not KILN_FORWARD or KILN_BACKWARD",
                 direction);
  if (routine_ok(&r) && (first_row < 0 || first_row > a.rows - pivots.length))
    routine_fail(&r, KILN_SIZE_MISMATCH, KILN_OPERAND_PIVOTS,
                 "has %" PRId64 " elements from row %" PRId64 ", but A has %" PRId64 " rows", pivots.length, first_row,
                 a.rows);
  while (pivots.length > 0 && routine_attempt(&r))
    launch_laswp(&r, &a, first_row, &pivots, direction);
  return routine_end(&r);
}
