/* A reduction that is too large for the device runs on each half of its vectors, and then on the two results. */
#include "layout.h"
#include "tiles.h"

static kiln_matrix vector_on_host(void *elements, kiln_type type, int64_t length) {
  return kiln_col_major(elements, type, length, 1, length);
}

static bool reduce(host_device *d, blas_routine routine, kiln_matrix x, kiln_matrix result) {
  return run_tiles(d, &(blas_work){routine, .views = {x, result}, .view_count = 2});
}

static bool reduce_each_half(host_device *d, const blas_work *work, kiln_matrix two_results) {
  for (int half = 0; half < 2; half++) {
    blas_work half_work = *work;
    for (int i = 0; i < work->view_count; i++)
      half_work.views[i] = part(i < work->view_count - 1 ? work->views[i] : two_results, half, ALL);
    if (!run_tiles(d, &half_work))
      return false;
  }
  return true;
}

/* The winners of the two halves make a vector of two elements. */
static bool search_in_halves(host_device *d, const blas_work *work) {
  int64_t winners[2], better;
  if (!reduce_each_half(d, work, vector_on_host(winners, KILN_I64, 2)))
    return false;
  kiln_matrix x = work->views[0];
  winners[1] += x.rows / 2;
  kiln_matrix pair = kiln_at(x, winners[0] * x.row_stride);
  pair.rows = 2;
  pair.row_stride *= winners[1] - winners[0];
  if (!reduce(d, work->routine, pair, vector_on_host(&better, KILN_I64, 1)))
    return false;
  *(int64_t *)host_address(&work->views[1]) = winners[better];
  return true;
}

/* SDSDOT rounds to F32 only once, so its halves are those of DSDOT. */
static bool sdsdot_in_halves(host_device *d, const blas_work *work) {
  double sum;
  blas_work wide = *work;
  wide.routine = DSDOT;
  wide.views[2] = vector_on_host(&sum, KILN_F64, 1);
  if (!run_reduction_in_halves(d, &wide))
    return false;
  *(float *)host_address(&work->views[2]) = (float)(creal(work->alpha) + sum);
  return true;
}

bool run_reduction_in_halves(host_device *d, const blas_work *work) {
  if (is_search(work->routine))
    return search_in_halves(d, work);
  if (work->routine == SDSDOT)
    return sdsdot_in_halves(d, work);
  double complex room[2];
  kiln_matrix result = work->views[work->view_count - 1], two_results = vector_on_host(room, result.type, 2);
  return reduce_each_half(d, work, two_results) && reduce(d, work->routine == NRM2 ? NRM2 : SUM, two_results, result);
}
