/* The residue engine computes F64 and C64 products from INT8 products, which it leaves to the tensor-core engines.
 * kernels/gemm/residues/layout.h describes the method. Data without a certificate goes to the other engines, in
 * launches that do nothing otherwise. */
#pragma once
#include "gemm/engine.h"

extern const gemm_engine residue_engine;

/* The planes of residues of some rows, in scratch: a batch of INT8 matrices. */
kiln_matrix residue_planes(kiln_type type, int64_t rows, int64_t columns, bool are_products);

static inline int64_t plane_bytes(const kiln_matrix *planes) {
  return planes->batch[0].count * planes->batch[0].stride;
}

/* The INT8 product of two operands' planes, both of which are rows by depth. */
gemm_problem plane_product(const gemm_problem *panel, kiln_matrix a, kiln_matrix b, kiln_matrix c);

/* The engine's emit(), with another function for the INT8 products. Tests use it where there are no tensor cores. */
void emit_residues(routine *r, const gemm_problem *p, const gemm_plan *plan,
                   void (*multiply_planes)(routine *, const gemm_problem *));
