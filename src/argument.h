/* Kernel arguments. One of these stands for up to three OpenCL arguments: its buffers, and then its value. */
#pragma once
#include "common/layouts.h"
#include "kiln.h"
#include <stddef.h>

typedef struct {
  int buffer_count;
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

/* Each comment gives the kernel's parameters. */
argument int_arg(int32_t value);                           /* int */
argument long_arg(int64_t value);                          /* long */
argument buffer_arg(cl_mem buffer);                        /* a global pointer, which may be null */
argument vector_arg(const kiln_vector *x);                 /* a global pointer and a vector_layout */
argument matrix_arg(const kiln_matrix *a);                 /* a global pointer and a matrix_layout */
argument scalar_arg(const kiln_scalar *s, kiln_type type); /* SCALAR(name), in a kernel of this type */
#define STRUCT_ARG(value) ((argument){.size = sizeof(value), .borrowed = &(value)})

/* The layouts themselves, for a kernel that takes them within a struct of its own. */
vector_layout vector_layout_of(const kiln_vector *x);
matrix_layout matrix_layout_of(const kiln_matrix *a);
scalar_layout scalar_layout_of(const kiln_scalar *s, kiln_type type);
host_number host_number_of(double real, double imaginary, kiln_type type);
