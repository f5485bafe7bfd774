/* The engine for a plain product with one row or column. That is bound by reading the other operand, which the
 * matrix-vector kernels of level 2 do best. */
#pragma once
#include "gemm/engine.h"

extern const gemm_engine gemv_engine;
