/* Reference BLAS's and LAPACK's rules for arguments. */
#include "arguments.h"
#include "lapack.h"
#include "parameters.h"
#include <string.h>

/* A complex rank-k update takes only the transposition that keeps C symmetric or Hermitian. Where LAPACK applies a Q,
 * it takes only T for a real one and C for a complex one. */
static bool has_wrong_transposition(const blas_call *call) {
  bool is_complex = type_parts(call->type) == 2;
  if (call->routine == ORMQR || call->routine == GELS)
    return call->transpose_a == (is_complex ? TRANSPOSE : ADJOINT);
  return is_rank_k(call->routine) && is_complex &&
         call->transpose_a == (routine_is(call->routine, HERMITIAN) ? TRANSPOSE : ADJOINT);
}

static int64_t largest_size(const blas_call *call, const int64_t *size) {
  if (call->routine == ORMQR && size == &call->k)
    return call->side == RIGHT ? call->n : call->m;
  if (call->routine == ORGQR && size != &call->m)
    return size == &call->n ? call->m : call->n;
  return INT64_MAX;
}

/* The helper that made a view sets its top eight flags if the leading dimension is short. */
static bool has_short_stride(const blas_work *work, const blas_operand *operand) {
  return operand->stride < 1 || work->views[view_of(work, operand)].flags >> 24;
}

static bool is_valid(const parameter *p, const blas_call *call, const blas_work *work) {
  const void *field = (const char *)call + p->field;
  const int64_t *number = field;
  if (number == &call->transpose_a && has_wrong_transposition(call))
    return false;
  switch (p->kind) {
  case A_CHOICE: return *number >= p->first && *number < p->first + (int64_t)strlen(p->letters);
  case A_SIZE: return *number >= 0 && *number <= largest_size(call, number);
  case A_WORKSPACE_SIZE: return is_workspace_query(call) || *number >= least_workspace(call);
  case AN_INCREMENT: return ((const blas_operand *)field)->stride != 0;
  case A_LEADING_DIMENSION: return !has_short_stride(work, field);
  default: return true;
  }
}

int first_bad_argument(const blas_function *function, const blas_call *call, const blas_work *work) {
  const parameter *all = parameters_of(function);
  for (int i = 0; all[i].kind && level_of(call->routine) > 1; i++)
    if (!is_valid(&all[i], call, work))
      return i + 1;
  return 0;
}

static bool is_empty(const kiln_matrix *a) { return a->rows <= 0 || a->columns <= 0; }

bool has_nothing_to_do(const blas_call *call, const blas_work *work) {
  blas_routine routine = call->routine;
  bool is_first_empty = is_empty(&work->views[0]), is_last_empty = is_empty(&work->views[work->view_count - 1]);
  if (routine == ORGQR) /* with no reflectors, Q is the identity */
    is_last_empty = false;
  if (is_lapack(routine)) /* GESV and POSV factor A even with no right-hand side, and GELS clears B even with no A */
    return is_workspace_query(call) || (is_first_empty && routine != GELS) ||
           (is_last_empty && routine != GESV && routine != POSV);
  if (routine == SCAL || routine == REAL_SCAL || routine == ASUM || routine == IAMAX)
    return is_first_empty || call->x.stride <= 0;
  if (level_of(routine) == 1)
    return is_first_empty || (routine == AXPY && call->alpha == 0);
  if (is_last_empty || (is_first_empty && level_of(routine) == 2))
    return true;
  bool keeps_output = call->beta == 1 || is_rank_update(routine);
  return keeps_output && (is_first_empty || call->alpha == 0);
}
