/* The solve that TRSV, TBSV and TPSV come down to. */
#pragma once
#include "core/routine.h"

/* Records the launches of x = A^-1 x, on operands that the core has checked and normalised. */
void solve_vector(routine *r, const kiln_matrix *a, const kiln_vector *x);
