#include "look_ahead.h"
#include "routines/level1/laswp.h"

/* About what a column of a tall LU takes on an H200, with the small steps between panels. QR takes twice as long for a
 * column, and also for an update. */
enum { COLUMN_NANOSECONDS = 2400 };

/* As many columns go aside as can be updated while the next block is factored. Any more would keep the panels' compute
 * units idle. */
deferral plan_deferral(const routine *r, const panel_plan *plan, kiln_matrix a, int64_t width) {
  kiln_matrix rest = block_from(a, width, width);
  if (!plan->looks_ahead || !routine_can_fork(r) || diagonal_length(&rest) < FEWEST_COLUMNS_AHEAD)
    return (deferral){0};
  int64_t all = r->device->compute_units, units = all - max64(team_size(plan, rest.rows), all / 4);
  if (4 * units < all)
    return (deferral){0};
  kiln_matrix below = block_of(a, width, 0, rest.rows, width), beside = block_of(a, 0, width, width, rest.columns);
  double update = product_nanoseconds(r, below, beside, rest) * (double)all / (double)units;
  int64_t next = block_width(r, plan, rest.columns);
  double share = (double)(next * COLUMN_NANOSECONDS) / update;
  int64_t at_once = share < 1 ? max64(next, (int64_t)((1 - share) * (double)rest.columns)) : next;
  int64_t columns = rest.columns - round_up(at_once, LASWP_STEP_MULTIPLE);
  return (deferral){columns >= next ? columns : 0, (int)units};
}
