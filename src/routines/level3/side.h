/* For the routines in which a square A stands on either side of B. */
#pragma once
#include "core/routine.h"

/* Checks the side, and returns the order that A must have there. */
static inline int64_t order_on_side(routine *r, kiln_side side, const kiln_matrix *b) {
  if (side != KILN_LEFT && side != KILN_RIGHT)
    routine_fail(r, KILN_INVALID_VALUE, KILN_OPERAND_SIDE, "is %d; expected KILN_LEFT or KILN_RIGHT", side);
  return side == KILN_LEFT ? b->rows : b->columns;
}
