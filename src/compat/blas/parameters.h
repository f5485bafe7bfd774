/* The signatures of signatures.h, as tables with a row for each parameter of Fortran or CBLAS. */
#pragma once
#include "symbols.h"

typedef enum {
  NO_MORE_PARAMETERS,
  A_CHOICE,
  A_SIZE,
  A_WORKSPACE_SIZE,
  AN_ADDRESS,
  AN_INCREMENT,
  A_LEADING_DIMENSION,
  A_SCALAR,      /* of the routine's type */
  A_REAL_SCALAR, /* of its real part's */
  A_REAL_INPUT   /* an operand of one element, which CBLAS passes by value */
} parameter_kind;

typedef struct {
  parameter_kind kind;
  int field;           /* its offset in a blas_call; for a stride, the operand's */
  const char *letters; /* that name a choice in Fortran, in the order of its constants */
  int first;           /* of those constants */
} parameter;

const parameter *parameters_of(const blas_function *function);
