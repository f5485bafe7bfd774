/* What the kernels of row exchanges share. The columns of A come in blocks of `step`, and block b skips the first
 * b * step pivots. So one launch can bring each of LU's earlier panels up to date with the pivots of the later ones. */
#pragma once
#include "kernels/common/pivot_index.h"
#include "kernels/common/views.h"

#define LASWP_PARAMETERS                                                                                               \
  global void *a_buffer, matrix_layout layout, global const pivot_index *pivots, vector_layout pivot_layout,           \
      long first_row, int backward, long step

/* The rows of one exchange. */
typedef struct {
  long row, pivot;
} exchange;

/* A pivot outside A exchanges a row with itself. */
INLINE exchange exchange_at(long turn, global const pivot_index *pivots, vector_layout pivot_layout, long first_row,
                            bool backward, long rows) {
  long i = backward ? pivot_layout.length - 1 - turn : turn, pivot = pivots[i * pivot_layout.stride];
  /* Unsigned, so that a negative pivot is outside too. Mesa miscompiles the two signed comparisons. */
  return (exchange){first_row + i, (ulong)pivot < (ulong)rows ? pivot : first_row + i};
}
