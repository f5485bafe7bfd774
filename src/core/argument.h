/* Kernel arguments. One of these stands for up to three OpenCL arguments: its buffers, and then its value. */
#pragma once
#include "kernels/common/layouts.h"
#include "kiln.h"
#include <stdbool.h>
#include <stddef.h>

typedef struct {
  int buffer_count;
  bool is_scalar; /* then only its host_number is passed, unless the launch has device factors */
  cl_mem buffers[2];
  size_t size;          /* of the value; 0 if there is none */
  const void *borrowed; /* the value, if it is not in `held` */
  union {
    int32_t int32;
    int64_t int64;
    vector_layout vector;
    matrix_layout matrix;
    scalar_layout scalar;
  } held;
} argument;

/* Sets only the fields that are read: clearing the whole struct would be a tenth of a small call's cost. */
static inline argument bare_argument(int buffer_count, cl_mem buffer, size_t size, int64_t value) {
  argument a;
  a.buffer_count = buffer_count;
  a.is_scalar = false;
  a.buffers[0] = buffer;
  a.size = size;
  a.borrowed = NULL;
  if (size == sizeof(int32_t))
    a.held.int32 = (int32_t)value;
  else
    a.held.int64 = value;
  return a;
}

static inline argument borrowed_argument(const void *value, size_t size) {
  argument a = bare_argument(0, NULL, size, 0);
  a.borrowed = value;
  return a;
}

/* An int, a long, and a global pointer, which may be null. */
static inline argument int_arg(int32_t value) { return bare_argument(0, NULL, sizeof value, value); }
static inline argument long_arg(int64_t value) { return bare_argument(0, NULL, sizeof value, value); }
static inline argument buffer_arg(cl_mem buffer) { return bare_argument(1, buffer, 0, 0); }

/* Each comment gives the kernel's parameters. */
argument vector_arg(const kiln_vector *x);                 /* a global pointer and a vector_layout */
argument matrix_arg(const kiln_matrix *m);                 /* a global pointer and a matrix_layout */
argument scalar_arg(const kiln_scalar *s, kiln_type type); /* SCALAR(name), in a kernel of this type */
#define STRUCT_ARG(value) borrowed_argument(&(value), sizeof(value))

/* The layouts alone, for a kernel that takes them within a struct of its own. */
vector_layout vector_layout_of(const kiln_vector *x);
matrix_layout matrix_layout_of(const kiln_matrix *a);
host_number host_number_of(double real, double imaginary, kiln_type type);
