/* The triangular solves. kernels/level2/solve.h says how their groups take turns. */
#include "solve.h"
#include "lines.h"

typedef struct {
  const kiln_matrix *a;
  const kiln_vector *x;
  lines coefficients;
  solve_layout layout;
} triangular_system;

enum { GPU_WORKERS = 4, GPU_REGISTERS = 128, PANEL_BLOCKS = 8 };

typedef enum { FIXED_TURNS, TICKETS, ONLY_TERMS } solve_mode;

static int64_t reach_of(const triangular_system *s) { return longest_line(&s->layout.a); }

static void launch_turns(routine *r, const triangular_system *s, solve_mode mode) {
  bool is_cpu = r->device->is_cpu, along = s->coefficients.are_rows;
  program kernel = lines_program(r, &s->coefficients, is_cpu ? solve_cpu_source : solve_gpu_source,
                                 along ? "along" : "across", r->type, chunk_length(r, 1));
  define_directions(&kernel, !along, along);
  define(&kernel, "TICKETS", mode == TICKETS);
  if (is_cpu) {
    define(&kernel, "PANEL", panel_lines(r->device, r->type, 1));
    define_fetching(&kernel, r, &s->coefficients, false);
  } else {
    define(&kernel, "SOLVES", mode != ONLY_TERMS);
    define(&kernel, "BLOCK", (int)s->layout.block);
    limit_registers(&kernel, r->device, GPU_REGISTERS);
  }
  double unknowns = (double)r->batches * (double)(s->layout.end_turn - s->layout.first_turn) * (double)s->layout.block;
  kernel.seconds = streaming_seconds(
      r->device, r->type, unknowns * (double)(mode == ONLY_TERMS ? PANEL_BLOCKS * s->layout.block : reach_of(s)));
  if (mode == TICKETS)
    use_fence(&kernel, r->device);
  grid size = {r->batches * s->layout.groups, is_cpu ? 1 : (int)s->layout.block * GPU_WORKERS};
  ROUTINE_LAUNCH(r, &kernel, size, buffer_arg(s->a->buffer), buffer_arg(s->x->buffer),
                 buffer_arg(mode == TICKETS ? SCRATCH : NULL), STRUCT_ARG(s->layout));
}

static void cut_into_blocks(triangular_system *s, int64_t block) {
  s->layout.block = block;
  s->layout.end_turn = s->layout.blocks = divide_up(s->x->length, block);
}

/* Each member needs two counters, which must be able to count its blocks and groups. */
static bool can_draw_tickets(const routine *r, const triangular_system *s) {
  return routine_can(r, FEATURE_WAITING) && r->device->fence != FENCE_NONE && routine_scratch_room(r) > 0 &&
         2 * r->batches <= SCRATCH_COUNTERS && s->x->length <= INT32_MAX;
}

/* Other cores help only if a line spans several blocks, so that they have terms to sum while one substitutes. */
static void solve_on_cpu(routine *r, triangular_system *s) {
  enum { SHARED_BLOCK_BYTES = 2048, BLOCKS_PER_CORE = 2 };
  int64_t chunk = chunk_length(r, 1), block = min64(chunk, SHARED_BLOCK_BYTES / type_size(type_arithmetic(r->type)));
  int64_t cores = min64(r->device->compute_units / r->batches, reach_of(s) / (BLOCKS_PER_CORE * block));
  bool shares = cores > 1 && can_draw_tickets(r, s);
  cut_into_blocks(s, shares ? block : chunk);
  s->layout.groups = shares ? cores : 1;
  launch_turns(r, s, shares ? TICKETS : FIXED_TURNS);
}

/* One group solves a panel of blocks, and then a launch of many takes the panel's terms from the rest of x. */
static void solve_in_panels(routine *r, triangular_system *s) {
  solve_layout *l = &s->layout;
  for (int64_t first = 0; first < l->blocks; first += PANEL_BLOCKS) {
    l->first_term = l->first_turn = first;
    l->end_turn = min64(first + PANEL_BLOCKS, l->blocks);
    l->groups = 1;
    launch_turns(r, s, FIXED_TURNS);
    l->first_turn = l->end_turn;
    l->end_turn = min64(l->first_turn + divide_up(reach_of(s), l->block), l->blocks);
    l->groups = l->end_turn - l->first_turn;
    launch_turns(r, s, ONLY_TERMS);
  }
}

/* A block's triangle has to fit local memory, with a quarter to spare. */
static int gpu_block(const routine *r) {
  int64_t block = max64(group_size_up_to(r->device, 256) / GPU_WORKERS, 1);
  while (block > 1 && block * block * type_size(type_arithmetic(r->type)) > r->device->local_bytes * 3 / 4)
    block /= 2;
  return (int)block;
}

/* The blocks form one chain, which the core cannot cut by groups. So a chain that is too long for a display's GPU is
 * cut here, by turns. */
static void solve_in_stages(routine *r, triangular_system *s, solve_mode mode) {
  const double turn_latency = 20e-6; /* several times an H100's */
  solve_layout *l = &s->layout;
  double idle_factor = (double)r->device->compute_units / (double)min64(l->groups, r->device->compute_units);
  double turn = turn_latency + idle_factor * streaming_seconds(r->device, r->type, (double)(l->block * reach_of(s)));
  int64_t stage = r->device->arch.may_drive_display ? max64((int64_t)(LONGEST_LAUNCH_SECONDS / turn), 1) : l->blocks;
  for (l->first_turn = 0; l->first_turn < l->blocks; l->first_turn += stage) {
    l->end_turn = min64(l->first_turn + stage, l->blocks);
    launch_turns(r, s, mode);
  }
}

static void solve_on_gpu(routine *r, triangular_system *s) {
  enum { GROUPS_PER_UNIT = 2, SPARE_GROUPS = 4 };
  solve_layout *l = &s->layout;
  cut_into_blocks(s, gpu_block(r));
  int64_t reach = divide_up(reach_of(s), l->block);
  int64_t groups =
      min64(min64(l->blocks, reach + SPARE_GROUPS), GROUPS_PER_UNIT * r->device->compute_units / r->batches);
  bool has_tickets = groups > 1 && can_draw_tickets(r, s);
  l->groups = has_tickets ? groups : 1;
  /* Between panels x holds unfinished sums, which a 16-bit type would round. */
  if (!has_tickets && groups > 1 && reach > PANEL_BLOCKS && !type_is_16_bit(r->type))
    solve_in_panels(r, s);
  else
    solve_in_stages(r, s, has_tickets ? TICKETS : FIXED_TURNS);
}

void solve_vector(routine *r, const kiln_matrix *a, const kiln_vector *x) {
  triangular_system s = {.a = a, .x = x, .coefficients = lines_of(a, true)};
  s.layout =
      (solve_layout){.a = s.coefficients.layout, .x = vector_layout_of(x), .is_forward = (a->flags & KILN_LOWER) != 0};
  (r->device->is_cpu ? solve_on_cpu : solve_on_gpu)(r, &s);
}

static kiln_status solve(const char *name, unsigned storage, kiln_matrix a, kiln_vector x, cl_command_queue queue,
                         cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  routine_begin(&r, name, a.type, queue, wait_count, wait_list, done);
  check_triangular(&r, &a, &x, storage);
  while (routine_attempt(&r))
    solve_vector(&r, &a, &x);
  return routine_end(&r);
}

kiln_status kiln_trsv(kiln_matrix a, kiln_vector x, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done) {
  return solve("trsv", WANT_DENSE, a, x, queue, wait_count, wait_list, done);
}

kiln_status kiln_tbsv(kiln_matrix a, kiln_vector x, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done) {
  return solve("tbsv", WANT_BAND, a, x, queue, wait_count, wait_list, done);
}

kiln_status kiln_tpsv(kiln_matrix a, kiln_vector x, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done) {
  return solve("tpsv", WANT_PACKED, a, x, queue, wait_count, wait_list, done);
}
