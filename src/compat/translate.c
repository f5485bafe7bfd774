#include "call.h"
#include "os/integer.h"
#include <string.h>

static void add(blas_work *w, const blas_operand *source, kiln_matrix view) {
  w->sources[w->view_count] = source;
  w->views[w->view_count++] = source->offset ? kiln_at(view, source->offset) : view;
}

static void add_vector(blas_work *w, const blas_call *c, const blas_operand *o, int64_t length) {
  add(w, o, kiln_as_column(kiln_strided((cl_mem)o->base, c->type, length, o->stride)));
}

static void add_elements(blas_work *w, const blas_operand *o, kiln_type type, int64_t count) {
  add(w, o, kiln_col_major((cl_mem)o->base, type, count, 1, count));
}

static bool is_transposed(int64_t transposition) { return transposition == TRANSPOSE || transposition == ADJOINT; }

static kiln_matrix apply(int64_t transposition, kiln_matrix a) {
  if (!is_transposed(transposition))
    return transposition == CONJUGATE ? kiln_conjugate(a) : a;
  return transposition == ADJOINT ? kiln_adjoint(a) : kiln_transpose(a);
}

static kiln_matrix dense(const blas_call *c, const blas_operand *o, int64_t rows, int64_t columns) {
  return (c->layout == ROW_MAJOR ? kiln_row_major : kiln_col_major)((cl_mem)o->base, c->type, rows, columns, o->stride);
}

/* A matrix that has rows by columns once it is transposed. */
static void add_matrix(blas_work *w, const blas_call *c, const blas_operand *o, int64_t transposition, int64_t rows,
                       int64_t columns) {
  add(w, o,
      is_transposed(transposition) ? apply(transposition, dense(c, o, columns, rows)) : dense(c, o, rows, columns));
}

static kiln_matrix band(const blas_call *c, int64_t rows, int64_t columns, int64_t below, int64_t above) {
  return (c->layout == ROW_MAJOR ? kiln_band_row_major : kiln_band_col_major)((cl_mem)c->a.base, c->type, rows, columns,
                                                                              below, above, c->a.stride);
}

/* The stored triangle of a symmetric, Hermitian or triangular matrix. */
static kiln_matrix triangle(const blas_call *c, const blas_operand *o, int64_t order) {
  bool is_upper = c->triangle == UPPER;
  kiln_matrix a;
  if (routine_is(c->routine, PACKED))
    a = (c->layout == ROW_MAJOR ? kiln_packed_row_major : kiln_packed_col_major)((cl_mem)o->base, c->type, order,
                                                                                 is_upper ? KILN_UPPER : KILN_LOWER);
  else if (routine_is(c->routine, BAND))
    a = band(c, order, order, is_upper ? 0 : c->k, is_upper ? c->k : 0);
  else
    a = dense(c, o, order, order);
  a = is_upper ? kiln_upper(a) : kiln_lower(a);
  return c->diagonal == UNIT ? kiln_unit_diagonal(a) : a;
}

static void vectors(const blas_call *c, blas_work *w, int count) {
  add_vector(w, c, &c->x, c->n);
  if (count > 1)
    add_vector(w, c, &c->y, c->n);
  if (count > 2)
    add_vector(w, c, &c->z, c->n);
}

static void reduction(const blas_call *c, blas_work *w, int count) {
  kiln_type result = c->routine == NRM2 || c->routine == ASUM ? type_real(c->type) : c->type;
  if (is_search(c->routine))
    result = KILN_I32;
  vectors(c, w, count - 1);
  add_elements(w, &c->result, c->routine == DSDOT ? KILN_F64 : result, 1);
}

/* ROTG has the pair in a and b, and the cosine and sine in x and y. ROTMG has d1 and d2 in a and b. */
static void rotation(const blas_call *c, blas_work *w, int count) {
  if (c->routine == ROTM) {
    vectors(c, w, count - 1);
  } else {
    add_elements(w, &c->a, c->type, 1);
    add_elements(w, &c->b, c->type, 1);
    add_elements(w, &c->x, type_real(c->type), 1);
    add_elements(w, &c->y, c->type, 1);
  }
  if (c->routine == ROTM || c->routine == ROTMG)
    add_elements(w, &c->z, c->type, 5);
}

static void matrix_vector(const blas_call *c, blas_work *w, int count) {
  kiln_matrix a;
  if (routine_is(c->routine, SYMMETRIC | HERMITIAN | TRIANGULAR))
    a = triangle(c, &c->a, c->n);
  else
    a = c->routine == GBMV ? band(c, c->m, c->n, c->subdiagonals, c->superdiagonals) : dense(c, &c->a, c->m, c->n);
  add(w, &c->a, apply(c->transpose_a, a));
  add_vector(w, c, &c->x, w->views[0].columns);
  if (count == 3)
    add_vector(w, c, &c->y, w->views[0].rows);
}

static void rank_update(const blas_call *c, blas_work *w, int count) {
  bool is_general = !routine_is(c->routine, SYMMETRIC | HERMITIAN);
  add_vector(w, c, &c->x, is_general ? c->m : c->n);
  if (count == 3)
    add_vector(w, c, &c->y, c->n);
  add(w, &c->a, is_general ? dense(c, &c->a, c->m, c->n) : triangle(c, &c->a, c->n));
}

/* The product of BF16 matrices is F32, as SBGEMM has it. */
static void product(const blas_call *c, blas_work *w, int count) {
  (void)count;
  add_matrix(w, c, &c->a, c->transpose_a, c->routine == GEMMT ? c->n : c->m, c->k);
  add_matrix(w, c, &c->b, c->transpose_b, c->k, c->n);
  add(w, &c->c, c->routine == GEMMT ? triangle(c, &c->c, c->n) : dense(c, &c->c, c->m, c->n));
  if (c->type == KILN_BF16)
    w->views[2].type = KILN_F32;
}

static void sided_product(const blas_call *c, blas_work *w, int count) {
  add(w, &c->a, apply(c->transpose_a, triangle(c, &c->a, c->side == RIGHT ? c->n : c->m)));
  add_matrix(w, c, &c->b, NO_TRANSPOSE, c->m, c->n);
  if (count == 3)
    add_matrix(w, c, &c->c, NO_TRANSPOSE, c->m, c->n);
}

/* Only one of the two transpositions keeps C symmetric or Hermitian, so either one means that. */
static void rank_k(const blas_call *c, blas_work *w, int count) {
  int64_t transposition = routine_is(c->routine, HERMITIAN) ? ADJOINT : TRANSPOSE;
  if (!is_transposed(c->transpose_a))
    transposition = NO_TRANSPOSE;
  add_matrix(w, c, &c->a, transposition, c->n, c->k);
  if (count == 3)
    add_matrix(w, c, &c->b, transposition, c->n, c->k);
  add(w, &c->c, triangle(c, &c->c, c->n));
}

static void matrix_copy(const blas_call *c, blas_work *w, int count) {
  (void)count;
  add(w, &c->a, apply(c->transpose_a, dense(c, &c->a, c->m, c->n)));
  add_matrix(w, c, &c->b, NO_TRANSPOSE, w->views[0].rows, w->views[0].columns);
}

/* In LAPACK's routines, k counts the right-hand sides or the reflectors. */
static void add_info(blas_work *w, const blas_call *c) { add_elements(w, &c->result, KILN_I32, 1); }

static void lu(const blas_call *c, blas_work *w, int count) {
  (void)count;
  int64_t rows = c->routine == GETRF ? c->m : c->n;
  add(w, &c->a, dense(c, &c->a, rows, c->n));
  add_elements(w, &c->pivots, KILN_I64, min64(rows, c->n));
  if (c->routine != GETRS)
    add_info(w, c);
  if (c->routine == GETRS || c->routine == GESV)
    add(w, &c->b, dense(c, &c->b, c->n, c->k));
}

static void cholesky(const blas_call *c, blas_work *w, int count) {
  (void)count;
  add(w, &c->a, triangle(c, &c->a, c->n));
  if (c->routine != POTRS)
    add_info(w, c);
  if (c->routine != POTRF)
    add(w, &c->b, dense(c, &c->b, c->n, c->k));
}

static void qr(const blas_call *c, blas_work *w, int count) {
  (void)count;
  bool has_k_reflectors = c->routine == ORMQR || c->routine == ORGQR;
  if (c->routine == ORMQR)
    add(w, &c->a, dense(c, &c->a, c->side == RIGHT ? c->n : c->m, c->k));
  else
    add(w, &c->a, apply(c->transpose_a, dense(c, &c->a, c->m, c->n)));
  add_elements(w, &c->tau, c->type, has_k_reflectors ? c->k : min64(c->m, c->n));
  if (c->routine == ORMQR)
    add(w, &c->c, dense(c, &c->c, c->m, c->n));
  if (c->routine == GELS) {
    add_info(w, c);
    add(w, &c->b, dense(c, &c->b, max64(c->m, c->n), c->k));
  }
}

/* `uses` has a letter for each view: r is read, w written and u updated; a is an input that alpha multiplies, and b an
 * output that beta does. */
static const struct {
  void (*add_views)(const blas_call *c, blas_work *w, int count);
  const char *uses;
  unsigned traits;
} ROUTINES[BLAS_ROUTINE_COUNT] = {
    [SWAP] = {vectors, "uu", 0},
    [SCAL] = {vectors, "u", 0},
    [REAL_SCAL] = {vectors, "u", 0},
    [COPY] = {vectors, "rw", 0},
    [AXPY] = {vectors, "au", 0},
    [AXPBY] = {vectors, "ab", 0},
    [HAD] = {vectors, "aab", 0},
    [DOT] = {reduction, "rrw", 0},
    [DOTC] = {reduction, "rrw", 0},
    [DSDOT] = {reduction, "rrw", 0},
    [SDSDOT] = {reduction, "rrw", 0},
    [NRM2] = {reduction, "rw", 0},
    [ASUM] = {reduction, "rw", 0},
    [SUM] = {reduction, "rw", 0},
    [IAMAX] = {reduction, "rw", 0},
    [IAMIN] = {reduction, "rw", 0},
    [IMAX] = {reduction, "rw", 0},
    [IMIN] = {reduction, "rw", 0},
    [ROT] = {vectors, "uu", 0},
    [ROTG] = {rotation, "uuww", 0},
    [COMPLEX_ROTG] = {rotation, "urww", 0},
    [ROTM] = {rotation, "uur", 0},
    [ROTMG] = {rotation, "uuuru", 0},
    [GEMV] = {matrix_vector, "aab", 0},
    [GBMV] = {matrix_vector, "aab", BAND},
    [SYMV] = {matrix_vector, "aab", SYMMETRIC},
    [SBMV] = {matrix_vector, "aab", SYMMETRIC | BAND},
    [SPMV] = {matrix_vector, "aab", SYMMETRIC | PACKED},
    [HEMV] = {matrix_vector, "aab", HERMITIAN},
    [HBMV] = {matrix_vector, "aab", HERMITIAN | BAND},
    [HPMV] = {matrix_vector, "aab", HERMITIAN | PACKED},
    [TRMV] = {matrix_vector, "ru", TRIANGULAR},
    [TBMV] = {matrix_vector, "ru", TRIANGULAR | BAND},
    [TPMV] = {matrix_vector, "ru", TRIANGULAR | PACKED},
    [TRSV] = {matrix_vector, "ru", TRIANGULAR},
    [TBSV] = {matrix_vector, "ru", TRIANGULAR | BAND},
    [TPSV] = {matrix_vector, "ru", TRIANGULAR | PACKED},
    [GER] = {rank_update, "aau", 0},
    [GERC] = {rank_update, "aau", 0},
    [SYR] = {rank_update, "au", SYMMETRIC},
    [SPR] = {rank_update, "au", SYMMETRIC | PACKED},
    [HER] = {rank_update, "au", HERMITIAN},
    [HPR] = {rank_update, "au", HERMITIAN | PACKED},
    [SYR2] = {rank_update, "aau", SYMMETRIC},
    [SPR2] = {rank_update, "aau", SYMMETRIC | PACKED},
    [HER2] = {rank_update, "aau", HERMITIAN},
    [HPR2] = {rank_update, "aau", HERMITIAN | PACKED},
    [GEMM] = {product, "aab", 0},
    [GEMMT] = {product, "aab", 0},
    [SYMM] = {sided_product, "aab", SYMMETRIC},
    [HEMM] = {sided_product, "aab", HERMITIAN},
    [SYRK] = {rank_k, "ab", SYMMETRIC},
    [HERK] = {rank_k, "ab", HERMITIAN},
    [SYR2K] = {rank_k, "aab", SYMMETRIC},
    [HER2K] = {rank_k, "aab", HERMITIAN},
    [TRMM] = {sided_product, "au", TRIANGULAR},
    [TRSM] = {sided_product, "au", TRIANGULAR},
    [OMATCOPY] = {matrix_copy, "aw", 0},
    [GETRF] = {lu, "uww", 0},
    [GETRS] = {lu, "rru", 0},
    [GESV] = {lu, "uwwu", 0},
    [GETRI] = {lu, "urw", 0},
    [POTRF] = {cholesky, "uw", HERMITIAN},
    [POTRS] = {cholesky, "ru", HERMITIAN},
    [POSV] = {cholesky, "uwu", HERMITIAN},
    [GEQRF] = {qr, "uw", 0},
    [ORMQR] = {qr, "rru", 0},
    [ORGQR] = {qr, "ur", 0},
    [GELS] = {qr, "uwwu", 0},
};

bool routine_is(blas_routine routine, unsigned any_of) { return ROUTINES[routine].traits & any_of; }

void translate(const blas_call *call, blas_work *work) {
  work->routine = call->routine;
  work->side = call->side == RIGHT ? KILN_RIGHT : KILN_LEFT;
  work->operation = is_transposed(call->transpose_a) ? (kiln_operation)(call->transpose_a - NO_TRANSPOSE) : 0;
  work->alpha = call->alpha;
  work->beta = call->beta;
  work->view_count = 0;
  ROUTINES[call->routine].add_views(call, work, (int)strlen(ROUTINES[call->routine].uses));
}

bool work_reads(const blas_work *work, int view) {
  char use = ROUTINES[work->routine].uses[view];
  return use != 'w' && (use != 'a' || work->alpha != 0) && (use != 'b' || work->beta != 0);
}

bool work_writes(const blas_work *work, int view) { return strchr("wub", ROUTINES[work->routine].uses[view]); }
