/* What the two compatibility libraries share: a call in the terms of BLAS, and its translation to kiln.h.
 *
 * An entry point copies its arguments into a blas_call. translate() turns that into the views of a blas_work, and
 * enqueue() hands those to Kiln. In between, libkiln_blas moves the operands from the host's memory to the device. */
#pragma once
#include "kiln.h"
#include <complex.h>
#include <stdbool.h>

/* The constants of CBLAS, which CLBlast shares. */
enum { ROW_MAJOR = 101 };
enum { NO_TRANSPOSE = 111, TRANSPOSE, ADJOINT, CONJUGATE };
enum { UPPER = 121 };
enum { NON_UNIT = 131, UNIT };
enum { LEFT = 141, RIGHT };

// clang-format off
typedef enum {
  SWAP, SCAL, REAL_SCAL, COPY, AXPY, AXPBY, HAD, DOT, DOTC, DSDOT, SDSDOT, NRM2, ASUM, SUM, IAMAX, IAMIN, IMAX, IMIN,
  ROT, ROTG, COMPLEX_ROTG, ROTM, ROTMG,
  GEMV, GBMV, SYMV, SBMV, SPMV, HEMV, HBMV, HPMV, TRMV, TBMV, TPMV, TRSV, TBSV, TPSV,
  GER, GERC, SYR, SPR, HER, HPR, SYR2, SPR2, HER2, HPR2,
  GEMM, GEMMT, SYMM, HEMM, SYRK, HERK, SYR2K, HER2K, TRMM, TRSM, OMATCOPY,
  GETRF, GETRS, GESV, GETRI, POTRF, POTRS, POSV, GEQRF, ORMQR, ORGQR, GELS,
  BLAS_ROUTINE_COUNT
} blas_routine;
// clang-format on

static inline bool is_lapack(blas_routine routine) { return routine >= GETRF; }

/* LAPACK counts as level 4. */
static inline int level_of(blas_routine routine) {
  return 1 + (routine >= GEMV) + (routine >= GEMM) + is_lapack(routine);
}
static inline bool is_reduction(blas_routine routine) { return routine >= DOT && routine <= IMIN; }
static inline bool is_search(blas_routine routine) { return routine >= IAMAX && routine <= IMIN; }
static inline bool is_rank_update(blas_routine routine) { return routine >= GER && routine <= HPR2; }
static inline bool is_rank_k(blas_routine routine) { return routine >= SYRK && routine <= HER2K; }

/* The real numbers in one element, and their type. */
static inline int type_parts(kiln_type type) { return type == KILN_C32 || type == KILN_C64 ? 2 : 1; }
static inline kiln_type type_real(kiln_type type) {
  kiln_type of_complex = type == KILN_C32 ? KILN_F32 : KILN_F64;
  return type_parts(type) == 2 ? of_complex : type;
}

typedef struct {
  const void *base; /* a cl_mem, or in libkiln_blas a host address */
  int64_t offset;
  int64_t stride; /* the increment or the leading dimension */
} blas_operand;

/* Arguments that a routine lacks are 0, which as a layout means column-major. */
typedef struct {
  blas_routine routine;
  kiln_type type;
  int64_t layout, side, triangle, transpose_a, transpose_b, diagonal;
  int64_t m, n, k, subdiagonals, superdiagonals;
  double complex alpha, beta;            /* or a rotation's cosine and sine */
  blas_operand a, b, c, x, y, z, result; /* the result of a factorisation is its info */
  blas_operand pivots, tau, workspace;
  int64_t workspace_size;
} blas_call;

enum { MOST_VIEWS = 5 };

typedef struct {
  blas_routine routine;
  kiln_side side;
  kiln_operation operation; /* of GETRS and ORMQR */
  double complex alpha, beta;
  kiln_matrix views[MOST_VIEWS]; /* in the order of Kiln's prototype, but an info precedes B; a vector is one column */
  const blas_operand *sources[MOST_VIEWS];
  int view_count;
} blas_work;

/* What tells the routines of a family apart. */
enum { SYMMETRIC = 1, HERMITIAN = 2, TRIANGULAR = 4, BAND = 8, PACKED = 16 };

bool routine_is(blas_routine routine, unsigned any_of);

/* Any arguments are safe to translate: bad ones make views that Kiln refuses. */
void translate(const blas_call *call, blas_work *work);

/* Whether the work needs a view's elements, and whether it changes them. */
bool work_reads(const blas_work *work, int view);
bool work_writes(const blas_work *work, int view);

kiln_status enqueue(const blas_work *work, cl_command_queue queue, cl_event *done);
