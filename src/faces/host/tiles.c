/* Halves work until it fits the device. A dense routine of level 2 is cut as the routine of level 3 that it is a case
 * of, and the part of a triangle that lies off its diagonal blocks goes to GEMM. */
#include "face.h"
#include "integer.h"

static const uint32_t TRIANGLE_FLAGS = KILN_LOWER | KILN_UPPER | KILN_UNIT_DIAGONAL;

/* Half 0 or 1 of a size, or all of it. */
enum { ALL = 2 };

static kiln_matrix part(kiln_matrix a, int row_half, int column_half) {
  const int64_t row[] = {0, a.rows / 2, 0}, rows[] = {a.rows / 2, a.rows - a.rows / 2, a.rows};
  const int64_t column[] = {0, a.columns / 2, 0}, columns[] = {a.columns / 2, a.columns - a.columns / 2, a.columns};
  uint32_t triangle = row_half == column_half ? a.flags & TRIANGLE_FLAGS : 0;
  a.flags &= ~TRIANGLE_FLAGS;
  a = kiln_block(a, row[row_half], column[column_half], rows[row_half], columns[column_half]);
  a.flags |= triangle;
  return a;
}

static bool run_tiles(host_device *d, const blas_work *w);

/* The same routine on the given halves of the rows and the columns of each view. */
static bool run_part(host_device *d, blas_work w, const int halves[3][2]) {
  for (int i = 0; i < w.view_count; i++)
    w.views[i] = part(w.views[i], halves[i][0], halves[i][1]);
  return run_tiles(d, &w);
}
#define RUN_PART(d, w, ...) run_part(d, w, (const int[3][2]){__VA_ARGS__})

static blas_work with_scalars(blas_work w, double complex alpha, double complex beta) {
  w.alpha = alpha;
  w.beta = beta;
  return w;
}

static bool run_gemm(host_device *d, double complex alpha, kiln_matrix a, kiln_matrix b, double complex beta,
                     kiln_matrix c) {
  return run_tiles(d, &(blas_work){.routine = GEMM, .alpha = alpha, .beta = beta, .views = {a, b, c}, .view_count = 3});
}

static kiln_matrix mirrored(const blas_work *w, kiln_matrix a) {
  return routine_is(w->routine, HERMITIAN) ? kiln_adjoint(a) : kiln_transpose(a);
}

static bool halve_gemm(host_device *d, const blas_work *w) {
  int64_t m = w->views[2].rows, n = w->views[2].columns, k = w->views[0].columns;
  if (k > max64(m, n))
    return RUN_PART(d, *w, {ALL, 0}, {0, ALL}, {ALL, ALL}) &&
           RUN_PART(d, with_scalars(*w, w->alpha, 1), {ALL, 1}, {1, ALL}, {ALL, ALL});
  if (m > n)
    return RUN_PART(d, *w, {0, ALL}, {ALL, ALL}, {0, ALL}) && RUN_PART(d, *w, {1, ALL}, {ALL, ALL}, {1, ALL});
  return RUN_PART(d, *w, {ALL, ALL}, {ALL, 0}, {ALL, 0}) && RUN_PART(d, *w, {ALL, ALL}, {ALL, 1}, {ALL, 1});
}

/* In both of these, the triangle's stored block off the diagonal is (q, p). */
static bool halve_rank_k(host_device *d, const blas_work *w) {
  kiln_matrix a = w->views[0], b = w->views[w->view_count - 2], c = w->views[w->view_count - 1];
  for (int half = 0; half < 2; half++) {
    bool by_depth = a.columns > a.rows;
    blas_work piece = with_scalars(*w, w->alpha, by_depth && half ? 1 : w->beta);
    for (int i = 0; i < w->view_count - 1; i++)
      piece.views[i] = by_depth ? part(w->views[i], ALL, half) : part(w->views[i], half, ALL);
    piece.views[w->view_count - 1] = by_depth ? c : part(c, half, half);
    if (!run_tiles(d, &piece))
      return false;
  }
  if (a.columns > a.rows)
    return true;
  int q = (c.flags & KILN_LOWER) != 0, p = !q;
  double complex second_alpha = routine_is(w->routine, HERMITIAN) ? conj(w->alpha) : w->alpha;
  return run_gemm(d, w->alpha, part(a, q, ALL), mirrored(w, part(b, p, ALL)), w->beta, part(c, q, p)) &&
         (w->view_count == 2 ||
          run_gemm(d, second_alpha, part(b, q, ALL), mirrored(w, part(a, p, ALL)), 1, part(c, q, p)));
}

static bool halve_left_product(host_device *d, const blas_work *w) {
  kiln_matrix a = w->views[0], b = w->views[1], c = w->views[w->view_count - 1];
  if (b.columns > b.rows)
    return RUN_PART(d, *w, {ALL, ALL}, {ALL, 0}, {ALL, 0}) && RUN_PART(d, *w, {ALL, ALL}, {ALL, 1}, {ALL, 1});
  int q = (a.flags & KILN_LOWER) != 0, p = !q;
  kiln_matrix off = part(a, q, p);
  if (w->routine == TRSM)
    return RUN_PART(d, *w, {p, p}, {p, ALL}) &&
           run_gemm(d, w->alpha == 0 ? 0 : -1, off, part(b, p, ALL), w->alpha, part(b, q, ALL)) &&
           (w->alpha == 0 || RUN_PART(d, with_scalars(*w, 1, 0), {q, q}, {q, ALL}));
  return RUN_PART(d, *w, {q, q}, {q, ALL}, {q, ALL}) &&
         run_gemm(d, w->alpha, off, part(b, p, ALL), 1, part(c, q, ALL)) &&
         RUN_PART(d, *w, {p, p}, {p, ALL}, {p, ALL}) &&
         (w->routine == TRMM || run_gemm(d, w->alpha, mirrored(w, off), part(b, q, ALL), 1, part(c, p, ALL)));
}

static bool halve_vectors(host_device *d, const blas_work *w) {
  return RUN_PART(d, *w, {0, ALL}, {0, ALL}, {ALL, ALL}) && RUN_PART(d, *w, {1, ALL}, {1, ALL}, {ALL, ALL});
}

static blas_work as_level_3(blas_work w) {
  static const blas_routine wider[GEMM] = {
      [GEMV] = GEMM, [SYMV] = SYMM, [HEMV] = HEMM, [TRMV] = TRMM,  [TRSV] = TRSM,  [GER] = GEMM,
      [GERC] = GEMM, [SYR] = SYRK,  [HER] = HERK,  [SYR2] = SYR2K, [HER2] = HER2K,
  };
  if (w.routine == GER || w.routine == GERC)
    w.views[1] = w.routine == GER ? kiln_transpose(w.views[1]) : kiln_adjoint(w.views[1]);
  w.alpha = routine_is(w.routine, TRIANGULAR) ? 1 : w.alpha;
  w.beta = w.routine >= GER ? 1 : w.beta;
  w.routine = wider[w.routine];
  return w;
}

static bool is_elementwise(blas_routine routine) { return routine <= AXPY || routine == ROT || routine == ROTM; }

/* An output with an increment of 0 is defined one element after another, so it too is cut down. */
static bool must_halve(const host_device *d, const blas_work *w) {
  if (level_of(w->routine) == 1 ? !is_elementwise(w->routine) : routine_is(w->routine, BAND | PACKED))
    return false;
  for (int i = 0; i < w->view_count; i++)
    if (work_writes(w, i) && w->views[i].row_stride == 0 && w->views[i].rows > 1)
      return true;
  return staged_size(w) > d->tile_size;
}

static bool run_tiles(host_device *d, const blas_work *w) {
  if (!must_halve(d, w))
    return run_staged(d, w);
  if (level_of(w->routine) == 1)
    return halve_vectors(d, w);
  blas_work left = level_of(w->routine) == 2 ? as_level_3(*w) : *w;
  for (int i = 0; i < left.view_count && left.side == KILN_RIGHT; i++)
    left.views[i] = kiln_transpose(left.views[i]);
  left.side = KILN_LEFT;
  if (left.routine == GEMM)
    return halve_gemm(d, &left);
  return left.routine >= SYRK && left.routine <= HER2K ? halve_rank_k(d, &left) : halve_left_product(d, &left);
}

/* A call of one stage writes to the host only once nothing more can fail. */
bool run_on_device(host_device *d, const blas_work *work) {
  if (staged_size(work) <= STAGE_SIZE && !must_halve(d, work))
    return run_staged(d, work);
  return run_undoably(run_tiles, d, work);
}
