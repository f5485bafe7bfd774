/* LASWP as a step of another routine's plan. */
#pragma once
#include "core/routine.h"

enum { LASWP_STEP_MULTIPLE = 128 };

/* Records kiln_laswp(), but block b of `step` columns skips the first b * step pivots. The step is a multiple of
 * LASWP_STEP_MULTIPLE, or no less than A's columns. */
void exchange_rows(routine *r, kiln_matrix a, int64_t first_row, kiln_vector pivots, kiln_direction direction,
                   int64_t step);
