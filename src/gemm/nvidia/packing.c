#include "packing.h"
#include "kernels/gemm/nvidia/split_layout.h"
#include <string.h>

enum { PANEL_GRANULE = 256, LINE_ALIGNMENT = 128 };

/* A part of a product. */
typedef enum { INNER, OUTER, ROWS, COLUMNS, DEPTH, AXES } axis;
typedef struct {
  int64_t first[AXES], size[AXES];
} panel;

static panel whole_of(const product *p) {
  return (panel){.size = {p->c.batch[0].count, p->c.batch[1].count, p->c.rows, p->c.columns, product_depth(p)}};
}

/* ---- One operand of a panel ---- */

typedef struct {
  kiln_matrix source, target; /* rows by depth, or transposed alike if that makes the copy a straight one */
  int64_t first_row, first_depth;
  bool transposed;
  int64_t blocks_down, blocks_deep, members, bytes;
} operand_packing;

static void keep_members(int64_t *offset, kiln_batch batch[2], const panel *part) {
  for (int d = INNER; d <= OUTER; d++) {
    *offset += part->first[d] * batch[d].stride;
    batch[d].count = part->size[d];
  }
}

/* A broadcast operand is packed once. The target has no place in scratch yet. */
static operand_packing plan_operand(const product *p, const panel *part, axis side, bool split) {
  operand_packing o = {.source = side == ROWS ? operand_a(p) : operand_b(p),
                       .first_row = part->first[side],
                       .first_depth = part->first[DEPTH]};
  keep_members(&o.source.offset, o.source.batch, part);
  kiln_type type = o.source.type;
  int64_t rows = part->size[side], depth = part->size[DEPTH], size = type_size(type), member_bytes;
  if (split) {
    o.target = kiln_row_major(SCRATCH, type, rows, depth, depth);
    o.blocks_down = split_rows(rows) / PACK_BLOCK;
    o.blocks_deep = split_depth(depth) / PACK_BLOCK;
    member_bytes =
        split_piece_bytes(rows, depth, type_parts(type)) + round_up(o.blocks_down * o.blocks_deep * 4, LINE_ALIGNMENT);
  } else {
    o.transposed = !is_deep(&o.source);
    if (o.transposed)
      o = (operand_packing){.source = kiln_transpose(o.source),
                            .first_row = o.first_depth,
                            .first_depth = o.first_row,
                            .transposed = true};
    int64_t lines = o.transposed ? depth : rows, length = o.transposed ? rows : depth;
    o.target = kiln_row_major(SCRATCH, type, lines, length, round_up(length, LINE_ALIGNMENT / size));
    o.blocks_down = divide_up(lines, PACK_BLOCK);
    o.blocks_deep = divide_up(length, PACK_BLOCK);
    member_bytes = lines * o.target.row_stride * size;
  }
  o.members = 1;
  for (int d = INNER; d <= OUTER; d++) {
    bool varies = o.source.batch[d].stride != 0 && part->size[d] > 1;
    o.source.batch[d].count = varies ? part->size[d] : 1;
    o.target.batch[d] = (kiln_batch){o.source.batch[d].count, varies ? o.members * member_bytes / size : 0};
    o.members *= o.source.batch[d].count;
  }
  o.bytes = round_up(o.members * member_bytes, SCRATCH_ALIGNMENT);
  return o;
}

/* A bit of flags, which is set if just one of the operands is conjugated. */
static uint32_t conjugation_between(const product *p) { return (p->a.flags ^ p->b.flags) & KILN_CONJUGATE; }

/* As in a rank-k update, where one packed operand serves as both. */
static bool operands_are_alike(const product *p, const panel *part, packing how) {
  kiln_matrix b = operand_b(p);
  b.flags ^= conjugation_between(p);
  return how.a && how.b && part->first[ROWS] == part->first[COLUMNS] && part->size[ROWS] == part->size[COLUMNS] &&
         memcmp(&p->a, &b, sizeof b) == 0;
}

static int64_t panel_bytes(const product *p, const panel *part, packing how) {
  int64_t bytes = how.a ? plan_operand(p, part, ROWS, how.split).bytes : 0;
  return how.b && !operands_are_alike(p, part, how) ? bytes + plan_operand(p, part, COLUMNS, how.split).bytes : bytes;
}

static pack_window place_in_scratch(routine *r, operand_packing *o) {
  o->target.offset = routine_scratch(r, o->target.type, o->bytes / type_size(o->target.type)).offset;
  return (pack_window){matrix_layout_of(&o->source),
                       matrix_layout_of(&o->target),
                       o->first_row,
                       o->first_depth,
                       o->blocks_down,
                       o->blocks_deep,
                       o->blocks_down * o->blocks_deep * o->members};
}

static kiln_matrix packed_view(const operand_packing *o, const panel *part) {
  kiln_matrix target = o->target;
  target.flags = o->source.flags & VIEW_MIRRORED ? 0 : o->source.flags & (VIEW_TRIANGLE | KILN_UNIT_DIAGONAL);
  kiln_matrix view = o->transposed ? kiln_transpose(target) : target;
  view.batch[INNER].count = part->size[INNER];
  view.batch[OUTER].count = part->size[OUTER];
  return view;
}

/* ---- Panels ---- */

static kiln_matrix window_of(kiln_matrix view, const panel *part, axis down, axis across) {
  keep_members(&view.offset, view.batch, part);
  view.offset += part->first[down] * view.row_stride + part->first[across] * view.column_stride;
  view.rows = part->size[down];
  view.columns = part->size[across];
  return view;
}

static bool is_on_diagonal(const product *p, const panel *part) {
  return p->c.flags & VIEW_TRIANGLE && part->first[ROWS] == part->first[COLUMNS];
}

/* The product of a panel, but for the operands that are packed. Beta comes first along the depth, and the rest last. */
static product product_of(const product *p, const panel *part) {
  product q = *p;
  q.a = window_of(p->a, part, ROWS, DEPTH);
  q.b = window_of(p->b, part, DEPTH, COLUMNS);
  q.c = window_of(p->c, part, ROWS, COLUMNS);
  q.bias = window_of(p->bias, part, ROWS, COLUMNS);
  kiln_vector *factors[] = {&q.alpha.times, &q.alpha.over, &q.beta.times, &q.beta.over};
  for (size_t f = 0; f < COUNT_OF(factors); f++)
    keep_members(&factors[f]->offset, factors[f]->batch, part);
  if (!is_on_diagonal(p, part))
    q.c.flags = 0;
  if (part->first[DEPTH] > 0)
    q.beta = kiln_real(1);
  if (part->first[DEPTH] + part->size[DEPTH] < product_depth(p)) {
    q.bias.buffer = NULL;
    q.activation = KILN_IDENTITY;
  }
  return q;
}

static product pack_panel(routine *r, const product *p, const panel *part, packing how) {
  product q = product_of(p, part);
  operand_packing a = plan_operand(p, part, ROWS, how.split), b = plan_operand(p, part, COLUMNS, how.split);
  pack_window a_window = {0}, b_window = {0};
  if (how.a) {
    a_window = place_in_scratch(r, &a);
    q.a = packed_view(&a, part);
  }
  if (operands_are_alike(p, part, how)) {
    q.b = conjugation_between(p) ? kiln_adjoint(q.a) : kiln_transpose(q.a);
  } else if (how.b) {
    b_window = place_in_scratch(r, &b);
    q.b = kiln_transpose(packed_view(&b, part));
  }

  program kernel = make_program(how.split ? gemm_split_source : gemm_copy_source, r->name, how.split ? "split" : "copy",
                                r->type, r->type);
  kernel.relies_on = how.split ? FEATURE_SPLIT : FEATURE_NONE;
  grid size = {a_window.groups + b_window.groups, r->device->max_group_size >= 256 ? 256 : 32};
  define(&kernel, "GROUP_SIZE", size.group_size);
  define(&kernel, "MIRRORED", has_mirror(p));
  define(&kernel, "STEPPED", p->stairs);
  ROUTINE_LAUNCH(r, &kernel, size, buffer_arg(p->a.buffer), STRUCT_ARG(a_window), buffer_arg(p->b.buffer),
                 STRUCT_ARG(b_window), buffer_arg(SCRATCH));
  return q;
}

/* A narrow output would be rounded once for each panel along the depth. */
static bool depth_can_be_cut(const product *p) { return !type_is_16_bit(p->c.type); }

/* Members come first, since cutting between them packs nothing twice. Then comes the longest side that helps. */
static axis axis_to_halve(const product *p, const panel *part, packing how) {
  if (part->size[OUTER] > 1 || part->size[INNER] > 1)
    return part->size[OUTER] > 1 ? OUTER : INNER;
  axis longest = how.a && (!how.b || part->size[ROWS] >= part->size[COLUMNS]) ? ROWS : COLUMNS;
  return depth_can_be_cut(p) && part->size[DEPTH] >= part->size[longest] ? DEPTH : longest;
}

static panel half_of(panel part, axis along, bool second) {
  int64_t size = part.size[along], first_half = round_up(divide_up(size, 2), along <= OUTER ? 1 : PANEL_GRANULE);
  part.first[along] += second ? first_half : 0;
  part.size[along] = second ? size - first_half : first_half;
  return part;
}

static void run_panels(routine *r, const product *p, panel part, packing how, void (*run)(routine *, const product *)) {
  if (panel_bytes(p, &part, how) <= routine_scratch_room(r) - PACKING_SPARE) {
    int64_t scratch_used = r->scratch_used;
    product packed = pack_panel(r, p, &part, how);
    run(r, &packed);
    r->scratch_used = scratch_used;
    return;
  }
  axis along = axis_to_halve(p, &part, how);
  if (is_on_diagonal(p, &part) && (along == ROWS || along == COLUMNS)) {
    bool lower = p->c.flags & KILN_LOWER;
    run_panels(r, p, half_of(half_of(part, ROWS, lower), COLUMNS, !lower), how, run);
    for (int second = 0; second < 2; second++)
      run_panels(r, p, half_of(half_of(part, ROWS, second), COLUMNS, second), how, run);
  } else {
    for (int second = 0; second < 2; second++)
      run_panels(r, p, half_of(part, along, second), how, run);
  }
}

void multiply_packed(routine *r, const product *p, packing how, void (*run)(routine *r, const product *panel)) {
  if (how.a || how.b)
    run_panels(r, p, whole_of(p), how, run);
  else
    run(r, p);
}

/* Halving ends at one member with sides of PANEL_GRANULE, so twice such a panel is the least room that surely serves.
 */
bool packing_fits(const routine *r, const product *p, packing how) {
  panel least = whole_of(p);
  least.size[INNER] = least.size[OUTER] = 1;
  for (axis side = ROWS; side <= (depth_can_be_cut(p) ? DEPTH : COLUMNS); side++)
    least.size[side] = min64(least.size[side], PANEL_GRANULE);
  return 2 * panel_bytes(p, &least, how) <= routine_scratch_room(r) - PACKING_SPARE;
}

bool packs_in_one_panel(const routine *r, const product *p, packing how) {
  panel whole = whole_of(p);
  return panel_bytes(p, &whole, how) <= routine_scratch_room(r) - PACKING_SPARE;
}

double packing_nanoseconds(const routine *r, const product *p, packing how) {
  if (!how.a && !how.b)
    return 0;
  panel whole = whole_of(p);
  double written = (double)panel_bytes(p, &whole, how), read = how.split ? written * 2 / 3 : written;
  return LAUNCH_NANOSECONDS + transfer_nanoseconds(r->device->compute_units, written + read);
}
