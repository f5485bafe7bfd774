/* The reduce family: routines that give one result for each vector of a batch. See kernels/level1/reduce.h. */
#pragma once
#include "walk.h"

typedef struct {
  const char *source;
  struct {
    const char *name;
    int value;
  } options[2]; /* -D options, where the name is not null */
  kiln_scalar alpha;
  kiln_vector x, y, result; /* y is all zeros unless the routine has it */
} reduction;

/* Checks the result, which must have this type, and x. */
void check_reduction(routine *r, reduction *task, kiln_type result_type);

/* Runs a checked reduction, and ends the routine. */
kiln_status reduce_end(routine *r, const reduction *task);
