/* For routines that keep a matrix in scratch: its view, and OMATCOPY's launch to move it there or back. */
#pragma once
#include "core/routine.h"

/* Reserves a dense matrix with the sizes and batch counts of another. Its rows or columns are padded to a multiple of
 * SCRATCH_LINE elements, which aligns them for every engine. */
enum { SCRATCH_LINE = 16 };
kiln_matrix scratch_matrix(routine *r, kiln_type type, const kiln_matrix *like, bool by_rows);

/* Records B = alpha A, for dense views of equal sizes and batch counts. Alpha is a scalar of A's type. */
void copy_matrix(routine *r, const char *variant, const kiln_scalar *alpha, kiln_matrix a, kiln_matrix b);
