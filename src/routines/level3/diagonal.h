/* The small kernel of TRMM and TRSM, which applies the blocks on a triangle's diagonal. */
#pragma once
#include "core/routine.h"

typedef struct {
  bool solves;
  bool packs;        /* the CPU's kernel, which needs scratch; else the one with work-groups */
  int order;         /* of the blocks */
  int columns, band; /* that a work-group takes, and the rows that a work-item does */
} diagonal_plan;

/* For a triangle to the left of B. The plan needs at most a quarter of the scratch that there is now. */
diagonal_plan plan_diagonal(const routine *r, bool solves, const kiln_matrix *b);

/* About how long a GPU takes over all the diagonal blocks of a product, in blocks of the largest order. */
double diagonal_nanoseconds(const routine *r, diagonal_plan plan, const kiln_matrix *b);

/* For each diagonal block of A, sets the target's rows to the block, or its inverse, times the source's rows.
 * The result is multiplied by alpha if `scales` is set. A zero alpha gives zeros in any case.
 *
 * `stairs` is null, or for the kernel with work-groups it has the rest of a product, by rows, which is added first. */
void apply_diagonal(routine *r, diagonal_plan plan, const kiln_scalar *alpha, bool scales, const kiln_matrix *a,
                    const kiln_matrix *source, const kiln_matrix *target, const kiln_matrix *stairs);
