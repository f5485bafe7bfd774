/* Halves work until it fits the device. A dense routine of level 2 is cut as the routine of level 3 that it is a case
 * of. The part of a triangle that lies off its diagonal blocks goes to GEMM, or to GBMV if it is a band. */
#include "tiles.h"
#include "layout.h"
#include "os/integer.h"
#include "transfer.h"

/* kiln_block(), for a matrix with a structure too. */
static kiln_matrix block_of(kiln_matrix a, int64_t row, int64_t column, int64_t rows, int64_t columns) {
  a.offset += row * a.row_stride + column * a.column_stride;
  a.rows = rows;
  a.columns = columns;
  if (a.flags & KILN_BAND) {
    a.subdiagonals -= row - column;
    a.superdiagonals += row - column;
  }
  return a;
}

/* A block off the main diagonal is no triangle. If it is of a band, one of its counts of diagonals may be negative. */
kiln_matrix part(kiln_matrix a, int row_half, int column_half) {
  const int64_t row[] = {0, a.rows / 2, 0}, rows[] = {a.rows / 2, a.rows - a.rows / 2, a.rows};
  const int64_t column[] = {0, a.columns / 2, 0}, columns[] = {a.columns / 2, a.columns - a.columns / 2, a.columns};
  if (row_half != column_half)
    a.flags &= ~(uint32_t)(KILN_LOWER | KILN_UPPER | KILN_UNIT_DIAGONAL);
  return block_of(a, row[row_half], column[column_half], rows[row_half], columns[column_half]);
}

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

static bool run_product(host_device *d, double complex alpha, kiln_matrix a, kiln_matrix b, double complex beta,
                        kiln_matrix c) {
  blas_routine routine = a.flags & KILN_BAND ? GBMV : GEMM;
  return run_tiles(d, &(blas_work){routine, .alpha = alpha, .beta = beta, .views = {a, b, c}, .view_count = 3});
}

static kiln_matrix mirrored(const blas_work *w, kiln_matrix a) {
  return routine_is(w->routine, HERMITIAN) ? kiln_adjoint(a) : kiln_transpose(a);
}

static bool halve_depth(host_device *d, const blas_work *w) {
  return RUN_PART(d, *w, {ALL, 0}, {0, ALL}, {ALL, ALL}) &&
         RUN_PART(d, with_scalars(*w, w->alpha, 1), {ALL, 1}, {1, ALL}, {ALL, ALL});
}

static bool halve_rows(host_device *d, const blas_work *w) {
  return RUN_PART(d, *w, {0, ALL}, {ALL, ALL}, {0, ALL}) && RUN_PART(d, *w, {1, ALL}, {ALL, ALL}, {1, ALL});
}

static bool halve_columns(host_device *d, const blas_work *w) {
  return RUN_PART(d, *w, {ALL, ALL}, {ALL, 0}, {ALL, 0}) && RUN_PART(d, *w, {ALL, ALL}, {ALL, 1}, {ALL, 1});
}

static bool halve_gemm(host_device *d, const blas_work *w) {
  int64_t m = w->views[2].rows, n = w->views[2].columns, k = w->views[0].columns;
  if (k > max64(m, n))
    return halve_depth(d, w);
  return m > n ? halve_rows(d, w) : halve_columns(d, w);
}

/* A band goes to the device with its gaps, so it is cut across the side that spans more memory. */
static bool halve_gbmv(host_device *d, const blas_work *w) {
  const kiln_matrix *a = &w->views[0];
  bool by_depth = (a->columns - 1) * max64(a->column_stride, 1) > (a->rows - 1) * max64(a->row_stride, 1);
  return by_depth ? halve_depth(d, w) : halve_rows(d, w);
}

static bool starts_outside_band(const kiln_matrix *a) { return a->subdiagonals < 0 || a->superdiagonals < 0; }

/* Leaves out the first columns or rows, which the band misses. Those rows of y are still scaled by beta. */
static bool run_trimmed_gbmv(host_device *d, const blas_work *w) {
  kiln_matrix a = w->views[0], x = w->views[1], y = w->views[2];
  int64_t row = max64(-a.superdiagonals, 0), column = max64(-a.subdiagonals, 0);
  bool is_missed = row >= a.rows || column >= a.columns;
  int64_t missed_rows = is_missed ? a.rows : row;
  kiln_matrix no_columns = kiln_col_major(a.buffer, a.type, missed_rows, 0, missed_rows);
  if (missed_rows > 0 && w->beta != 1 &&
      !run_product(d, 0, no_columns, block_of(x, 0, 0, 0, 1), w->beta, block_of(y, 0, 0, missed_rows, 1)))
    return false;
  int64_t rows = a.rows - row, columns = a.columns - column;
  return is_missed || run_product(d, w->alpha, block_of(a, row, column, rows, columns),
                                  block_of(x, column, 0, columns, 1), w->beta, block_of(y, row, 0, rows, 1));
}

static bool halve_matrix_copy(host_device *d, const blas_work *w) {
  if (w->views[1].rows > w->views[1].columns)
    return RUN_PART(d, *w, {0, ALL}, {0, ALL}) && RUN_PART(d, *w, {1, ALL}, {1, ALL});
  return RUN_PART(d, *w, {ALL, 0}, {ALL, 0}) && RUN_PART(d, *w, {ALL, 1}, {ALL, 1});
}

/* In the next three, the triangle's stored block off the diagonal is (q, p). */
static bool halve_gemmt(host_device *d, const blas_work *w) {
  kiln_matrix a = w->views[0], b = w->views[1], c = w->views[2];
  if (a.columns > a.rows)
    return halve_depth(d, w);
  int q = (c.flags & KILN_LOWER) != 0, p = !q;
  return RUN_PART(d, *w, {0, ALL}, {ALL, 0}, {0, 0}) && RUN_PART(d, *w, {1, ALL}, {ALL, 1}, {1, 1}) &&
         run_product(d, w->alpha, part(a, q, ALL), part(b, ALL, p), w->beta, part(c, q, p));
}

static bool halve_rank_k(host_device *d, const blas_work *w) {
  kiln_matrix a = w->views[0], b = w->views[w->view_count - 2], c = w->views[w->view_count - 1];
  for (int half = 0; half < 2; half++) {
    bool by_depth = a.columns > a.rows;
    blas_work half_work = with_scalars(*w, w->alpha, by_depth && half ? 1 : w->beta);
    for (int i = 0; i < w->view_count - 1; i++)
      half_work.views[i] = by_depth ? part(w->views[i], ALL, half) : part(w->views[i], half, ALL);
    half_work.views[w->view_count - 1] = by_depth ? c : part(c, half, half);
    if (!run_tiles(d, &half_work))
      return false;
  }
  if (a.columns > a.rows)
    return true;
  int q = (c.flags & KILN_LOWER) != 0, p = !q;
  double complex second_alpha = routine_is(w->routine, HERMITIAN) ? conj(w->alpha) : w->alpha;
  return run_product(d, w->alpha, part(a, q, ALL), mirrored(w, part(b, p, ALL)), w->beta, part(c, q, p)) &&
         (w->view_count == 2 ||
          run_product(d, second_alpha, part(b, q, ALL), mirrored(w, part(a, p, ALL)), 1, part(c, q, p)));
}

static bool halve_left_product(host_device *d, const blas_work *w) {
  kiln_matrix a = w->views[0], b = w->views[1], c = w->views[w->view_count - 1];
  if (b.columns > b.rows)
    return halve_columns(d, w);
  int q = (a.flags & KILN_LOWER) != 0, p = !q;
  kiln_matrix off = part(a, q, p);
  if (w->routine == TRSM || w->routine == TBSV)
    return RUN_PART(d, *w, {p, p}, {p, ALL}) &&
           run_product(d, w->alpha == 0 ? 0 : -1, off, part(b, p, ALL), w->alpha, part(b, q, ALL)) &&
           (w->alpha == 0 || RUN_PART(d, with_scalars(*w, 1, 0), {q, q}, {q, ALL}));
  return RUN_PART(d, *w, {q, q}, {q, ALL}, {q, ALL}) &&
         run_product(d, w->alpha, off, part(b, p, ALL), 1, part(c, q, ALL)) &&
         RUN_PART(d, *w, {p, p}, {p, ALL}, {p, ALL}) &&
         (routine_is(w->routine, TRIANGULAR) ||
          run_product(d, w->alpha, mirrored(w, off), part(b, q, ALL), 1, part(c, p, ALL)));
}

static bool halve_vectors(host_device *d, const blas_work *w) {
  return RUN_PART(d, *w, {0, ALL}, {0, ALL}, {ALL, ALL}) && RUN_PART(d, *w, {1, ALL}, {1, ALL}, {ALL, ALL});
}

/* Gives a routine of level 2 the scalars that it lacks. A band routine has no counterpart, and stays what it is. */
static blas_work as_level_3(blas_work w) {
  static const blas_routine wider[GEMM] = {
      [GEMV] = GEMM, [SYMV] = SYMM, [HEMV] = HEMM, [TRMV] = TRMM,  [TRSV] = TRSM,  [GER] = GEMM,
      [GERC] = GEMM, [SYR] = SYRK,  [HER] = HERK,  [SYR2] = SYR2K, [HER2] = HER2K,
  };
  if (w.routine == GER || w.routine == GERC)
    w.views[1] = w.routine == GER ? kiln_transpose(w.views[1]) : kiln_adjoint(w.views[1]);
  w.alpha = routine_is(w.routine, TRIANGULAR) ? 1 : w.alpha;
  w.beta = is_rank_update(w.routine) ? 1 : w.beta;
  w.routine = routine_is(w.routine, BAND) ? w.routine : wider[w.routine];
  return w;
}

static blas_work with_a_on_the_left(blas_work w) {
  for (int i = 0; i < w.view_count && w.side == KILN_RIGHT; i++)
    w.views[i] = kiln_transpose(w.views[i]);
  w.side = KILN_LEFT;
  return w;
}

/* An output with an increment of 0 is defined one element after another, so it too is cut down. Such a call comes here
 * only if there is no host. */
static bool must_halve(const host_device *d, const blas_work *w) {
  for (int i = 0; i < w->view_count && level_of(w->routine) == 1; i++)
    if (work_writes(w, i) && w->views[i].row_stride == 0 && w->views[i].rows > 1)
      return true;
  return staged_size(w) > d->tile_size;
}

bool run_tiles(host_device *d, const blas_work *work) {
  if (work->routine == GBMV && starts_outside_band(&work->views[0]))
    return run_trimmed_gbmv(d, work);
  if (!must_halve(d, work))
    return run_staged(d, work);
  if (level_of(work->routine) == 1)
    return is_reduction(work->routine) ? run_reduction_in_halves(d, work) : halve_vectors(d, work);
  if (routine_is(work->routine, PACKED))
    return run_unpacked(d, work);
  blas_work w = level_of(work->routine) == 2 ? as_level_3(*work) : with_a_on_the_left(*work);
  if (w.routine == GEMM)
    return halve_gemm(d, &w);
  if (w.routine == GEMMT)
    return halve_gemmt(d, &w);
  if (w.routine == OMATCOPY)
    return halve_matrix_copy(d, &w);
  if (w.routine == GBMV)
    return halve_gbmv(d, &w);
  return is_rank_k(w.routine) ? halve_rank_k(d, &w) : halve_left_product(d, &w);
}

/* A call that fits one staging buffer writes to the host only once nothing more can fail. */
bool run_on_device(host_device *d, const blas_work *work) {
  if (staged_size(work) <= CHUNK_SIZE && !must_halve(d, work))
    return run_staged(d, work);
  return run_undoably(run_tiles, d, work);
}
