/* A factorisation is cut into blocks of columns, and those into panels. One launch factors a panel. */
#pragma once
#include "steps.h"
#include "tiles.h"

/* How all the panels of a matrix are factored. */
typedef struct {
  factorisation kind;
  int64_t width; /* the most columns in a panel */
  program program;
  int group_size;
  tile_shape tile;      /* empty if panels stay in memory */
  kiln_vector mail;     /* for the groups that share a panel of LU or QR, if any do */
  kiln_type pivot_type; /* LU sets it, and adds it to the program */
  bool looks_ahead;     /* see look_ahead.h */
} panel_plan;

/* A narrower update is over in little more than the time that it takes to launch. */
enum { FEWEST_COLUMNS_AHEAD = 1600 };

/* May reserve scratch and record a launch that prepares it. */
panel_plan plan_panels(routine *r, factorisation kind, const kiln_matrix *a);

/* The groups that share one batch member's panel of this height. */
int64_t team_size(const panel_plan *plan, int64_t rows);

/* Whether a Cholesky panel of this height should take the rows below its diagonal block too. */
bool takes_rows_below(const routine *r, const panel_plan *plan, int64_t rows);

/* Factors a panel that starts on the diagonal. The other arguments are those that its kind of kernel takes after A. */
void launch_panel(routine *r, const panel_plan *plan, kiln_matrix panel, const argument *others, size_t count);

/* The columns to factor first, of a block that is wider than a panel. */
int64_t block_width(const routine *r, const panel_plan *plan, int64_t columns);

/* A CPU's panel kernels need contiguous columns to be fast. If that pays, this copies rows `first` and below of a block
 * to scratch and returns the copy, of the block's height. Otherwise it returns the block. */
kiln_matrix with_contiguous_columns(routine *r, kiln_matrix block, int64_t first);

/* Copies the result of with_contiguous_columns() back. */
void restore_block(routine *r, kiln_matrix copy, kiln_matrix block, int64_t first);
