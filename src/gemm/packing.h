/* Packs a product's operands into scratch in an engine's format. If they exceed the scratch limit, the product is cut
 * into equal panels, which are packed and multiplied one after another. */
#pragma once
#include "format.h"

typedef enum { INNER_BATCH, OUTER_BATCH, PANEL_ROWS, PANEL_COLUMNS, PANEL_DEPTH, PANEL_AXES } panel_axis;

typedef struct {
  const gemm_format *format;
  bool packs_a, packs_b;
  int64_t size[PANEL_AXES]; /* of a panel; the last along each axis may be smaller */
  int64_t bytes;            /* of scratch, for a panel */
  int64_t blocks;           /* that a panel is packed in */
  double panels;            /* the volume of the problem over that of a panel */
} packing;

/* Returns false if no panel of a useful size fits this much scratch. A block-triangular problem must fit whole. */
bool plan_packing(packing *plan, const gemm_problem *p, const gemm_format *format, int64_t scratch_bytes);

/* A panel's corner in the problem. All zeros is the first panel's. */
typedef struct {
  int64_t at[PANEL_AXES];
} panel_corner;

/* Moves on to the next panel that has elements to compute, or returns false. */
bool next_panel(const gemm_problem *p, const packing *plan, panel_corner *corner);

/* A panel as a problem of its own. Its operands are not yet packed, so it serves only for planning. */
gemm_problem panel_problem(const gemm_problem *p, const packing *plan, const panel_corner *corner);

/* Reserves scratch for a panel's operands and records their packing. Returns the problem on the packed operands. */
gemm_problem pack_panel(routine *r, const gemm_problem *p, const packing *plan, const panel_corner *corner);
