#include "matrix_vector_plan.h"

forced_cut forced_product_cut;

static int64_t elements_of(const product_shape *s) {
  return saturating_product(saturating_product(s->outputs, s->depth), s->members);
}

static int64_t allowed_splits(const product_shape *s, int64_t splits) {
  return max64(min64(forced_product_cut.splits ? forced_product_cut.splits : splits, s->max_slots), 1);
}

static bool is_triangle(const product_shape *s) {
  return s->a.layout.flags & VIEW_TRIANGLE && 2 * s->depth > s->outputs;
}

/* Splits start on a cache line. */
static product_plan cut_into_splits(const product_shape *s, int64_t block, int64_t splits) {
  int64_t terms = s->across ? s->a.layout.count : s->a.layout.length;
  bool cuts_alike = !s->a.is_banded || (s->across && is_triangle(s));
  return (product_plan){.block = block,
                        .blocks = divide_up(s->outputs, block),
                        .splits = splits,
                        .split_depth = cuts_alike ? round_up(divide_up(terms, splits), 128 / s->element_bytes) : 0,
                        .slots = splits};
}

/* Has a mirrored matrix read once, in strips of this length, if there is room for their slots. */
static bool cut_into_strips(product_plan *plan, const product_shape *s, int64_t strip, bool both_ways) {
  int64_t strips = divide_up(s->outputs, strip), reach = min64(divide_up(s->depth, strip), strips - 1);
  int64_t slots = min64(reach * (1 + both_ways) + 1, strips);
  bool is_lower = s->a.layout.before < 0;
  if (slots > s->max_slots)
    return false;
  *plan = (product_plan){.block = strip,
                         .blocks = strips,
                         .splits = 1,
                         .slots = slots,
                         .strip = strip,
                         .strips_before = both_ways || is_lower ? reach : 0,
                         .strips_after = both_ways || !is_lower ? reach : 0};
  return true;
}

/* ---- CPUs: tasks of equal work, as many as a multiple of the cores ---- */

static int64_t largest_divisor(int64_t number, int64_t limit) {
  int64_t divisor = clamp64(limit, 1, number);
  while (number % divisor)
    divisor--;
  return divisor;
}

/* Memory is fastest when read in order, so a task takes whole lines where it can: splits across them, blocks along
 * them. The parts of a triangle balance in pairs, one from each end. */
static int64_t cpu_splits(const product_shape *s, int64_t cores, int chunk) {
  enum { FEWEST_LINES = 32, SHORTEST_LINE = 256 };
  if (cores == 1 || (s->across && s->along))
    return 1;
  if (s->across && is_triangle(s))
    return 2 * largest_divisor(cores, s->depth / (4 * FEWEST_LINES));
  if (s->across && !s->a.is_banded)
    return s->outputs >= 4 * cores * chunk ? 1 : largest_divisor(cores, s->depth / (2 * FEWEST_LINES));
  int64_t blocks = s->outputs / (s->across ? 2 * SHORTEST_LINE : FEWEST_LINES);
  return s->depth < SHORTEST_LINE ? 1 : cores / largest_divisor(cores, blocks);
}

product_choice choose_for_cpu(const routine *r, const product_shape *s) {
  enum { GRANULE = 16 };
  bool is_mirrored = s->across && s->along;
  product_choice c = cpu_kernel_options(r, s);
  int64_t cores = divide_up(forced_product_cut.reads_once ? 2 : cores_to_read(r, elements_of(s)), s->members);
  int64_t splits = is_mirrored ? 1 : allowed_splits(s, cpu_splits(s, cores, c.chunk));
  int64_t multiple = divide_up(s->a.is_banded && cores > 1 ? 2 * cores : cores, splits);
  int64_t block = round_up(divide_up(s->outputs, round_up(divide_up(s->outputs, c.chunk), multiple)), GRANULE);
  /* The corners that two blocks of a narrow band share cost less to read twice than slots would. */
  bool wants_strips = is_mirrored && block < s->outputs && (4 * s->depth > block || forced_product_cut.reads_once);
  if (!wants_strips || !cut_into_strips(&c.plan, s, block, false))
    c.plan = cut_into_splits(s, block, splits);
  return c;
}

/* ---- GPUs: as many groups as the device runs at once, or else many times as many ---- */

static int64_t gpu_block(const product_shape *s, const product_choice *c, int log_workers) {
  return (int64_t)(c->group_size >> log_workers) * (s->across ? c->access_length : c->lines);
}

static int64_t gpu_groups(const product_shape *s, const product_choice *c, int log_workers) {
  return divide_up(s->outputs, gpu_block(s, c, log_workers)) * s->members;
}

/* How often each worker has to wait for its loads. */
static int64_t gpu_rounds(const product_shape *s, const product_choice *c, int log_workers) {
  return divide_up(s->depth, (int64_t)(s->across ? c->in_flight : c->in_flight / c->lines * c->access_length)
                                 << log_workers);
}

/* The logarithm of the most workers whose group still reads this many adjacent bytes, and has terms for all of them. */
static int most_workers(const product_shape *s, const product_choice *c, int64_t bytes) {
  int workers = 0;
  while (2 << workers <= c->group_size && gpu_rounds(s, c, workers) > 1 &&
         (!s->across || gpu_block(s, c, workers + 1) * s->element_bytes >= bytes))
    workers++;
  return workers;
}

/* Along a line, enough workers that their loads coalesce. In any case, enough that a block is no longer than y. */
static int fewest_workers(const product_shape *s, const product_choice *c) {
  enum { WARP = 32, BYTES_PER_WORKER = 64 };
  int64_t bytes_per_worker = c->access_length > 1 ? BYTES_PER_WORKER : 2 * BYTES_PER_WORKER;
  int workers =
      s->along ? log2_floor(min64(s->depth * s->element_bytes / bytes_per_worker, min64(WARP, c->group_size))) : 0;
  while (2 << workers <= c->group_size && gpu_block(s, c, workers + 1) >= s->outputs)
    workers++;
  return workers;
}

/* More workers for each output make shorter blocks, and so more groups. If those still cannot fill the device, and each
 * would wait for memory many times, the terms are split too, which costs a few microseconds. */
static void assign_workers(const routine *r, const product_shape *s, product_choice *c) {
  enum { SECTOR = 32, SHORT_BURST = 64, LONG_BURST = 512, SMALL_BYTES = 8 << 20, MANY_GROUP_BYTES = 512 << 10 };
  enum { MANY_WAVES = 4, FEW_ROUNDS = 5, MANY_ROUNDS = 12 };
  int64_t resident = (int64_t)r->device->compute_units *
                     max64(r->device->arch.registers_per_unit / c->registers / c->group_size, 1),
          splits = 1;
  int fewest = fewest_workers(s, c), workers = fewest;
  int most = most_workers(s, c, elements_of(s) <= SMALL_BYTES / s->element_bytes ? SECTOR : SHORT_BURST);
  while (workers < most && gpu_groups(s, c, workers + 1) <= resident)
    workers++;
  /* More groups even out the last wave, which pays unless starting a group takes as long as its work. */
  while (workers + 1 < most && gpu_rounds(s, c, workers) > FEW_ROUNDS && gpu_groups(s, c, workers) > resident &&
         gpu_groups(s, c, workers) < MANY_WAVES * resident)
    workers++;
  bool is_uneven = s->across != s->along && is_triangle(s);
  bool is_long = gpu_rounds(s, c, workers) > MANY_ROUNDS ||
                 (!is_uneven && s->depth > MANY_GROUP_BYTES / s->element_bytes / gpu_block(s, c, workers));
  if (is_long && (is_uneven || 3 * gpu_groups(s, c, workers) <= resident)) {
    workers = (int)max64(fewest, min64(workers, most_workers(s, c, LONG_BURST)));
    /* The groups of a triangle differ in work, which only more waves even out. */
    splits = min64(resident * (is_uneven ? MANY_WAVES : 1) / gpu_groups(s, c, workers), gpu_rounds(s, c, workers) / 2);
  }
  int log_group = log2_floor(c->group_size);
  if (forced_product_cut.workers)
    workers = (int)min64(log2_floor(forced_product_cut.workers), log_group);
  /* Neighbours in a narrow band share few lines, so only a few of them walk in step. */
  int adjacent = s->a.is_banded ? log2_floor(s->depth / 4) : log_group;
  c->plan = cut_into_splits(s, gpu_block(s, c, workers), allowed_splits(s, splits));
  c->plan.log_workers = workers;
  c->plan.log_adjacent = (int)min64(adjacent, log_group - workers);
}

static bool takes_tiles(const routine *r, const product_shape *s, int tile) {
  enum { CACHED_BYTES = 16 << 20 };
  bool pays = elements_of(s) / 2 > CACHED_BYTES / type_size(r->type) && s->depth >= 4 * tile;
  return s->across && s->along && (pays || forced_product_cut.reads_once) && s->a.layout.step == 1 &&
         routine_can(r, FEATURE_LARGE_TILES) && r->device->max_group_size >= 256 && r->device->local_bytes >= 48 << 10;
}

product_choice choose_for_gpu(const routine *r, const product_shape *s) {
  product_choice c = gpu_kernel_options(r, s);
  int tile = s->element_bytes <= 8 ? 128 : 64;
  if (!takes_tiles(r, s, tile) || !cut_into_strips(&c.plan, s, tile, true))
    assign_workers(r, s, &c);
  return c;
}
