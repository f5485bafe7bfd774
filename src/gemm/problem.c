#include "problem.h"
#include <stdlib.h>

void check_product(routine *r, product *p, unsigned wanted_c) {
  int64_t rows = p->c.rows, columns = p->c.columns, depth = product_depth(p);
  routine_writes_matrix(r, KILN_OPERAND_C, &p->c, type_or_wider(r->type, p->c.type), rows, columns, wanted_c);
  routine_reads_matrix(r, KILN_OPERAND_A, &p->a, r->type, rows, depth, WANT_DENSE);
  routine_reads_matrix(r, KILN_OPERAND_B, &p->b, r->type, depth, columns, WANT_DENSE);
  routine_reads_scalar(r, KILN_OPERAND_ALPHA, &p->alpha);
  routine_reads_scalar(r, KILN_OPERAND_BETA, &p->beta);
}

product transpose_product(const product *p) {
  product t = *p;
  t.a = p->b;
  t.b = p->a;
  transpose_view(&t.a);
  transpose_view(&t.b);
  transpose_view(&t.c);
  transpose_view(&t.bias);
  t.transposed = !p->transposed;
  return t;
}

bool has_row_major_output(const product *p) { return abs64(p->c.column_stride) <= abs64(p->c.row_stride); }

product with_row_major_output(const product *p) { return has_row_major_output(p) ? *p : transpose_product(p); }

static void define_if(program *kernel, const char *name, int value) {
  if (value)
    define(kernel, name, value);
}

program product_program(const routine *r, const product *p, const char *source, const char *variant) {
  program kernel = make_program(source, r->name, variant, r->type, p->c.type);
  define_if(&kernel, "MIRRORED", has_mirror(p));
  define_if(&kernel, "TRIANGULAR", (p->c.flags & VIEW_TRIANGLE) != 0);
  define_if(&kernel, "STEPPED", p->stairs);
  define_if(&kernel, "COUNTERPART", p->counterpart);
  define_if(&kernel, "LISTED", p->items.buffer ? 1 + p->transposed : 0);
  define_if(&kernel, "BIASED", p->bias.buffer ? 1 + (p->bias.row_stride == 0) : 0);
  define_if(&kernel, "ACTIVATION", p->activation);
  return kernel;
}

void launch_product(routine *r, const program *kernel, grid size, const product *p, const argument *others,
                    size_t count) {
  enum { MOST_SHARED = 8, MOST_OTHERS = 3 };
  kiln_matrix b = operand_b(p);
  product_layout layout = {.members = product_members(p),
                           .slices = product_slices(p),
                           .slice_depth = p->slice_depth ? p->slice_depth : product_depth(p),
                           .slice_stride = p->slice_depth ? product_members(p) * p->c.rows * p->c.columns : 0,
                           .items_offset = p->items.offset,
                           .a = matrix_layout_of(&p->a),
                           .b = matrix_layout_of(&b),
                           .c = matrix_layout_of(&p->c)};
  argument arguments[MOST_SHARED + MOST_OTHERS], *next = arguments;
  *next++ = buffer_arg(p->a.buffer);
  *next++ = buffer_arg(p->b.buffer);
  *next++ = buffer_arg(p->c.buffer);
  if (p->bias.buffer)
    *next++ = matrix_arg(&p->bias);
  if (p->items.buffer)
    *next++ = buffer_arg(p->items.buffer);
  *next++ = scalar_arg(&p->alpha, r->type);
  *next++ = scalar_arg(&p->beta, r->type);
  *next++ = STRUCT_ARG(layout);
  for (size_t i = 0; i < count; i++)
    *next++ = others[i];
  routine_launch(r, kernel, size, arguments, (size_t)(next - arguments));
}

product slice_product(routine *r, const product *p, int64_t slices, int64_t granule) {
  if (slices < 2 || p->items.buffer || p->stairs)
    return *p;
  kiln_type type = type_arithmetic(r->type);
  int64_t size = p->c.rows * p->c.columns, slice_length = size * product_members(p);
  slices = min64(slices, routine_scratch_room(r) / type_size(type) / slice_length);
  int64_t slice_depth = round_up(divide_up(product_depth(p), max64(slices, 1)), granule);
  if (slice_depth >= product_depth(p))
    return *p;
  product sliced = {
      .alpha = kiln_real(1), .a = p->a, .b = p->b, .counterpart = p->counterpart, .slice_depth = slice_depth};
  kiln_vector sums = routine_scratch(r, type, product_slices(&sliced) * slice_length);
  sliced.c = kiln_at(kiln_row_major(SCRATCH, type, p->c.rows, p->c.columns, p->c.columns), sums.offset);
  sliced.c = kiln_batched(sliced.c, p->c.batch[0].count, size);
  sliced.c = kiln_batched_outer(sliced.c, p->c.batch[1].count, size * p->c.batch[0].count);
  sliced.c.flags = p->c.flags & VIEW_TRIANGLE;
  return sliced;
}

static void launch_finish(routine *r, const product *p, cl_mem sums, int64_t sums_offset, int64_t slices) {
  enum { CPU_SPAN = 1024, MANY_SLICES = 16, SHARING_WAYS = 8 };
  bool is_cpu = r->device->is_cpu;
  int group_size = is_cpu ? 1 : (int)min64(256, r->device->max_group_size / SHARING_WAYS * SHARING_WAYS);
  int span = is_cpu ? CPU_SPAN : 1, ways = !is_cpu && slices >= MANY_SLICES ? SHARING_WAYS : 1;
  product epilogue = *p;
  epilogue.a = epilogue.b = (kiln_matrix){0};
  epilogue.counterpart = COUNTERPART_NONE;
  program kernel = product_program(r, &epilogue, gemm_reduce_source, "finish");
  define(&kernel, "GROUP_SIZE", group_size);
  define(&kernel, "WAYS", ways);
  define(&kernel, "SPAN", span);
  grid size = {divide_up(p->c.rows * p->c.columns, group_size / ways * span) * product_members(p), group_size};
  launch_product(r, &kernel, size, &epilogue, (argument[]){buffer_arg(sums), long_arg(sums_offset), long_arg(slices)},
                 3);
}

void finish_slices(routine *r, const product *whole, const product *sliced) {
  if (sliced->slice_depth)
    launch_finish(r, whole, SCRATCH, sliced->c.offset, product_slices(sliced));
}

void finish_without_sums(routine *r, const product *p) {
  bool changes_nothing =
      scalar_equals(&p->beta, 1) && !p->items.buffer && !p->bias.buffer && p->activation == KILN_IDENTITY;
  product by_rows = with_row_major_output(p);
  if (!changes_nothing || p->c.flags & VIEW_HERMITIAN)
    launch_finish(r, &by_rows, NULL, 0, 0);
}
