/* TRSM and TRMM as steps of another routine's plan, on operands that the core has checked and normalised.
 *
 * The triangle stands to the left of B. For the right side, pass both transposed. */
#pragma once
#include "core/routine.h"

/* B = alpha A^-1 B. */
void solve_triangle(routine *r, kiln_scalar alpha, kiln_matrix a, kiln_matrix b);

/* B = alpha A B. */
void multiply_by_triangle(routine *r, kiln_scalar alpha, kiln_matrix a, kiln_matrix b);
