#include "lines.h"

void check_triangular(routine *r, kiln_matrix *a, kiln_vector *x, unsigned storage) {
  routine_writes_vector(r, KILN_OPERAND_X, x, r->type, x->length);
  routine_reads_matrix(r, KILN_OPERAND_A, a, r->type, x->length, x->length, WANT_TRIANGULAR | storage);
}

/* Lines run along the axis with the lesser distance. One that never moves, by its size or its stride, comes last. */
static int64_t distance_along(int64_t size, int64_t stride) {
  if (size == 1)
    return INT64_MAX;
  return stride == 0 ? INT64_MAX - 1 : abs64(stride);
}

lines lines_of(const kiln_matrix *a, bool without_diagonal) {
  bool are_rows = distance_along(a->columns, a->column_stride) < distance_along(a->rows, a->row_stride);
  kiln_matrix by_columns = are_rows ? kiln_transpose(*a) : *a;
  matrix_layout m = matrix_layout_of(&by_columns);
  lines_layout l = {.offset = m.offset,
                    .step = m.row_stride,
                    .stride = m.column_stride,
                    .length = m.rows,
                    .count = m.columns,
                    .before = m.superdiagonals,
                    .after = m.subdiagonals,
                    .batch = m.batch,
                    .flags = m.flags};
  bool is_lower = m.flags & KILN_LOWER;
  if (m.flags & KILN_PACKED) {
    l.stride = is_lower ? m.rows : 0;
    l.curve = is_lower ? -1 : 1;
  }
  if (without_diagonal)
    *(is_lower ? &l.before : &l.after) = -1;
  return (lines){l, are_rows, (m.flags & VIEW_STRUCTURE) != 0};
}

program lines_program(const routine *r, const lines *a, const char *source, const char *variant, kiln_type output,
                      int chunk) {
  program kernel = make_program(source, r->name, variant, r->type, output);
  define(&kernel, "BANDED", a->is_banded);
  define(&kernel, "PACKED", a->layout.curve != 0);
  if (r->device->is_cpu) {
    define(&kernel, "VECTOR_WIDTH", vector_width(r->device, r->type));
    define(&kernel, "CHUNK", chunk);
  }
  return kernel;
}

void define_directions(program *kernel, bool across, bool along) {
  define(kernel, "ACROSS", across);
  define(kernel, "ALONG", along);
}

/* In each direction, a line takes a register for each part of a number. */
int panel_lines(const device *d, kiln_type type, int directions) {
  return (int)clamp64(d->vector_registers / 2 / directions / type_parts(type), 4, 8);
}

void define_fetching(program *kernel, const routine *r, const lines *a, bool in_large_triangles) {
  int64_t stored = saturating_product(a->layout.count, longest_line(&a->layout)) / 2;
  bool is_large_triangle = a->is_banded && stored > 2 * r->device->cache_bytes / type_size(r->type);
  if (a->layout.flags & KILN_BAND || (in_large_triangles && is_large_triangle))
    define(kernel, "FETCHES_AHEAD", 1);
}

int chunk_bytes(const device *d, int chunks) { return 1 << log2_floor(min64(d->l1_bytes, 64 << 10) / 2 / chunks); }

int chunk_length(const routine *r, int chunks) {
  return chunk_bytes(r->device, chunks) / type_size(type_arithmetic(r->type));
}

int64_t cores_to_read(const routine *r, int64_t elements) {
  enum { BYTES_PER_CORE = 128 << 10 };
  return clamp64(elements / (BYTES_PER_CORE / type_size(r->type)), 1, r->device->compute_units);
}
