#include "product_plan.h"

forced_cut forced_product_cut;

static int64_t elements_of(const product_shape *s) {
  return saturating_product(saturating_product(s->outputs, s->depth), s->members);
}

static int64_t allowed_slices(const product_shape *s, int64_t slices) {
  return max64(min64(forced_product_cut.slices ? forced_product_cut.slices : slices, s->max_slots), 1);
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
                         .slices = 1,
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

/* Memory is fastest in long runs, so a task takes whole lines where it can: slices across them, blocks along them. */
static int64_t cpu_slices(const product_shape *s, int64_t cores, int chunk) {
  enum { FEWEST_LINES = 32, SHORTEST_RUN = 256 };
  if (s->across && s->along)
    return 1;
  if (s->across && !s->a.is_banded)
    return s->outputs >= 4 * cores * chunk ? 1 : largest_divisor(cores, s->depth / (2 * FEWEST_LINES));
  int64_t blocks = s->outputs / (s->across ? 2 * SHORTEST_RUN : FEWEST_LINES);
  return s->depth < SHORTEST_RUN ? 1 : cores / largest_divisor(cores, blocks);
}

product_choice choose_for_cpu(const routine *r, const product_shape *s) {
  enum { GRANULE = 16 };
  bool is_mirrored = s->across && s->along;
  product_choice c = {.chunk = stretch_length(r, is_mirrored ? 2 : 1), .group_size = 1};
  int64_t cores = divide_up(forced_product_cut.reads_once ? 2 : cores_for(r, elements_of(s)), s->members);
  int64_t slices = allowed_slices(s, cpu_slices(s, cores, c.chunk));
  /* The blocks of a triangle balance in pairs, one from each end. */
  int64_t multiple = divide_up(cores, slices) * (s->a.is_banded && cores > 1 ? 2 : 1);
  int64_t block = round_up(divide_up(s->outputs, round_up(divide_up(s->outputs, c.chunk), multiple)), GRANULE);
  /* The corners that two blocks of a narrow band share cost less to read twice than slots would. */
  bool wants_strips = is_mirrored && block < s->outputs && (4 * s->depth > block || forced_product_cut.reads_once);
  if (!wants_strips || !cut_into_strips(&c.plan, s, block, false))
    c.plan = (product_plan){.block = block, .blocks = divide_up(s->outputs, block), .slices = is_mirrored ? 1 : slices};
  return c;
}

/* ---- GPUs: enough loads in flight on every compute unit ---- */

static int own_outputs(const product_shape *s, const product_choice *c) { return s->across ? c->piece : 1; }

static int64_t gpu_block(const product_shape *s, const product_choice *c, int log_workers) {
  return (int64_t)(c->group_size >> log_workers) * own_outputs(s, c);
}

/* Starts with the fewest workers that read a line in long runs, and adds more while the device has room for them. */
static void seat_workers(const routine *r, const product_shape *s, product_choice *c, int64_t wanted_groups) {
  enum { LOG_WARP = 5, SMALL_BYTES = 8 << 20, LONG_X_BYTES = 64 << 10 };
  int size = type_size(r->type), log_group = log2_floor(c->group_size);
  int64_t loads = s->across ? s->depth : divide_up(s->depth, c->piece);
  int useful = (int)min64(log2_ceiling(divide_up(loads, c->in_flight)), log_group);
  /* A matrix that the cache holds can be read in runs of one sector. A long x has to be shared to stay in the cache. */
  int64_t run = elements_of(s) <= SMALL_BYTES / size ? 32 : 128;
  int64_t narrowest = s->across ? run / size : (s->depth > LONG_X_BYTES / size ? 4 : 1);
  int workers = (int)min64(useful, s->along ? LOG_WARP : max64(log_group - LOG_WARP, 0));
  while (s->across && gpu_block(s, c, workers) < narrowest && workers > 0)
    workers--;
  while (workers < log_group) {
    int64_t half = gpu_block(s, c, workers + 1);
    bool is_short_of_groups = divide_up(s->outputs, 2 * half) * s->members < wanted_groups;
    if (half < s->outputs && !(is_short_of_groups && half >= narrowest && workers < useful))
      break;
    workers++;
  }
  if (forced_product_cut.workers)
    workers = (int)min64(log2_floor(forced_product_cut.workers), log_group);
  /* Neighbours in a narrow band share few lines, so only a few of them walk in step. */
  int abreast = s->a.is_banded ? log2_floor(s->depth / 2) : log_group;
  if (forced_product_cut.abreast)
    abreast = log2_floor(forced_product_cut.abreast);
  c->plan.log_workers = workers;
  c->plan.log_abreast = (int)min64(abreast, log_group - workers);
}

static bool takes_tiles(const routine *r, const product_shape *s, int tile) {
  enum { CACHED_BYTES = 16 << 20 };
  bool pays = elements_of(s) / 2 > CACHED_BYTES / type_size(r->type) && s->depth >= 4 * tile;
  return s->across && s->along && (pays || forced_product_cut.reads_once) && s->a.layout.step == 1 &&
         routine_can(r, FEATURE_LARGE_TILES) && r->device->max_group_size >= 256 && r->device->local_bytes >= 48 << 10;
}

product_choice choose_for_gpu(const routine *r, const product_shape *s) {
  enum { ITEMS_PER_UNIT = 1536, SMALL_MEMBER = 2048, MANY_MEMBERS = 64, FEWEST_ROUNDS = 2 };
  int size = type_size(r->type), tile = size == 16 ? 64 : 128;
  bool is_tiny = saturating_product(s->outputs, s->depth) <= SMALL_MEMBER && s->members >= MANY_MEMBERS;
  product_choice c = {.group_size = group_size_up_to(r->device, is_tiny ? 64 : 256),
                      .piece = s->is_aligned ? 16 / size : 1};
  c.in_flight = c.piece * size == 16 ? 4 : 8;
  if (takes_tiles(r, s, tile) && cut_into_strips(&c.plan, s, tile, true))
    return c;

  int64_t wanted_groups = (int64_t)r->device->compute_units * ITEMS_PER_UNIT / c.group_size;
  seat_workers(r, s, &c, wanted_groups / 2);
  c.plan.block = gpu_block(s, &c, c.plan.log_workers);
  c.plan.blocks = divide_up(s->outputs, c.plan.block);
  int64_t round = (int64_t)c.in_flight * (s->across ? 1 : c.piece) << c.plan.log_workers;
  int64_t slices = min64(wanted_groups / (c.plan.blocks * s->members), s->depth / (FEWEST_ROUNDS * round));
  c.plan.slices = allowed_slices(s, slices);
  return c;
}
