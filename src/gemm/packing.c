#include "packing.h"
#include <string.h>

/* Panels are cut at multiples of this many rows, columns and depths, which suits the tiles of most tilings. */
enum { PANEL_GRANULE = 256 };

typedef struct {
  int64_t first[PANEL_AXES], size[PANEL_AXES];
} panel;

static panel whole_of(const gemm_problem *p) {
  return (panel){.size = {p->c.batch[0].count, p->c.batch[1].count, p->c.rows, p->c.columns, gemm_depth(p)}};
}

static panel panel_at(const gemm_problem *p, const packing *plan, const panel_corner *corner) {
  panel part = whole_of(p);
  for (panel_axis axis = 0; axis < PANEL_AXES; axis++) {
    part.first[axis] = corner->at[axis];
    part.size[axis] = min64(plan->size[axis], part.size[axis] - corner->at[axis]);
  }
  return part;
}

static void keep_members(int64_t *offset, kiln_batch batch[2], const panel *part) {
  for (panel_axis axis = INNER_BATCH; axis <= OUTER_BATCH; axis++) {
    *offset += part->first[axis] * batch[axis].stride;
    batch[axis].count = part->size[axis];
  }
}

/* ---- One operand of a panel ---- */

/* Returns the bytes of the target, which has no place in scratch yet. A broadcast operand is packed only once. */
static int64_t lay_out_operand(packed_operand *o, const gemm_problem *p, const gemm_format *format, const panel *part,
                               panel_axis side) {
  *o = (packed_operand){.source = side == PANEL_ROWS ? p->a : operand_b(p),
                        .first_row = part->first[side],
                        .first_depth = part->first[PANEL_DEPTH]};
  keep_members(&o->source.offset, o->source.batch, part);
  int64_t bytes = format->lay_out(o, part->size[side], part->size[PANEL_DEPTH]);
  for (panel_axis axis = INNER_BATCH; axis <= OUTER_BATCH; axis++) {
    int64_t count = o->source.batch[axis].stride ? part->size[axis] : 1;
    o->source.batch[axis].count = count;
    o->target.batch[axis] = (kiln_batch){count, count > 1 ? bytes / type_size(o->target.type) : 0};
    bytes = saturating_product(bytes, count);
  }
  return round_up(min64(bytes, INT64_MAX / 4), SCRATCH_ALIGNMENT);
}

static int64_t blocks_of(const packed_operand *o) {
  return saturating_product(o->blocks_down * o->blocks_deep, batch_members(o->target.batch));
}

/* Reserves an operand's scratch, and gives the view of it that the engine gets. */
static pack_window place_operand(routine *r, const gemm_problem *p, const gemm_format *format, const panel *part,
                                 panel_axis side, kiln_matrix *view) {
  packed_operand o;
  int64_t bytes = lay_out_operand(&o, p, format, part, side);
  o.target.offset = routine_scratch(r, o.target.type, bytes / type_size(o.target.type)).offset;
  *view = o.target;
  view->flags = o.source.flags & VIEW_MIRRORED ? 0 : o.source.flags & (VIEW_TRIANGLE | KILN_UNIT_DIAGONAL);
  view->batch[0].count = part->size[INNER_BATCH];
  view->batch[1].count = part->size[OUTER_BATCH];
  if (o.transposed != (side == PANEL_COLUMNS))
    transpose_view(view);
  return (pack_window){matrix_layout_of(&o.source),
                       matrix_layout_of(&o.target),
                       o.first_row,
                       o.first_depth,
                       o.blocks_down,
                       o.blocks_deep,
                       blocks_of(&o)};
}

/* KILN_CONJUGATE if just one of the operands is conjugated, else 0. */
static uint32_t conjugation_between(const gemm_problem *p) { return (p->a.flags ^ p->b.flags) & KILN_CONJUGATE; }

/* Whether B is the transpose or the adjoint of A, as in a rank-k update. One packed operand then serves as both. */
static bool operands_are_alike(const gemm_problem *p, const panel *part) {
  kiln_matrix b = operand_b(p);
  b.flags ^= conjugation_between(p);
  return part->first[PANEL_ROWS] == part->first[PANEL_COLUMNS] && part->size[PANEL_ROWS] == part->size[PANEL_COLUMNS] &&
         memcmp(&p->a, &b, sizeof b) == 0;
}

/* ---- Planning ---- */

/* Once the rows are cut, some panels lie off the diagonal, and their two operands differ. */
static void measure_panel(packing *plan, const gemm_problem *p, const panel *part) {
  bool shares = part->size[PANEL_ROWS] == p->c.rows && operands_are_alike(p, part);
  plan->bytes = plan->blocks = 0;
  for (panel_axis side = PANEL_ROWS; side <= PANEL_COLUMNS; side++)
    if (side == PANEL_ROWS ? plan->packs_a : plan->packs_b && !shares) {
      packed_operand o;
      plan->bytes += lay_out_operand(&o, p, plan->format, part, side);
      plan->blocks += min64(blocks_of(&o), INT64_MAX / 4);
    }
}

/* Batches are cut first, since that packs nothing twice. Then comes the longest side of a packed operand. The depth
 * stays whole unless C has the accumulators' type, or the sums would be rounded once for each panel. Returns false if
 * nothing is left to cut. */
static bool halve(panel *part, const gemm_problem *p, const packing *plan) {
  int64_t *size = part->size;
  if (size[OUTER_BATCH] > 1 || size[INNER_BATCH] > 1) {
    panel_axis axis = size[OUTER_BATCH] > 1 ? OUTER_BATCH : INNER_BATCH;
    size[axis] = divide_up(size[axis], 2);
    return true;
  }
  bool rows_help = plan->packs_a && (!plan->packs_b || size[PANEL_ROWS] >= size[PANEL_COLUMNS]);
  panel_axis axis = rows_help ? PANEL_ROWS : PANEL_COLUMNS;
  if (p->c.type == p->accumulator && size[PANEL_DEPTH] >= size[axis])
    axis = PANEL_DEPTH;
  if (size[axis] <= PANEL_GRANULE)
    return false;
  size[axis] = round_up(divide_up(size[axis], 2), PANEL_GRANULE);
  if (p->c.flags & VIEW_TRIANGLE && axis != PANEL_DEPTH)
    size[PANEL_ROWS] = size[PANEL_COLUMNS] = size[axis];
  return true;
}

bool plan_packing(packing *plan, const gemm_problem *p, const gemm_format *format, int64_t scratch_bytes) {
  kiln_matrix b = operand_b(p);
  *plan = (packing){format, format->packs(&p->a), format->packs(&b), .panels = 1};
  panel whole = whole_of(p), part = whole;
  while (plan->packs_a || plan->packs_b) {
    measure_panel(plan, p, &part);
    if (plan->bytes <= scratch_bytes)
      break;
    if (p->blocks || !halve(&part, p, plan))
      return false;
  }
  for (panel_axis axis = 0; axis < PANEL_AXES; axis++) {
    plan->size[axis] = part.size[axis];
    if (part.size[axis] < whole.size[axis])
      plan->panels *= (double)whole.size[axis] / (double)part.size[axis];
  }
  return true;
}

/* ---- Panels ---- */

bool next_panel(const gemm_problem *p, const packing *plan, panel_corner *corner) {
  panel whole = whole_of(p);
  int axis = PANEL_AXES - 1;
  for (; axis >= 0 && (corner->at[axis] += plan->size[axis]) >= whole.size[axis]; axis--)
    corner->at[axis] = 0;
  int64_t below = corner->at[PANEL_ROWS] - corner->at[PANEL_COLUMNS];
  bool is_unwanted = (p->c.flags & KILN_LOWER && below < 0) || (p->c.flags & KILN_UPPER && below > 0);
  return axis >= 0 && (!is_unwanted || next_panel(p, plan, corner));
}

static void keep_window(kiln_matrix *view, const panel *part, panel_axis down, panel_axis across) {
  keep_members(&view->offset, view->batch, part);
  view->offset += part->first[down] * view->row_stride + part->first[across] * view->column_stride;
  view->rows = part->size[down];
  view->columns = part->size[across];
}

/* The addend goes in with the first panel along the depth, and the rest of the epilogue with the last. */
gemm_problem panel_problem(const gemm_problem *p, const packing *plan, const panel_corner *corner) {
  gemm_problem q = *p;
  q.format = plan->format;
  if (plan->panels == 1)
    return q;
  panel part = panel_at(p, plan, corner);
  keep_window(&q.a, &part, PANEL_ROWS, PANEL_DEPTH);
  keep_window(&q.b, &part, PANEL_DEPTH, PANEL_COLUMNS);
  kiln_matrix *views[] = {VIEWS_LIKE_C(&q)};
  for (size_t v = 0; v < COUNT_OF(views); v++)
    keep_window(views[v], &part, PANEL_ROWS, PANEL_COLUMNS);
  kiln_vector *factors[] = {&q.alpha.times, &q.alpha.over, &q.beta.times, &q.beta.over};
  for (size_t f = 0; f < COUNT_OF(factors); f++)
    keep_members(&factors[f]->offset, factors[f]->batch, &part);
  if (part.first[PANEL_ROWS] != part.first[PANEL_COLUMNS])
    q.c.flags = 0;
  if (part.first[PANEL_DEPTH] > 0) {
    q.beta = kiln_real(1);
    q.addend.buffer = NULL;
  }
  if (part.first[PANEL_DEPTH] + part.size[PANEL_DEPTH] < gemm_depth(p)) {
    q.bias.buffer = NULL;
    q.activation = KILN_IDENTITY;
  }
  return q;
}

gemm_problem pack_panel(routine *r, const gemm_problem *p, const packing *plan, const panel_corner *corner) {
  gemm_problem q = panel_problem(p, plan, corner);
  if (!plan->packs_a && !plan->packs_b)
    return q;
  panel part = panel_at(p, plan, corner);
  pack_window a = {0}, b = {0};
  if (plan->packs_a)
    a = place_operand(r, p, plan->format, &part, PANEL_ROWS, &q.a);
  if (plan->packs_b && operands_are_alike(p, &part))
    q.b = conjugation_between(p) ? kiln_adjoint(q.a) : kiln_transpose(q.a);
  else if (plan->packs_b)
    b = place_operand(r, p, plan->format, &part, PANEL_COLUMNS, &q.b);
  plan->format->pack(r, p, &a, &b, &q);
  return q;
}
