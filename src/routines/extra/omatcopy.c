#include "omatcopy.h"
#include "gemm/cpu/cpu.h"

kiln_matrix scratch_matrix(routine *r, kiln_type type, const kiln_matrix *like, bool by_rows) {
  int64_t length = by_rows ? like->columns : like->rows, lines = by_rows ? like->rows : like->columns;
  int64_t stride = round_up(length, SCRATCH_LINE), inner = like->batch[0].count, outer = like->batch[1].count;
  kiln_matrix m = kiln_col_major(SCRATCH, type, length, lines, stride);
  m = kiln_at(m, routine_scratch(r, type, stride * lines * inner * outer).offset);
  m = kiln_batched(m, inner, inner > 1 ? stride * lines : 0);
  m = kiln_batched_outer(m, outer, outer > 1 ? stride * lines * inner : 0);
  return by_rows ? kiln_transpose(m) : m;
}

/* The exponent of the least power of two that reaches a size, up to a limit. */
static int bits_for(int64_t size, int limit) { return (int)min64(log2_ceiling(size), limit); }

/* The exponent of the elements in a tile. */
static int tile_bits_for(const device *d, const kiln_matrix *a, bool has_large_tiles) {
  if (!d->is_cpu && has_large_tiles)
    return type_is_16_bit(a->type) || lies_by_rows(a) ? 13 : 12;
  return (d->is_cpu ? 12 : 10) - (type_size(a->type) > 8 ? 2 : 0);
}

/* Whether the columns are whole aligned words of two 16-bit elements. */
static bool lies_in_pairs(kiln_matrix m) {
  int64_t counts = m.rows | m.offset | m.column_stride | m.batch[0].stride | m.batch[1].stride;
  return type_is_16_bit(m.type) && m.row_stride == 1 && counts % 2 == 0;
}

void copy_matrix(routine *r, const char *variant, const kiln_scalar *alpha, kiln_matrix a, kiln_matrix b) {
  enum { GPU_GROUP_SIZE = 256, SQUARE_BITS = 4 };
  if (lies_by_rows(&b)) {
    a = kiln_transpose(a);
    b = kiln_transpose(b);
  }
  const device *d = r->device;
  int group_size = group_size_up_to(d, GPU_GROUP_SIZE);
  bool fills_device = b.rows * b.columns >= (int64_t)d->compute_units << 14;
  bool has_large_tiles =
      fills_device && type_size(a.type) <= 4 && group_size == GPU_GROUP_SIZE && d->local_bytes >= 48 << 10;
  int tile_bits = tile_bits_for(d, &a, has_large_tiles);

  /* A tile is square if it is transposed, else tall; and what a thin matrix leaves of one side goes to the other. */
  int tall_column_bits = d->is_cpu || has_large_tiles ? SQUARE_BITS : 0;
  int column_bits = bits_for(b.columns, lies_by_rows(&a) ? tile_bits / 2 : tall_column_bits);
  int row_bits = bits_for(b.rows, tile_bits - column_bits);
  bool has_long_lines = row_bits < tile_bits && 1 << row_bits > group_size;
  if (!d->is_cpu && has_long_lines) /* which the kernel takes only if they fill the tile */
    row_bits = bits_for(group_size, tile_bits);
  column_bits = tile_bits - row_bits;
  int64_t members = batch_members(b.batch);
  grid size = {members * divide_up(b.rows, 1 << row_bits) * divide_up(b.columns, 1 << column_bits), group_size};

  program kernel = make_program(d->is_cpu ? omatcopy_cpu_source : omatcopy_source, r->name, variant, a.type, b.type);
  if (d->is_cpu) {
    define(&kernel, "VECTOR_WIDTH", vector_width(d, a.type));
    size = (grid){min64(size.groups, cores_for(d, (double)(members * b.rows * b.columns) / 2)), 1};
  } else {
    define(&kernel, "GROUP_SIZE", group_size);
    define(&kernel, "TILE_SIZE", 1 << tile_bits);
    bool is_read_by_rows = lies_by_rows(&a) && 1 << column_bits <= group_size;
    bool pairs = has_large_tiles && lies_in_pairs(b) && lies_in_pairs(is_read_by_rows ? kiln_transpose(a) : a);
    define(&kernel, "BY_ROWS", is_read_by_rows);
    define(&kernel, "ACCESS_LENGTH", pairs ? 2 : 1);
  }
  kernel.seconds = streaming_seconds(d, a.type, 2 * (double)members * (double)b.rows * (double)b.columns);
  ROUTINE_LAUNCH(r, &kernel, size, scalar_arg(alpha, a.type), matrix_arg(&a), matrix_arg(&b), long_arg(members),
                 int_arg(row_bits), int_arg(column_bits));
}

kiln_status kiln_omatcopy(kiln_scalar alpha, kiln_matrix a, kiln_matrix b, cl_command_queue queue, cl_uint wait_count,
                          const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, "omatcopy", a.type, queue, wait_count, wait_list, done);
  type_choice types = type_is_complex(a.type) ? COMPLEX_TYPES : REAL_TYPES;
  r.elementwise = true;
  routine_writes_matrix(&r, KILN_OPERAND_B, &b, types, b.rows, b.columns, WANT_DENSE);
  routine_reads_matrix(&r, KILN_OPERAND_A, &a, a.type, b.rows, b.columns, WANT_DENSE);
  routine_reads_scalar(&r, KILN_OPERAND_ALPHA, &alpha);
  routine_overwrites(&r, KILN_OPERAND_B);
  while (routine_attempt(&r))
    copy_matrix(&r, NULL, &alpha, a, b);
  return routine_end(&r);
}
