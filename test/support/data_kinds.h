/* Kinds of matrix that applications multiply. The speed and the error of some GEMM engines depend on them. */
#pragma once
#include "number.h"
#include <stdbool.h>

/* An element of a product's operand. The row is one of A, or a column of B. */
typedef struct {
  bool is_b;
  int64_t row, depth, rows, depths;
} data_place;

typedef struct {
  const char *name, *about;
  bool fits_16_bits; /* the values and their products are within F16's range, or harmlessly under it */
  double (*real_at)(data_place at);
} data_kind;

/* The first is uniform in [-1, 1). The list ends with one that has no name. */
extern const data_kind data_kinds[];

/* Null if there is none. */
const data_kind *data_kind_named(const char *name);

/* Draws from number.h's random numbers. */
value data_at(const data_kind *kind, kiln_type type, data_place at);
