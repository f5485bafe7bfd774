/* The rank updates, which all add alpha x y^T to the stored part of A, and some of them its mirror image too. */
#include "core/task_ranges.h"
#include "lines.h"

typedef struct {
  const char *name;
  unsigned wanted; /* may also hold VIEW_SYMMETRIC or VIEW_HERMITIAN, for what a triangle stands for */
  int vectors;     /* the routine's own; with one, y is x */
  bool conjugates_y;
} update_kind;

/* Whole lines for each core, unless there are too few. A triangle's strips are many, so that their pairs are even. */
static void tile_for_cpu(const routine *r, update_layout *layout, bool is_triangle) {
  enum { FEWEST_LINES = 16, GRANULE = 16 };
  const lines_layout *a = &layout->a;
  int64_t cores = divide_up(cores_to_read(r, saturating_product(a->length * a->count, 2 * r->batches)), r->batches);
  bool by_lines = is_triangle || a->count >= FEWEST_LINES * cores || a->count > a->length;
  layout->tile_lines = by_lines ? divide_up(a->count, is_triangle && cores > 1 ? 2 * cores : cores) : a->count;
  layout->tile_places = by_lines ? a->length : round_up(divide_up(a->length, cores), GRANULE);
}

/* Returns the size of a group. ADJACENT work-items take places of one line, or more if there are few lines. */
static int tile_for_gpu(const routine *r, update_layout *layout, program *kernel) {
  enum { WARP = 32, ADJACENT = 64, IN_FLIGHT = 4, REGISTERS = 80 };
  const lines_layout *a = &layout->a;
  int group_size = group_size_up_to(r->device, 256), places = (int)min64(16 / type_size(r->type), 4);
  if (a->step != 1 || a->length < WARP * places || group_size < WARP)
    places = 1;
  int64_t adjacent = max64(ADJACENT, group_size >> log2_ceiling(divide_up(a->count, IN_FLIGHT)));
  adjacent = min64(min64(adjacent, group_size), INT64_C(1) << log2_ceiling(divide_up(a->length, places)));
  layout->tile_places = adjacent * places;
  layout->tile_lines = group_size / adjacent * IN_FLIGHT;
  define(kernel, "GROUP_SIZE", group_size);
  define(kernel, "PLACES", places);
  define(kernel, "IN_FLIGHT", IN_FLIGHT);
  limit_registers(kernel, r->device, REGISTERS);
  return group_size;
}

static void launch_update(routine *r, const kiln_scalar *alpha, const kiln_vector *x, const kiln_vector *y,
                          const kiln_matrix *a, int rank) {
  lines l = lines_of(a, false);
  const kiln_vector *of_places = l.are_rows ? y : x, *of_lines = l.are_rows ? x : y;
  update_layout layout = {
      .a = l.layout, .place_factors = vector_layout_of(of_places), .line_factors = vector_layout_of(of_lines)};
  bool is_cpu = r->device->is_cpu;
  int group_size = 1;
  /* Memory gains more from whole lines than the L1 cache does from chunks that fit it. */
  program kernel = lines_program(r, &l, is_cpu ? rank_update_cpu_source : rank_update_gpu_source, NULL, r->type,
                                 4 * chunk_length(r, rank));
  define(&kernel, "RANK", rank);
  if (is_cpu) {
    tile_for_cpu(r, &layout, l.is_banded);
    define_fetching(&kernel, r, &l, true);
    use_fence(&kernel, r->device);
  } else {
    group_size = tile_for_gpu(r, &layout, &kernel);
  }
  layout.tile_sets = layout.strips = divide_up(l.layout.count, layout.tile_lines);
  layout.tiles = divide_up(l.layout.length, layout.tile_places);
  if (l.is_banded && layout.strips > 1) {
    layout.tile_sets = divide_up(layout.strips, 2);
    layout.tiles = min64(2 * layout.tiles, (l.layout.length + 2 * layout.tile_lines) / layout.tile_places + 2);
  }
  grid size = {r->batches * layout.tile_sets * layout.tiles, group_size};
  kernel.seconds = streaming_seconds(r->device, r->type, 2 * (double)r->batches * (double)a->rows * (double)a->columns);
  layout.task_ranges = task_ranges_for(r, size.groups);
  ROUTINE_LAUNCH(r, &kernel, size, buffer_arg(a->buffer), buffer_arg(of_places->buffer), buffer_arg(of_lines->buffer),
                 scalar_arg(alpha, r->type), buffer_arg(layout.task_ranges ? SCRATCH : NULL), STRUCT_ARG(layout));
}

static kiln_status update(update_kind kind, kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_matrix a,
                          cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, kind.name, a.type, queue, wait_count, wait_list, done);
  unsigned mirror = kind.wanted & VIEW_MIRRORED;
  routine_writes_matrix(&r, KILN_OPERAND_A, &a, r.type, a.rows, a.columns, without_mirror(kind.wanted));
  routine_reads_vector(&r, KILN_OPERAND_X, &x, r.type, a.rows);
  if (kind.vectors == 2)
    routine_reads_vector(&r, KILN_OPERAND_Y, &y, r.type, a.columns);
  else
    y = x;
  if (mirror == VIEW_HERMITIAN && kind.vectors == 1)
    routine_reads_real_scalar(&r, KILN_OPERAND_ALPHA, &alpha);
  else
    routine_reads_scalar(&r, KILN_OPERAND_ALPHA, &alpha);
  a.flags |= mirror;
  y.flags ^= kind.conjugates_y ? KILN_CONJUGATE : 0;
  while (!scalar_equals(&alpha, 0) && routine_attempt(&r))
    launch_update(&r, &alpha, &x, &y, &a, mirror ? kind.vectors : 1);
  return routine_end(&r);
}

kiln_status kiln_ger(kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_matrix a, cl_command_queue queue,
                     cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  update_kind kind = {"ger", WANT_DENSE, .vectors = 2};
  return update(kind, alpha, x, y, a, queue, wait_count, wait_list, done);
}

kiln_status kiln_geru(kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_matrix a, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  update_kind kind = {"geru", WANT_DENSE, .vectors = 2};
  return update(kind, alpha, x, y, a, queue, wait_count, wait_list, done);
}

kiln_status kiln_gerc(kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_matrix a, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  update_kind kind = {"gerc", WANT_DENSE, .vectors = 2, .conjugates_y = true};
  return update(kind, alpha, x, y, a, queue, wait_count, wait_list, done);
}

kiln_status kiln_syr(kiln_scalar alpha, kiln_vector x, kiln_matrix a, cl_command_queue queue, cl_uint wait_count,
                     const cl_event *wait_list, cl_event *done) {
  update_kind kind = {"syr", VIEW_SYMMETRIC, .vectors = 1};
  return update(kind, alpha, x, x, a, queue, wait_count, wait_list, done);
}

kiln_status kiln_spr(kiln_scalar alpha, kiln_vector x, kiln_matrix a, cl_command_queue queue, cl_uint wait_count,
                     const cl_event *wait_list, cl_event *done) {
  update_kind kind = {"spr", VIEW_SYMMETRIC | WANT_PACKED, .vectors = 1};
  return update(kind, alpha, x, x, a, queue, wait_count, wait_list, done);
}

kiln_status kiln_her(kiln_scalar alpha, kiln_vector x, kiln_matrix a, cl_command_queue queue, cl_uint wait_count,
                     const cl_event *wait_list, cl_event *done) {
  update_kind kind = {"her", VIEW_HERMITIAN, .vectors = 1, .conjugates_y = true};
  return update(kind, alpha, x, x, a, queue, wait_count, wait_list, done);
}

kiln_status kiln_hpr(kiln_scalar alpha, kiln_vector x, kiln_matrix a, cl_command_queue queue, cl_uint wait_count,
                     const cl_event *wait_list, cl_event *done) {
  update_kind kind = {"hpr", VIEW_HERMITIAN | WANT_PACKED, .vectors = 1, .conjugates_y = true};
  return update(kind, alpha, x, x, a, queue, wait_count, wait_list, done);
}

kiln_status kiln_syr2(kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_matrix a, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  update_kind kind = {"syr2", VIEW_SYMMETRIC, .vectors = 2};
  return update(kind, alpha, x, y, a, queue, wait_count, wait_list, done);
}

kiln_status kiln_spr2(kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_matrix a, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  update_kind kind = {"spr2", VIEW_SYMMETRIC | WANT_PACKED, .vectors = 2};
  return update(kind, alpha, x, y, a, queue, wait_count, wait_list, done);
}

kiln_status kiln_her2(kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_matrix a, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  update_kind kind = {"her2", VIEW_HERMITIAN, .vectors = 2, .conjugates_y = true};
  return update(kind, alpha, x, y, a, queue, wait_count, wait_list, done);
}

kiln_status kiln_hpr2(kiln_scalar alpha, kiln_vector x, kiln_vector y, kiln_matrix a, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  update_kind kind = {"hpr2", VIEW_HERMITIAN | WANT_PACKED, .vectors = 2, .conjugates_y = true};
  return update(kind, alpha, x, y, a, queue, wait_count, wait_list, done);
}
