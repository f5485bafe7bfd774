/* The thin engine for CPUs. */
#include "core/task_ranges.h"
#include "gemm/launch.h"
#include "gemm/split_k.h"
#include "thin.h"

/* A block's rows and depth are multiples of this, which is twice the longest vector. */
enum { GRANULE = 32 };

/* The columns that the kernel takes at once: at most four, in even groups. */
static int columns_at_once(const gemm_problem *p) { return (int)divide_up(p->c.columns, divide_up(p->c.columns, 4)); }

/* Each row of a K-major A takes a register for each column, and those fill at most three quarters of them. */
static int lines_at_once(const device *d, const gemm_problem *p) {
  enum { STREAMS = 8 }; /* keep the memory busy */
  return is_k_major(&p->a) ? (int)clamp64(d->vector_registers * 3 / 4 / columns_at_once(p), 1, STREAMS) : STREAMS;
}

/* The kernel reads vectors along A's lines. */
static bool can_read(const gemm_problem *p) {
  return is_k_major(&p->a) ? p->a.column_stride == 1 : p->a.row_stride == 1 && p->a.rows >= GRANULE;
}

/* With more columns the arithmetic takes over, and the cpu engine's packing pays. It pays least for 16-bit rows, which
 * that engine must both widen and transpose. These limits were measured with AVX2. */
static bool beats_cpu_engine(const gemm_problem *p) {
  enum { MANY_ROWS = 256 };
  bool has_many_rows = p->c.rows >= MANY_ROWS, is_widened = type_is_widened(p->a.type);
  if (is_k_major(&p->a) && is_widened)
    return has_many_rows || p->c.columns <= 8;
  return p->c.columns <= (!has_many_rows ? 2 : is_k_major(&p->a) || is_widened ? 4 : 8);
}

/* Cores take whole rows where there are enough, since adding up parts of the depth takes another launch. */
static int64_t split_k_for(const gemm_problem *p, int64_t cores) {
  enum { SHORTEST_LINE = 256, FEWEST_LINES = 16, LEAST_BYTES = 2 << 20 };
  int64_t blocks = max64(p->c.rows / (is_k_major(&p->a) ? FEWEST_LINES : SHORTEST_LINE), 1);
  int64_t worthwhile = saturating_product(p->c.rows * type_size(p->a.type), gemm_depth(p)) / LEAST_BYTES;
  return clamp64(cores / blocks, 1, max64(worthwhile, 1));
}

static bool plan_thin(const device *d, const gemm_limits *limits, const gemm_problem *given, gemm_plan *plan) {
  enum { BYTES_PER_CORE = 128 << 10 };
  gemm_problem p;
  if (!d->is_cpu || !orient_thin(limits, given, &p, plan) || !can_read(&p) ||
      (limits->variant == ANY_VARIANT && !beats_cpu_engine(&p)))
    return false;
  int64_t bytes = saturating_product(p.c.rows * type_size(p.a.type), gemm_depth(&p));
  int64_t cores = clamp64(bytes / BYTES_PER_CORE, 1,
                          d->compute_units / greatest_common_divisor(gemm_members(&p), d->compute_units));
  int64_t parts =
      min64(limits->split_k ? limits->split_k : split_k_for(&p, cores), most_split_k_parts(&p, limits->scratch_bytes));
  plan->nanoseconds = 0;
  plan->split_k_depth = split_k_depth_for(&p, parts, GRANULE);

  int64_t columns = round_up(p.c.columns, columns_at_once(&p)), column_bytes = columns * type_size(p.accumulator);
  int64_t cached = max64(min64(d->l2_bytes / 4, THIN_CACHED_BYTES) / column_bytes / GRANULE, 1) * GRANULE;
  int64_t most_rows = is_k_major(&p.a) ? THIN_DOT_BYTES / column_bytes / GRANULE * GRANULE : cached;
  int64_t rows =
      round_up(divide_up(p.c.rows, round_up(divide_up(p.c.rows, most_rows), divide_up(cores, parts))), GRANULE);
  int64_t depth = round_up(divide_up(gemm_depth(&p), divide_up(gemm_depth(&p), cached)), GRANULE);
  plan->thin = (thin_blocks){.blocks = divide_up(p.c.rows, rows), .rows = rows, .columns = columns, .depth = depth};
  return true;
}

static void launch_kernel(routine *r, const gemm_problem *p, const gemm_plan *plan) {
  program kernel = gemm_program(p, gemm_thin_cpu_source, r->name, plan->engine->name);
  kernel.relies_on = FEATURE_THIN;
  define(&kernel, "VECTOR_WIDTH", vector_width(r->device, gemm_type(p)));
  define(&kernel, "A_K_MAJOR", is_k_major(&p->a));
  define(&kernel, "COLUMNS", columns_at_once(p));
  define(&kernel, "LINES", lines_at_once(r->device, p));
  use_fence(&kernel, r->device);
  thin_blocks blocks = plan->thin;
  grid size = {gemm_members(p) * split_k_parts(p) * blocks.blocks, 1};
  blocks.task_ranges = task_ranges_for(r, size.groups);
  launch_gemm(r, &kernel, size, p, (argument[]){buffer_arg(blocks.task_ranges ? SCRATCH : NULL), STRUCT_ARG(blocks)},
              2);
}

static void emit(routine *r, const gemm_problem *p, const gemm_plan *plan) { emit_thin(r, p, plan, launch_kernel); }

const gemm_engine thin_cpu_engine = {"thin", plan_thin, emit, .tables = NULL};
