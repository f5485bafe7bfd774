#include "call.h"

#define END queue, 0, NULL, done

static kiln_vector as_vector(const kiln_matrix *a) {
  return (kiln_vector){a->buffer, a->type, a->flags, a->offset, a->rows, a->row_stride, {a->batch[0], a->batch[1]},
                       {0}};
}

kiln_status enqueue(const blas_work *work, cl_command_queue queue, cl_event *done) {
  kiln_scalar alpha = kiln_complex(creal(work->alpha), cimag(work->alpha));
  kiln_scalar beta = kiln_complex(creal(work->beta), cimag(work->beta));
  const kiln_matrix *m = work->views;
  kiln_vector v[MOST_VIEWS] = {0};
  for (int i = 0; i < work->view_count; i++)
    v[i] = as_vector(&m[i]);
  switch (work->routine) {
  case SWAP: return kiln_swap(v[0], v[1], END);
  case SCAL:
  case REAL_SCAL: return kiln_scal(alpha, v[0], END);
  case COPY: return kiln_copy(v[0], v[1], END);
  case AXPY: return kiln_axpy(alpha, v[0], v[1], END);
  case AXPBY: return kiln_axpby(alpha, v[0], beta, v[1], END);
  case HAD: return kiln_had(alpha, v[0], v[1], beta, v[2], END);
  case DOT:
  case DSDOT: return kiln_dot(v[0], v[1], v[2], END);
  case DOTC: return kiln_dotc(v[0], v[1], v[2], END);
  case SDSDOT: return kiln_sdsdot(alpha, v[0], v[1], v[2], END);
  case NRM2: return kiln_nrm2(v[0], v[1], END);
  case ASUM: return kiln_asum(v[0], v[1], END);
  case SUM: return kiln_sum(v[0], v[1], END);
  case IAMAX: return kiln_iamax(v[0], v[1], END);
  case IAMIN: return kiln_iamin(v[0], v[1], END);
  case IMAX: return kiln_imax(v[0], v[1], END);
  case IMIN: return kiln_imin(v[0], v[1], END);
  case ROT: return kiln_rot(v[0], v[1], alpha, beta, END);
  case ROTG:
  case COMPLEX_ROTG: return kiln_rotg(v[0], v[1], v[2], v[3], END);
  case ROTM: return kiln_rotm(v[0], v[1], v[2], END);
  case ROTMG: return kiln_rotmg(v[0], v[1], v[2], v[3], v[4], END);
  case GEMV: return kiln_gemv(alpha, m[0], v[1], beta, v[2], END);
  case GBMV: return kiln_gbmv(alpha, m[0], v[1], beta, v[2], END);
  case SYMV: return kiln_symv(alpha, m[0], v[1], beta, v[2], END);
  case SBMV: return kiln_sbmv(alpha, m[0], v[1], beta, v[2], END);
  case SPMV: return kiln_spmv(alpha, m[0], v[1], beta, v[2], END);
  case HEMV: return kiln_hemv(alpha, m[0], v[1], beta, v[2], END);
  case HBMV: return kiln_hbmv(alpha, m[0], v[1], beta, v[2], END);
  case HPMV: return kiln_hpmv(alpha, m[0], v[1], beta, v[2], END);
  case TRMV: return kiln_trmv(m[0], v[1], END);
  case TBMV: return kiln_tbmv(m[0], v[1], END);
  case TPMV: return kiln_tpmv(m[0], v[1], END);
  case TRSV: return kiln_trsv(m[0], v[1], END);
  case TBSV: return kiln_tbsv(m[0], v[1], END);
  case TPSV: return kiln_tpsv(m[0], v[1], END);
  case GER: return kiln_ger(alpha, v[0], v[1], m[2], END);
  case GERC: return kiln_gerc(alpha, v[0], v[1], m[2], END);
  case SYR: return kiln_syr(alpha, v[0], m[1], END);
  case SPR: return kiln_spr(alpha, v[0], m[1], END);
  case HER: return kiln_her(alpha, v[0], m[1], END);
  case HPR: return kiln_hpr(alpha, v[0], m[1], END);
  case SYR2: return kiln_syr2(alpha, v[0], v[1], m[2], END);
  case SPR2: return kiln_spr2(alpha, v[0], v[1], m[2], END);
  case HER2: return kiln_her2(alpha, v[0], v[1], m[2], END);
  case HPR2: return kiln_hpr2(alpha, v[0], v[1], m[2], END);
  case GEMM: return kiln_gemm(alpha, m[0], m[1], beta, m[2], END);
  case GEMMT: return kiln_gemmt(alpha, m[0], m[1], beta, m[2], END);
  case SYMM: return kiln_symm(work->side, alpha, m[0], m[1], beta, m[2], END);
  case HEMM: return kiln_hemm(work->side, alpha, m[0], m[1], beta, m[2], END);
  case SYRK: return kiln_syrk(alpha, m[0], beta, m[1], END);
  case HERK: return kiln_herk(alpha, m[0], beta, m[1], END);
  case SYR2K: return kiln_syr2k(alpha, m[0], m[1], beta, m[2], END);
  case HER2K: return kiln_her2k(alpha, m[0], m[1], beta, m[2], END);
  case TRMM: return kiln_trmm(work->side, alpha, m[0], m[1], END);
  case TRSM: return kiln_trsm(work->side, alpha, m[0], m[1], END);
  case OMATCOPY: return kiln_omatcopy(alpha, m[0], m[1], END);
  case GETRF: return kiln_getrf(m[0], v[1], v[2], END);
  case GETRS: return kiln_getrs(work->operation, m[0], v[1], m[2], END);
  case GESV: return kiln_gesv(m[0], v[1], m[3], v[2], END);
  case GETRI: return kiln_getri(m[0], v[1], v[2], END);
  case POTRF: return kiln_potrf(m[0], v[1], END);
  case POTRS: return kiln_potrs(m[0], m[1], END);
  case POSV: return kiln_posv(m[0], m[2], v[1], END);
  case GEQRF: return kiln_geqrf(m[0], v[1], END);
  case ORMQR: return kiln_ormqr(work->side, work->operation, m[0], v[1], m[2], END);
  case ORGQR: return kiln_orgqr(m[0], v[1], END);
  case GELS: return kiln_gels(m[0], v[1], m[3], v[2], END);
  default: return KILN_INVALID_VALUE;
  }
}
