/* Look-ahead, for LU and QR. A team's panels take long and need few compute units. So once a block is factored, only
 * the columns that come next are updated at once. The last ones are updated aside, while the next block is factored. */
#pragma once
#include "panels.h"

typedef struct {
  int64_t columns; /* that are updated aside; 0 for none */
  int units;       /* the compute units for that */
} deferral;

/* A starts on the diagonal, and its first `width` columns are factored. */
deferral plan_deferral(const routine *r, const panel_plan *plan, kiln_matrix a, int64_t width);
