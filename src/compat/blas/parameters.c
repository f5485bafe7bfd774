#include "parameters.h"
#include "compat/signatures.h"
#include <stddef.h>

/* LAPACK's. Here k counts the right-hand sides, or the reflectors of a Q. */
#define WORKSPACE_AND_INFO WORKSPACE(), ARRAY(result)
#define GETRF_SIGNATURE(T, R) SIZE(m), SIZE(n), MATRIX(a), ARRAY(pivots), ARRAY(result)
#define GESV_SIGNATURE(T, R) SIZE(n), SIZE(k), MATRIX(a), ARRAY(pivots), MATRIX(b), ARRAY(result)
#define GETRS_SIGNATURE(T, R) TRANSPOSE_A, GESV_SIGNATURE(T, R)
#define GETRI_SIGNATURE(T, R) SIZE(n), MATRIX(a), ARRAY(pivots), WORKSPACE_AND_INFO
#define POTRF_SIGNATURE(T, R) TRIANGLE, SIZE(n), MATRIX(a), ARRAY(result)
#define POTRS_SIGNATURE(T, R) TRIANGLE, SIZE(n), SIZE(k), MATRIX(a), MATRIX(b), ARRAY(result)
#define POSV_SIGNATURE POTRS_SIGNATURE
#define GEQRF_SIGNATURE(T, R) SIZE(m), SIZE(n), MATRIX(a), ARRAY(tau), WORKSPACE_AND_INFO
#define REFLECTORS SIZE(m), SIZE(n), SIZE(k), MATRIX(a), ARRAY(tau)
#define ORMQR_SIGNATURE(T, R) SIDE, TRANSPOSE_A, REFLECTORS, MATRIX(c), WORKSPACE_AND_INFO
#define ORGQR_SIGNATURE(T, R) REFLECTORS, WORKSPACE_AND_INFO
#define GELS_SIGNATURE(T, R) TRANSPOSE_A, SIZE(m), SIZE(n), SIZE(k), MATRIX(a), MATRIX(b), WORKSPACE_AND_INFO

#define ROW(kind, name) {kind, offsetof(blas_call, name), NULL, 0},
#define ROW_CHOICE(name, letters, first) {A_CHOICE, offsetof(blas_call, name), letters, first},
#define ROW_LAYOUT() ROW_CHOICE(layout, "RC", ROW_MAJOR)
#define ROW_SIZE(name) ROW(A_SIZE, name)
#define ROW_SCALAR(kind, name) ROW(kind, name)
#define ROW_ARRAY(name) ROW(AN_ADDRESS, name)
#define ROW_INPUT(T, name) ROW(A_REAL_INPUT, name)
#define ROW_RESULT()
#define ROW_VECTOR(name) ROW_ARRAY(name) ROW(AN_INCREMENT, name)
#define ROW_MATRIX(name) ROW_ARRAY(name) ROW(A_LEADING_DIMENSION, name)
#define ROW_WORKSPACE() ROW_ARRAY(workspace) ROW(A_WORKSPACE_SIZE, workspace_size)
#define ROW_END

#define TABLE(routine)                                                                                                 \
  [routine] = (const parameter[]) {                                                                                    \
    EACH(ROW_, (routine##_SIGNATURE(A_SCALAR, A_REAL_SCALAR))) { 0 }                                                   \
  }

static const parameter *const TABLES[BLAS_ROUTINE_COUNT] = {
    TABLE(SWAP),  TABLE(SCAL),         TABLE(REAL_SCAL), TABLE(COPY),     TABLE(AXPY),  TABLE(AXPBY), TABLE(DOT),
    TABLE(DOTC),  TABLE(DSDOT),        TABLE(SDSDOT),    TABLE(NRM2),     TABLE(ASUM),  TABLE(IAMAX), TABLE(ROT),
    TABLE(ROTG),  TABLE(COMPLEX_ROTG), TABLE(ROTM),      TABLE(ROTMG),    TABLE(GEMV),  TABLE(GBMV),  TABLE(SYMV),
    TABLE(SBMV),  TABLE(SPMV),         TABLE(HEMV),      TABLE(HBMV),     TABLE(HPMV),  TABLE(TRMV),  TABLE(TBMV),
    TABLE(TPMV),  TABLE(TRSV),         TABLE(TBSV),      TABLE(TPSV),     TABLE(GER),   TABLE(GERC),  TABLE(SYR),
    TABLE(SPR),   TABLE(HER),          TABLE(HPR),       TABLE(SYR2),     TABLE(SPR2),  TABLE(HER2),  TABLE(HPR2),
    TABLE(GEMM),  TABLE(GEMMT),        TABLE(SYMM),      TABLE(HEMM),     TABLE(SYRK),  TABLE(HERK),  TABLE(SYR2K),
    TABLE(HER2K), TABLE(TRMM),         TABLE(TRSM),      TABLE(OMATCOPY), TABLE(GETRF), TABLE(GETRS), TABLE(GESV),
    TABLE(GETRI), TABLE(POTRF),        TABLE(POTRS),     TABLE(POSV),     TABLE(GEQRF), TABLE(ORMQR), TABLE(ORGQR),
    TABLE(GELS),
};

/* Of Fortran's routines, only OMATCOPY takes a layout. */
const parameter *parameters_of(const blas_function *function) {
  const parameter *table = TABLES[function->routine];
  bool lacks_layout = function->interface == FORTRAN && function->routine != OMATCOPY;
  return lacks_layout && table->field == offsetof(blas_call, layout) ? table + 1 : table;
}
