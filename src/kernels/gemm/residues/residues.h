/* What the kernels of the residue engine share. layout.h describes the method. */
#pragma once
#include "kernels/gemm/certificate.h"
#include "kernels/gemm/problem.h"
#include "kernels/gemm/residues/layout.h"

/* Elsewhere these kernels run only in tests, where unrolled loops would take long to compile. */
#if !NVIDIA_SM
#undef UNROLL
#define UNROLL NO_UNROLL
#endif

#define PLANES (IS_COMPLEX ? COMPLEX_PLANES : REAL_PLANES)

INLINE double power_of_two(int exponent) { return as_double((long)(exponent + 1023) << 52); }
INLINE real part_of(number n, int part) { return part ? imaginary_part(n) : real_part(n); }

/* Whether neighbours in memory lie along the depth. */
INLINE bool is_k_major(operand o) { return abs(o.depth_stride) <= abs(o.row_stride); }
