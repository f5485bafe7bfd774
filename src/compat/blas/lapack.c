#include "lapack.h"
#include "layout.h"
#include "os/integer.h"
#include "transfer.h"
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char BREAKDOWN[] = "the matrix is singular or indefinite", EXTREME[] = "A or B needs scaling";

bool is_due_to_data(const char *failure) { return !strcmp(failure, BREAKDOWN) || !strcmp(failure, EXTREME); }

int64_t least_workspace(const blas_call *call) {
  int64_t least = call->routine == ORMQR && call->side == RIGHT ? call->m : call->n;
  if (call->routine == GEQRF && call->m == 0)
    least = 1;
  if (call->routine == GELS)
    least = min64(call->m, call->n) + max64(min64(call->m, call->n), call->k);
  return max64(least, 1);
}

static int64_t load_integer(const void *array, int64_t index, int size) {
  return size == 8 ? ((const int64_t *)array)[index] : ((const int32_t *)array)[index];
}

static void store_integer(const void *array, int64_t index, int size, int64_t value) {
  if (size == 8)
    ((int64_t *)array)[index] = value;
  else
    ((int32_t *)array)[index] = (int32_t)value;
}

void store_info(const decoded_call *decoded, int64_t info) {
  store_integer(decoded->call.result.base, 0, decoded->integer_size, info);
}

void finish_lapack(const decoded_call *decoded, int64_t info) {
  store_info(decoded, info);
  const blas_call *call = &decoded->call;
  if (!call->workspace.base)
    return;
  /* A caller that sizes its next workspace by this gets the one that it had. A float is rounded up. */
  double wide[2] = {(double)max64(call->workspace_size, least_workspace(call)), 0};
  float single[2] = {(float)wide[0], 0};
  if (single[0] < wide[0])
    single[0] = nextafterf(single[0], INFINITY);
  memcpy((void *)call->workspace.base, type_real(call->type) == KILN_F32 ? (void *)single : (void *)wide,
         kiln_type_size(call->type));
}

/* Puts a view in memory of Kiln's own. */
static void replace_view(blas_work *work, int view, void *elements) {
  if (view >= 0)
    work->views[view].buffer = elements;
}

/* Of the views, only the info has 32-bit integers. */
static bool run_unless_it_breaks_down(host_device *d, const blas_work *work) {
  if (!run_staged(d, work))
    return false;
  for (int i = 0; i < work->view_count; i++)
    if (work->views[i].type == KILN_I32 && *(const int32_t *)host_address(&work->views[i]) != 0)
      return device_fails("%s", BREAKDOWN);
  return true;
}

/* The largest magnitude among the real and imaginary parts of a matrix, or NaN if it has one. */
static double largest_part(kiln_type type, const blas_operand *a, int64_t rows, int64_t columns) {
  int64_t parts = type_parts(type);
  bool is_single = type_real(type) == KILN_F32;
  double largest = 0;
  for (int64_t j = 0; j < columns; j++)
    for (int64_t i = j * a->stride * parts; i < (j * a->stride + rows) * parts; i++) {
      double part = fabs(is_single ? ((const float *)a->base)[i] : ((const double *)a->base)[i]);
      if (isnan(part))
        return part;
      largest = part > largest ? part : largest;
    }
  return largest;
}

/* Whether LAPACK's GELS would scale a matrix with this largest element, to keep clear of underflow and overflow. */
static bool needs_scaling(kiln_type type, double largest) {
  double least = type_real(type) == KILN_F32 ? FLT_MIN / FLT_EPSILON : DBL_MIN / DBL_EPSILON;
  return (largest > 0 && largest < least) || largest > 1 / least;
}

static void clear_solution(const blas_call *call) {
  size_t size = kiln_type_size(call->type);
  for (int64_t j = 0; j < call->k; j++)
    memset((char *)call->b.base + (size_t)(j * call->b.stride) * size, 0, (size_t)max64(call->m, call->n) * size);
}

/* With no host to ask, a breakdown leaves what LAPACK does: the factors, and no solution or inverse. The operands have
 * been restored, so the routine runs again with no right-hand sides. GETRI's input is the factors already. */
static bool keep_only_factors(host_device *d, blas_work work) {
  if (work.routine == GETRI)
    return true;
  if (work.routine != POTRF)
    work.views[work.view_count - 1].columns = 0;
  return run_staged(d, &work);
}

static bool run_with_info(host_device *d, const blas_work *work, bool has_host, const int32_t *info) {
  if (work->routine == GETRF) /* a singular matrix is factored to the end */
    return run_undoably(run_staged, d, work);
  if (run_undoably(run_unless_it_breaks_down, d, work))
    return true;
  return !has_host && *info > 0 && keep_only_factors(d, *work);
}

static bool run_routine(host_device *d, const decoded_call *decoded, const blas_work *given, bool has_host) {
  const blas_call *call = &decoded->call;
  if (staged_size(given) > d->largest_buffer)
    return device_fails("the matrices do not fit the device");
  blas_work work = *given;
  int pivots = view_of(given, &call->pivots), size = decoded->integer_size;
  int64_t count = pivots >= 0 ? work.views[pivots].rows : 0;
  /* Room for the pivots as Kiln counts them, from 0, or for the tau of GELS, which has no argument for it. */
  int64_t *own = calloc(2 * (size_t)max64(call->n, 1), sizeof *own);
  if (!own)
    return device_fails("the host has no memory left");
  int32_t info = 0;
  replace_view(&work, view_of(given, &call->result), &info);
  replace_view(&work, call->routine == GELS ? view_of(given, &call->tau) : pivots, own);
  for (int64_t i = 0; i < count && work_reads(&work, pivots); i++)
    own[i] = load_integer(call->pivots.base, i, size) - 1;
  bool has_run = run_with_info(d, &work, has_host, &info);
  for (int64_t i = 0; i < count && has_run && work_writes(&work, pivots); i++)
    store_integer(call->pivots.base, i, size, own[i] + 1);
  if (has_run)
    finish_lapack(decoded, info);
  free(own);
  return has_run;
}

/* Unlike kiln_gels(), LAPACK's GELS gives the solution 0 for an A of zeros, and scales operands of extreme size. */
static bool run_gels(host_device *d, const decoded_call *decoded, const blas_work *work, bool has_host) {
  const blas_call *call = &decoded->call;
  double largest_in_a = largest_part(call->type, &call->a, call->m, call->n);
  if (largest_in_a == 0) {
    clear_solution(call);
    finish_lapack(decoded, 0);
    return true;
  }
  int64_t equations = work->views[0].rows; /* any further rows of B are only room for the solution */
  if (has_host && (needs_scaling(call->type, largest_in_a) ||
                   needs_scaling(call->type, largest_part(call->type, &call->b, equations, call->k))))
    return device_fails("%s", EXTREME);
  return run_routine(d, decoded, work, has_host);
}

bool run_lapack(host_device *d, const decoded_call *decoded, const blas_work *work, bool has_host) {
  return (work->routine == GELS ? run_gels : run_routine)(d, decoded, work, has_host);
}
