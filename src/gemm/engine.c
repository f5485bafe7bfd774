#include "engine.h"
#include "gemm/nvidia/tensor_cores.h"
#include "routines/level2/matrix_vector.h"
#include <math.h>

const engine *const engines[] = {&cpu_engine, &tile_engine, &gather_engine, &mma_engine, &wgmma_engine, NULL};

engine_choice forced_choice;

/* A kernel that is over before the host can launch the next is as good as any. */
static const double NEGLIGIBLE_NANOSECONDS = 2000;

typedef struct {
  const engine *engine;
  double nanoseconds; /* 0 if it has no estimate, and less than any other if it is forced */
} bid;

static bid best_bid(const routine *r, const product *p) {
  if (forced_choice.engine && forced_choice.engine->accepts(r, p))
    return (bid){forced_choice.engine, -INFINITY};
  bid best = {&tile_engine, INFINITY};
  for (const engine *const *e = engines; *e && best.nanoseconds > NEGLIGIBLE_NANOSECONDS; e++) {
    if (((*e)->least && (*e)->least(r, p) >= best.nanoseconds) || !(*e)->accepts(r, p))
      continue;
    double time = (*e)->estimate ? (*e)->estimate(r, p) : 0;
    if (time < best.nanoseconds)
      best = (bid){*e, time};
  }
  return best;
}

/* A plain product with one column is bound by reading A, which the matrix-vector kernels do best. The further a
 * mirrored A outgrows a CPU's cache, the more often they can read it while the engine reads and packs both its sides.
 */
static int64_t most_vectors(const routine *r, const product *p) {
  if (!r->device->is_cpu || !(p->a.flags & VIEW_MIRRORED))
    return 1;
  return clamp64(saturating_product(p->a.rows, p->a.rows) / (2 * r->device->l2_bytes / type_size(r->type)), 1, 8);
}

static bool multiply_as_vectors(routine *r, const product *p) {
  bool is_plain = !p->items.buffer && !p->bias.buffer && p->activation == KILN_IDENTITY &&
                  !((p->b.flags | p->c.flags) & VIEW_TRIANGLE);
  if (p->c.columns > most_vectors(r, p) || !is_plain || p->stairs || forced_choice.engine)
    return false;
  for (int64_t j = 0; j < p->c.columns; j++)
    multiply_vector(
        r, &(matrix_vector){
               .alpha = p->alpha, .beta = p->beta, .a = p->a, .x = kiln_column(p->b, j), .y = kiln_column(p->c, j)});
  return true;
}

/* C is in row-major order. */
static void multiply_on(routine *r, const engine *e, const product *p) {
  int64_t scratch_used = r->scratch_used;
  e->multiply(r, p);
  r->scratch_used = scratch_used;
}

void multiply(routine *r, const product *p) {
  if (is_empty(&p->c))
    return;
  if (!has_sums(p)) {
    finish_without_sums(r, p);
    return;
  }
  product transposed = transpose_product(p);
  const product *by_rows = has_row_major_output(p) ? p : &transposed;
  if (!multiply_as_vectors(r, p) && !multiply_as_vectors(r, &transposed))
    multiply_on(r, best_bid(r, by_rows).engine, by_rows);
}

static product with_stairs(const product *p, int stairs) {
  product stepped = with_row_major_output(p);
  stepped.stairs = stairs;
  return stepped;
}

static bool engine_packs(const engine *e) { return e == &mma_engine || e == &wgmma_engine; }

/* A panel would not know where its stairs are. */
static bool takes_stairs(const routine *r, const engine *e, const product *p) {
  return !engine_packs(e) || packs_in_one_panel(r, p, packing_for_tensor_cores(r, p));
}

bool multiply_stepped(routine *r, const product *p) {
  if (r->device->is_cpu)
    return false;
  product stepped = with_stairs(p, STAIRS_OFF_DIAGONAL);
  const engine *e = best_bid(r, &stepped).engine;
  if (!takes_stairs(r, e, &stepped))
    return false;
  multiply_on(r, e, &stepped);
  return true;
}

bool multiply_triangle(routine *r, const product *p, double diagonal_nanoseconds) {
  if (!routine_can(r, FEATURE_SPLIT) || !packing_for_tensor_cores(r, p).split)
    return false;
  product whole = with_stairs(p, STAIRS_WITH_DIAGONAL);
  bid at_once = best_bid(r, &whole);
  if (!engine_packs(at_once.engine) || !takes_stairs(r, at_once.engine, &whole))
    return false;
  product stepped = with_stairs(p, STAIRS_OFF_DIAGONAL);
  double rest = product_depth(p) > STAIR ? LAUNCH_NANOSECONDS + best_bid(r, &stepped).nanoseconds : 0;
  if (at_once.nanoseconds > diagonal_nanoseconds + rest)
    return false;
  multiply_on(r, at_once.engine, &whole);
  return true;
}

/* The adjoint takes the conjugate of alpha, so the two terms can share only an alpha that is known to be real. */
bool multiply_with_counterpart(routine *r, const product *p) {
  bool is_adjoint = p->c.flags & VIEW_HERMITIAN;
  if (!has_sums(p) || (is_adjoint && (!scalar_on_host(&p->alpha) || p->alpha.imaginary != 0)))
    return false;
  product one = with_row_major_output(p), both = one;
  both.counterpart = is_adjoint ? COUNTERPART_ADJOINT : COUNTERPART_TRANSPOSE;
  bid one_pass = best_bid(r, &both);
  double beyond_a_launch = one_pass.nanoseconds - LAUNCH_NANOSECONDS;
  if (beyond_a_launch > 0 && beyond_a_launch > 2 * best_bid(r, &one).nanoseconds)
    return false;
  multiply_on(r, one_pass.engine, &both);
  return true;
}
