/* A batch whose members share one operand is often a single larger product, which reads that operand once. */
#pragma once
#include "problem.h"

/* Turns each batch dimension into more rows where B is broadcast and the rows of all else step evenly from member to
 * member, or likewise into more columns where A is broadcast. No side grows longer than `longest_side`. */
void fold_batches(gemm_problem *p, int64_t longest_side);
