/* A call of each family of kernels at any size, for the tests of what a device's limits do to them. */
#pragma once
#include "support/level3.h"

typedef struct {
  kiln_type type;
  int64_t size;    /* the size that a work-item's loops grow with; any other is small */
  placement where; /* of the matrices, and the batch counts of all operands */
} family_case;

typedef struct {
  const char *name;

  /* Returns the call's status, having checked that its output is right, or is unchanged after a refusal. */
  kiln_status (*check)(const family_case *c);

  bool has_matrix;
} kernel_family;

/* Ending with a null name. */
extern const kernel_family kernel_families[];

const kernel_family *family_named(const char *name);

/* Names the case, and runs the family's check. */
kiln_status check_family(const kernel_family *family, family_case c);
