/* The formats that keep an operand's type. */
#include "format.h"
#include "launch.h"

program packing_program(const gemm_problem *p, const char *source, const char *variant, int group_size) {
  program kernel = make_program(source, SHARED_KERNEL_NAME, variant, gemm_type(p), gemm_type(p));
  define_operand_types(&kernel, p);
  define(&kernel, "GROUP_SIZE", group_size);
  define(&kernel, "MIRRORED", has_mirror(p));
  define(&kernel, "BLOCK_TRIANGULAR", (int)p->blocks);
  return kernel;
}

void launch_packing(routine *r, const program *kernel, grid size, const gemm_problem *p, const pack_window *a,
                    const pack_window *b) {
  ROUTINE_LAUNCH(r, kernel, size, buffer_arg(p->a.buffer), STRUCT_ARG(*a), buffer_arg(p->b.buffer), STRUCT_ARG(*b),
                 buffer_arg(SCRATCH));
}

static int64_t lay_out_rows(packed_operand *o, int64_t rows, int64_t depth) {
  enum { LINE_ALIGNMENT = 128 };
  int64_t size = type_size(o->source.type), pitch = round_up(depth, LINE_ALIGNMENT / size);
  o->target = kiln_row_major(SCRATCH, o->source.type, rows, depth, pitch);
  int64_t block = o->source.type == KILN_I8 ? BYTE_BLOCK : PACK_BLOCK;
  o->blocks_down = divide_up(rows, block);
  o->blocks_deep = divide_up(depth, block);
  return rows * pitch * size;
}

/* The copy's lines run the same way as the source's. */
static int64_t lay_out_lines(packed_operand *o, int64_t rows, int64_t depth) {
  o->transposed = !is_k_major(&o->source);
  if (o->transposed) {
    transpose_view(&o->source);
    exchange(&o->first_row, &o->first_depth);
    exchange(&rows, &depth);
  }
  return lay_out_rows(o, rows, depth);
}

static void copy_lines(routine *r, const gemm_problem *p, const pack_window *a, const pack_window *b,
                       const gemm_problem *packed) {
  (void)packed;
  grid size = {a->blocks + b->blocks, group_size_up_to(r->device, 256)};
  program kernel = packing_program(p, gemm_copy_source, "copy", size.group_size);
  launch_packing(r, &kernel, size, p, a, b);
}

static void copy_bytes(routine *r, const gemm_problem *p, const pack_window *a, const pack_window *b,
                       const gemm_problem *packed) {
  (void)packed;
  grid size = {a->blocks + b->blocks, 256};
  program kernel = packing_program(p, gemm_copy_bytes_source, "copy", size.group_size);
  limit_registers(&kernel, r->device, 64);
  launch_packing(r, &kernel, size, p, a, b);
}

/* The unstored zeros of a triangle's diagonal blocks would make NaN of an Inf that they meet. */
static bool has_no_unstored_zeros(const gemm_problem *p) { return p->blocks != ALL_BLOCKS; }

static bool never(const kiln_matrix *operand) {
  (void)operand;
  return false;
}

static bool is_mirrored(const kiln_matrix *operand) { return operand->flags & VIEW_MIRRORED; }
static bool is_unaligned(const kiln_matrix *operand) {
  return !has_aligned_lines(operand, 16 / type_size(operand->type));
}

static bool straddles_sectors(const kiln_matrix *operand) {
  return !has_aligned_lines(operand, 32 / type_size(operand->type));
}

static bool is_not_aligned_k_major(const kiln_matrix *operand) { return !is_k_major(operand) || is_unaligned(operand); }

const gemm_format in_place_format = {.takes = has_no_unstored_zeros, .packs = never};

/* These formats differ only in which operands they copy. */
#define LINES_COPIED_IF(test)                                                                                          \
  {                                                                                                                    \
    .launches = 1, .traffic = 2, .takes = has_no_unstored_zeros, .packs = (test), .lay_out = lay_out_lines,            \
    .pack = copy_lines                                                                                                 \
  }

const gemm_format unmirrored_format = LINES_COPIED_IF(is_mirrored);
const gemm_format aligned_format = LINES_COPIED_IF(is_unaligned);
const gemm_format sector_aligned_format = LINES_COPIED_IF(straddles_sectors);

const gemm_format k_major_format = {.launches = 1,
                                    .traffic = 2,
                                    .takes = has_no_unstored_zeros,
                                    .packs = is_not_aligned_k_major,
                                    .lay_out = lay_out_rows,
                                    .pack = copy_bytes};
