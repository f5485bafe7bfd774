/* Reference BLAS's rules for arguments, and its error handlers. */
#include "compat/signatures.h"
#include "face.h"
#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Reference CBLAS numbers the arguments of a row-major call as those of the column-major call that it makes, and sets
 * this so that a handler can undo that. The numbers here are the caller's own. */
EXPORT int RowMajorStrg;

/* Programs replace these two. Without that, they do what the host BLAS's own handler does, or else print. */
EXPORT void xerbla_(const char *name, const int *position, size_t length) {
  void (*next)(const char *, const int *, size_t) = dlsym(RTLD_NEXT, "xerbla_");
  if (next)
    next(name, position, length);
  else
    fprintf(stderr, "%.*s: argument %d is invalid\n", (int)length, name, *position);
}

EXPORT void cblas_xerbla(int position, const char *name, const char *format, ...) {
  char detail[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(detail, sizeof detail, format, arguments);
  va_end(arguments);
  void (*next)(int, const char *, const char *, ...) = dlsym(RTLD_NEXT, "cblas_xerbla");
  if (next)
    next(position, name, "%s", detail);
  else
    fprintf(stderr, "%s: argument %d is invalid\n%s", name, position, detail);
}

EXPORT void xerbla_array_(const char *name, const int *length, const int *position) {
  xerbla_(name, position, (size_t)*length);
}

static void report(const char *symbol, int position) {
  if (!strncmp(symbol, "cblas_", strlen("cblas_"))) {
    RowMajorStrg = 0;
    cblas_xerbla(position, symbol, "");
    return;
  }
  char name[] = "      ";
  for (int i = 0; symbol[i] != '_'; i++)
    name[i] = (char)ascii_upper(symbol[i]);
  xerbla_(name, &position, strlen(name));
}

/* A complex rank-k update takes only the transposition that keeps C symmetric or Hermitian. */
static bool has_wrong_transposition(const blas_call *call) {
  return is_rank_k(call->routine) && type_parts(call->type) == 2 &&
         call->transpose_a == (routine_is(call->routine, HERMITIAN) ? TRANSPOSE : ADJOINT);
}

/* The helper that made a view sets the top bits of its flags if the leading dimension is short. */
static bool has_short_stride(const blas_work *work, const blas_operand *operand) {
  int view = 0;
  while (work->sources[view] != operand)
    view++;
  return operand->stride < 1 || work->views[view].flags >> 24;
}

static bool is_valid(blas_argument argument, const blas_call *call, const blas_work *work) {
  const void *field = (const char *)call + argument.field;
  if (field == &call->transpose_a && has_wrong_transposition(call))
    return false;
  switch (argument.rule) {
  case IN_RANGE: return *(const int64_t *)field >= argument.least && *(const int64_t *)field <= argument.most;
  case INCREMENT: return ((const blas_operand *)field)->stride != 0;
  case LEADING_DIMENSION: return !has_short_stride(work, field);
  default: return true;
  }
}

bool check_arguments(const entry_point *entry, const blas_call *call, const blas_work *work) {
  for (int i = 0; i < entry->argument_count && level_of(call->routine) > 1; i++)
    if (!is_valid(entry->arguments[i], call, work)) {
      report(entry->name, i + 1);
      return false;
    }
  return true;
}

/* A function's result starts as the value that it has here. */
bool has_nothing_to_do(const blas_call *call, const blas_work *work) {
  blas_routine routine = call->routine;
  const kiln_matrix *first = &work->views[0], *last = &work->views[work->view_count - 1];
  bool is_empty = first->rows <= 0 || first->columns <= 0;
  if (routine == SCAL || routine == REAL_SCAL || routine == ASUM || routine == IAMAX)
    return is_empty || call->x.stride <= 0;
  if (level_of(routine) == 1)
    return is_empty || (routine == AXPY && call->alpha == 0);
  if (last->rows == 0 || last->columns == 0 || (is_empty && level_of(routine) == 2))
    return true;
  bool keeps_output = call->beta == 1 || is_rank_update(routine);
  return keeps_output && (is_empty || call->alpha == 0);
}
