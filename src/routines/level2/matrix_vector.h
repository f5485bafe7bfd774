/* The product that all matrix-vector routines come down to. */
#pragma once
#include "core/routine.h"

/* y = alpha A x + beta y, on operands that the core has checked and normalised.
 *
 * A may have any structure, and a triangle may be marked VIEW_SYMMETRIC or VIEW_HERMITIAN. A and x have the routine's
 * type. All views have y's batch counts. */
typedef struct {
  kiln_scalar alpha, beta;
  kiln_matrix a;
  kiln_vector x, y;
  bool in_place; /* A is triangular, and y is x */
} matrix_vector;

/* Records the launches of a product. The scratch that it reserves is free again after. */
void multiply_vector(routine *r, const matrix_vector *p);
