/* Widely strided COPY calls, on several of the host's threads.
 *
 * NumPy transposes a matrix on its way to and from LAPACK, with one COPY for each row. Every element misses the cache,
 * so on one thread that takes many times as long as the factorisation does on a GPU. */
#pragma once
#include "compat/call.h"

/* False if the call is of another kind, or if another thread is in this function. */
bool run_strided_copy(const blas_call *call);
