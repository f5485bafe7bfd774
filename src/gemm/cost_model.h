/* A model of the time that a GPU's engine takes with a tiling. Four measured costs describe each tiling, and the
 * problem's shape gives the rest. Only the order of the estimates matters. */
#pragma once
#include "costs/costs.h"

/* Operands of up to this many bytes stay in the cache from call to call. */
#define CACHED_BYTES 40e6

/* All that the model sees of a problem and a device. It has no padding, so that two compare as bytes. */
typedef struct {
  int64_t rows, columns, depth, members, products;
  int32_t input_size, output_size, accumulator_size; /* of an element, in bytes */
  int32_t compute_units, launch_nanoseconds, bytes_per_nanosecond;
  bool is_triangle;     /* C is */
  bool loads_elements;  /* one at a time, although the costs are for vector loads */
  bool loads_mirrored;  /* the kernel reads a symmetric or Hermitian operand from its one triangle */
  bool reads_output;    /* beta is not zero */
  bool stores_elements; /* C is not aligned for vector stores */
  bool unused[3];
} gemm_shape;

/* The caller says how the kernel loads. */
gemm_shape shape_of(const device *d, const gemm_problem *p);

/* The engine's kernel alone, with the depth cut into this many parts. */
double kernel_nanoseconds(const gemm_shape *shape, const tiling *t, const tiling_cost *cost, int64_t split_k);

/* The same with the launch that adds up the parts. Packing is not included. */
double tiling_nanoseconds(const gemm_shape *shape, const tiling *t, const tiling_cost *cost, int64_t split_k);

/* The numbers of parts that are worth trying, up to a limit, in rising order from 1. */
typedef struct {
  int count;
  int64_t parts[16];
} split_k_choices;

split_k_choices split_k_choices_for(const gemm_shape *shape, const tiling *t, int64_t most_parts);
