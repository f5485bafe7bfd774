/* The constants of the Chinese remainder theorem, worked out from the moduli. */
#pragma once
#include "kernels/gemm/residues/layout.h"
#include <stdbool.h>

static inline int plane_count(bool is_complex) { return is_complex ? COMPLEX_PLANES : REAL_PLANES; }

typedef struct {
  conversion_table conversion;
  reconstruction_table reconstruction;
} residue_tables;

const residue_tables *residue_tables_for(bool is_complex);
