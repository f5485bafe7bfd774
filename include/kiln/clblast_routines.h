/* The routines whose C and C++ forms have the same parameters. A row gives the precisions (half, single, double,
 * complex, double complex), the C++ template, the parameters from clblast_common.h, and the C functions.
 *
 * This file has no guard: it is included once for each use, with these two macros defined.
 *   CLBLAST_TEMPLATE(name, family)                                      for each row
 *   CLBLAST_INSTANCE(name, family, c_function, c_scalar, cxx_scalar)    for each precision in a row */

CLBLAST_HSDCZ(Swap, CLBLAST_SWAP, CLBlastHswap, CLBlastSswap, CLBlastDswap, CLBlastCswap, CLBlastZswap)
CLBLAST_HSDCZ(Copy, CLBLAST_SWAP, CLBlastHcopy, CLBlastScopy, CLBlastDcopy, CLBlastCcopy, CLBlastZcopy)
CLBLAST_HSDCZ(Scal, CLBLAST_SCAL, CLBlastHscal, CLBlastSscal, CLBlastDscal, CLBlastCscal, CLBlastZscal)
CLBLAST_HSDCZ(Axpy, CLBLAST_AXPY, CLBlastHaxpy, CLBlastSaxpy, CLBlastDaxpy, CLBlastCaxpy, CLBlastZaxpy)
CLBLAST_HSDCZ(Had, CLBLAST_HAD, CLBlastHhad, CLBlastShad, CLBlastDhad, CLBlastChad, CLBlastZhad)
CLBLAST_HSD(Dot, CLBLAST_DOT, CLBlastHdot, CLBlastSdot, CLBlastDdot)
CLBLAST_CZ(Dotu, CLBLAST_DOT, CLBlastCdotu, CLBlastZdotu)
CLBLAST_CZ(Dotc, CLBLAST_DOT, CLBlastCdotc, CLBlastZdotc)
CLBLAST_HSDCZ(Nrm2, CLBLAST_REDUCE, CLBlastHnrm2, CLBlastSnrm2, CLBlastDnrm2, CLBlastScnrm2, CLBlastDznrm2)
CLBLAST_HSDCZ(Asum, CLBLAST_REDUCE, CLBlastHasum, CLBlastSasum, CLBlastDasum, CLBlastScasum, CLBlastDzasum)
CLBLAST_HSDCZ(Sum, CLBLAST_REDUCE, CLBlastHsum, CLBlastSsum, CLBlastDsum, CLBlastScsum, CLBlastDzsum)
CLBLAST_HSDCZ(Amax, CLBLAST_REDUCE, CLBlastiHamax, CLBlastiSamax, CLBlastiDamax, CLBlastiCamax, CLBlastiZamax)
CLBLAST_HSDCZ(Amin, CLBLAST_REDUCE, CLBlastiHamin, CLBlastiSamin, CLBlastiDamin, CLBlastiCamin, CLBlastiZamin)
CLBLAST_HSDCZ(Max, CLBLAST_REDUCE, CLBlastiHmax, CLBlastiSmax, CLBlastiDmax, CLBlastiCmax, CLBlastiZmax)
CLBLAST_HSDCZ(Min, CLBLAST_REDUCE, CLBlastiHmin, CLBlastiSmin, CLBlastiDmin, CLBlastiCmin, CLBlastiZmin)
CLBLAST_SD(Rot, CLBLAST_ROT, CLBlastSrot, CLBlastDrot)
CLBLAST_SD(Rotg, CLBLAST_ROTG, CLBlastSrotg, CLBlastDrotg)
CLBLAST_SD(Rotm, CLBLAST_ROTM, CLBlastSrotm, CLBlastDrotm)
CLBLAST_SD(Rotmg, CLBLAST_ROTMG, CLBlastSrotmg, CLBlastDrotmg)

CLBLAST_HSDCZ(Gemv, CLBLAST_GEMV, CLBlastHgemv, CLBlastSgemv, CLBlastDgemv, CLBlastCgemv, CLBlastZgemv)
CLBLAST_HSDCZ(Gbmv, CLBLAST_GBMV, CLBlastHgbmv, CLBlastSgbmv, CLBlastDgbmv, CLBlastCgbmv, CLBlastZgbmv)
CLBLAST_HSD(Symv, CLBLAST_SYMV, CLBlastHsymv, CLBlastSsymv, CLBlastDsymv)
CLBLAST_HSD(Sbmv, CLBLAST_SBMV, CLBlastHsbmv, CLBlastSsbmv, CLBlastDsbmv)
CLBLAST_HSD(Spmv, CLBLAST_SPMV, CLBlastHspmv, CLBlastSspmv, CLBlastDspmv)
CLBLAST_CZ(Hemv, CLBLAST_SYMV, CLBlastChemv, CLBlastZhemv)
CLBLAST_CZ(Hbmv, CLBLAST_SBMV, CLBlastChbmv, CLBlastZhbmv)
CLBLAST_CZ(Hpmv, CLBLAST_SPMV, CLBlastChpmv, CLBlastZhpmv)
CLBLAST_HSDCZ(Trmv, CLBLAST_TRMV, CLBlastHtrmv, CLBlastStrmv, CLBlastDtrmv, CLBlastCtrmv, CLBlastZtrmv)
CLBLAST_HSDCZ(Tbmv, CLBLAST_TBMV, CLBlastHtbmv, CLBlastStbmv, CLBlastDtbmv, CLBlastCtbmv, CLBlastZtbmv)
CLBLAST_HSDCZ(Tpmv, CLBLAST_TPMV, CLBlastHtpmv, CLBlastStpmv, CLBlastDtpmv, CLBlastCtpmv, CLBlastZtpmv)
CLBLAST_SDCZ(Trsv, CLBLAST_TRMV, CLBlastStrsv, CLBlastDtrsv, CLBlastCtrsv, CLBlastZtrsv)
CLBLAST_SDCZ(Tbsv, CLBLAST_TBMV, CLBlastStbsv, CLBlastDtbsv, CLBlastCtbsv, CLBlastZtbsv)
CLBLAST_SDCZ(Tpsv, CLBLAST_TPMV, CLBlastStpsv, CLBlastDtpsv, CLBlastCtpsv, CLBlastZtpsv)
CLBLAST_HSD(Ger, CLBLAST_GER, CLBlastHger, CLBlastSger, CLBlastDger)
CLBLAST_CZ(Geru, CLBLAST_GER, CLBlastCgeru, CLBlastZgeru)
CLBLAST_CZ(Gerc, CLBLAST_GER, CLBlastCgerc, CLBlastZgerc)
CLBLAST_HSD(Syr, CLBLAST_SYR, CLBlastHsyr, CLBlastSsyr, CLBlastDsyr)
CLBLAST_HSD(Spr, CLBLAST_SPR, CLBlastHspr, CLBlastSspr, CLBlastDspr)
CLBLAST_CZ_REAL(Her, CLBLAST_SYR, CLBlastCher, CLBlastZher)
CLBLAST_CZ_REAL(Hpr, CLBLAST_SPR, CLBlastChpr, CLBlastZhpr)
CLBLAST_HSD(Syr2, CLBLAST_SYR2, CLBlastHsyr2, CLBlastSsyr2, CLBlastDsyr2)
CLBLAST_HSD(Spr2, CLBLAST_SPR2, CLBlastHspr2, CLBlastSspr2, CLBlastDspr2)
CLBLAST_CZ(Her2, CLBLAST_SYR2, CLBlastCher2, CLBlastZher2)
CLBLAST_CZ(Hpr2, CLBLAST_SPR2, CLBlastChpr2, CLBlastZhpr2)

CLBLAST_HSDCZ(Symm, CLBLAST_SYMM, CLBlastHsymm, CLBlastSsymm, CLBlastDsymm, CLBlastCsymm, CLBlastZsymm)
CLBLAST_CZ(Hemm, CLBLAST_SYMM, CLBlastChemm, CLBlastZhemm)
CLBLAST_HSDCZ(Syrk, CLBLAST_SYRK, CLBlastHsyrk, CLBlastSsyrk, CLBlastDsyrk, CLBlastCsyrk, CLBlastZsyrk)
CLBLAST_CZ_REAL(Herk, CLBLAST_SYRK, CLBlastCherk, CLBlastZherk)
CLBLAST_HSDCZ(Syr2k, CLBLAST_SYR2K, CLBlastHsyr2k, CLBlastSsyr2k, CLBlastDsyr2k, CLBlastCsyr2k, CLBlastZsyr2k)
CLBLAST_HSDCZ(Trmm, CLBLAST_TRMM, CLBlastHtrmm, CLBlastStrmm, CLBlastDtrmm, CLBlastCtrmm, CLBlastZtrmm)
CLBLAST_SDCZ(Trsm, CLBLAST_TRMM, CLBlastStrsm, CLBlastDtrsm, CLBlastCtrsm, CLBlastZtrsm)

CLBLAST_HSDCZ(Omatcopy, CLBLAST_OMATCOPY, CLBlastHomatcopy, CLBlastSomatcopy, CLBlastDomatcopy, CLBlastComatcopy,
              CLBlastZomatcopy)
CLBLAST_HSDCZ(Im2col, CLBLAST_IM2COL, CLBlastHim2col, CLBlastSim2col, CLBlastDim2col, CLBlastCim2col, CLBlastZim2col)
CLBLAST_HSDCZ(Col2im, CLBLAST_IM2COL, CLBlastHcol2im, CLBlastScol2im, CLBlastDcol2im, CLBlastCcol2im, CLBlastZcol2im)
CLBLAST_HSD(Convgemm, CLBLAST_CONVGEMM, CLBlastHconvgemm, CLBlastSconvgemm, CLBlastDconvgemm)
CLBLAST_HSDCZ(AxpyBatched, CLBLAST_AXPY_BATCHED, CLBlastHaxpyBatched, CLBlastSaxpyBatched, CLBlastDaxpyBatched,
              CLBlastCaxpyBatched, CLBlastZaxpyBatched)
CLBLAST_HSDCZ(GemmBatched, CLBLAST_GEMM_BATCHED, CLBlastHgemmBatched, CLBlastSgemmBatched, CLBlastDgemmBatched,
              CLBlastCgemmBatched, CLBlastZgemmBatched)
CLBLAST_HSDCZ(GemmStridedBatched, CLBLAST_GEMM_STRIDED, CLBlastHgemmStridedBatched, CLBlastSgemmStridedBatched,
              CLBlastDgemmStridedBatched, CLBlastCgemmStridedBatched, CLBlastZgemmStridedBatched)

#undef CLBLAST_TEMPLATE
#undef CLBLAST_INSTANCE
