/* How a matrix-vector product is cut into tasks: a pure function of its shape, its type and the device. */
#pragma once
#include "lines.h"
#include "matrix_vector.h"

/* A product in the terms of kernels/level2/lines.h. */
typedef struct {
  lines a;
  bool across, along;
  int element_bytes;
  int64_t members, outputs;
  int64_t depth;     /* the most terms that an output has in one direction */
  int64_t max_slots; /* what the scratch has room for */
  bool is_aligned;   /* a GPU can load A 16 bytes at a time, and x too if the sums run along the lines */
} product_shape;

/* The cut, without the epilogue, and the options of the kernel. */
typedef struct {
  product_plan plan;
  int chunk, panel;                                           /* on a CPU */
  int group_size, registers, access_length, lines, in_flight; /* on a GPU */
  bool wants_images;
  feature relies_on;
} product_choice;

/* The options alone, from matrix_vector_tuning.c. */
product_choice cpu_kernel_options(const routine *r, const product_shape *s);
product_choice gpu_kernel_options(const routine *r, const product_shape *s);

product_choice choose_for_cpu(const routine *r, const product_shape *s);
product_choice choose_for_gpu(const routine *r, const product_shape *s);

/* Tests set this to reach every path with small operands. A field of 0 leaves the usual choice. */
typedef struct {
  int splits;
  int workers;     /* on a GPU */
  bool reads_once; /* a mirrored matrix of any size */
} forced_cut;
extern forced_cut forced_product_cut;
