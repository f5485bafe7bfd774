/* Split-K keeps a device busy on a product with a small C. The depth is cut into parts, whose products go to scratch as
 * plain accumulators. A second kernel adds those up in a fixed order, and applies the epilogue. */
#pragma once
#include "problem.h"

static inline int64_t split_k_parts(const gemm_problem *p) {
  return p->split_k_depth ? divide_up(gemm_depth(p), p->split_k_depth) : 1;
}

/* The accumulators that each part writes. */
static inline int64_t split_k_stride(const gemm_problem *p) { return p->c.rows * p->c.columns * gemm_members(p); }

/* The most parts that fit this much scratch, and at least 1. */
int64_t most_split_k_parts(const gemm_problem *p, int64_t scratch_bytes);

/* The depth, a multiple of `granule`, that gives at most this many parts. It is 0 if that is one part. */
int64_t split_k_depth_for(const gemm_problem *p, int64_t parts, int64_t granule);

/* The problem that writes the parts' products by rows to the start of scratch, and the bytes that they take there. With
 * a depth of 0, or one that leaves a single part, it is the problem itself. */
gemm_problem partial_products(const gemm_problem *p, int64_t split_k_depth);
int64_t partial_product_bytes(const gemm_problem *partial);

/* partial_products() in scratch that it reserves, and the launch that follows the engine's. */
gemm_problem begin_split_k(routine *r, const gemm_problem *p, int64_t split_k_depth);
void end_split_k(routine *r, const gemm_problem *whole, const gemm_problem *partial);

/* Applies the epilogue alone, as if alpha were zero. It is the second kernel, with no parts to add. */
void launch_epilogue(routine *r, const gemm_problem *p);
