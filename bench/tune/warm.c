#include "warm.h"
#include "compile.h"
#include "os/integer.h"
#include "runtime/settings.h"
#include "runtime/type.h"

/* Operands of one order, by columns, with placeholders for their buffers. */
typedef struct {
  kiln_matrix a;
  kiln_vector x, pivots, info;
  cl_command_queue queue;
} operands;

#define ONE kiln_real(1)
#define ON_QUEUE o->queue, 0, NULL, NULL

static kiln_vector one_of(kiln_type type) { return kiln_element(kiln_placeholder(), type, 0); }
static kiln_matrix transposed(const operands *o) { return kiln_transpose(o->a); }
static kiln_matrix lower(const operands *o) { return kiln_lower(o->a); }

static kiln_status gemm_nn(const operands *o) { return kiln_gemm(ONE, o->a, o->a, ONE, o->a, ON_QUEUE); }
static kiln_status gemm_nt(const operands *o) { return kiln_gemm(ONE, o->a, transposed(o), ONE, o->a, ON_QUEUE); }
static kiln_status gemm_tn(const operands *o) { return kiln_gemm(ONE, transposed(o), o->a, ONE, o->a, ON_QUEUE); }
static kiln_status gemv_n(const operands *o) { return kiln_gemv(ONE, o->a, o->x, ONE, o->x, ON_QUEUE); }
static kiln_status gemv_t(const operands *o) { return kiln_gemv(ONE, transposed(o), o->x, ONE, o->x, ON_QUEUE); }
static kiln_status axpy(const operands *o) { return kiln_axpy(ONE, o->x, o->x, ON_QUEUE); }
static kiln_status scal(const operands *o) { return kiln_scal(kiln_real(2), o->x, ON_QUEUE); }
static kiln_status copy(const operands *o) { return kiln_copy(o->x, o->x, ON_QUEUE); }
static kiln_status nrm2(const operands *o) { return kiln_nrm2(o->x, one_of(type_real(o->x.type)), ON_QUEUE); }
static kiln_status syrk(const operands *o) { return kiln_syrk(ONE, o->a, ONE, lower(o), ON_QUEUE); }
static kiln_status trsm(const operands *o) { return kiln_trsm(KILN_LEFT, ONE, lower(o), o->a, ON_QUEUE); }
static kiln_status trsv(const operands *o) { return kiln_trsv(lower(o), o->x, ON_QUEUE); }

static kiln_status dot(const operands *o) {
  return (type_is_complex(o->x.type) ? kiln_dotc : kiln_dot)(o->x, o->x, one_of(o->x.type), ON_QUEUE);
}

/* The factorisations have no 16-bit types. */
static kiln_status gesv(const operands *o) {
  return type_is_16_bit(o->a.type) ? KILN_SUCCESS : kiln_gesv(o->a, o->pivots, kiln_as_column(o->x), o->info, ON_QUEUE);
}

static kiln_status posv(const operands *o) {
  return type_is_16_bit(o->a.type) ? KILN_SUCCESS : kiln_posv(lower(o), kiln_as_column(o->x), o->info, ON_QUEUE);
}

/* The most common first, so that an interrupted run has done the most good. */
static kiln_status (*const routines[])(const operands *) = {gemm_nn, gemm_nt, gemm_tn, gemv_n, gemv_t, axpy, dot, scal,
                                                            copy,    nrm2,    syrk,    trsm,   trsv,   gesv, posv};

/* Sizes choose among a routine's programs, and odd ones are not aligned for vector accesses. */
static const int64_t orders[] = {32, 100, 256, 301, 512, 1024, 1001, 2048, 4096};

typedef struct {
  const kiln_type *types;
  int count;
} type_list;

static kiln_status compile_routine(int job, cl_command_queue queue, const void *data) {
  const type_list *list = data;
  kiln_type type = list->types[job % list->count];
  cl_mem none = kiln_placeholder();
  kiln_status status = KILN_SUCCESS;
  for (const int64_t *n = orders; n < orders + COUNT_OF(orders) && status == KILN_SUCCESS; n++)
    status =
        routines[job / list->count](&(operands){kiln_col_major(none, type, *n, *n, *n), kiln_contiguous(none, type, *n),
                                                kiln_contiguous(none, KILN_I32, *n), one_of(KILN_I32), queue});
  return status;
}

bool warm_cache(const kiln_type *types, int type_count) {
  double start = seconds_now();
  compile_jobs jobs = {(int)COUNT_OF(routines) * type_count, compile_routine, &(type_list){types, type_count}};
  int compiled = compile_side_by_side(&jobs);
  printf("Compiled %d of %d kinds of call in %.0f s, into %s\n", compiled, jobs.count, seconds_now() - start,
         current_settings()->cache_folder);
  return compiled == jobs.count;
}
