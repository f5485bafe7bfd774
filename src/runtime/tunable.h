/* Tuning as data. A family of kernels describes its parameters, and a device's profile may hold values for them, for
 * each type and class of shapes. The core knows the families only as this list. */
#pragma once
#include "kiln.h"
#include <stdbool.h>

enum { MAX_PARAMETERS = 8, MAX_SHAPE_CLASSES = 6 };

struct device;

/* Its values run from least to most in multiples of `step`, or in powers of two if that is 0. */
typedef struct {
  const char *name;
  int least, most, step;
} parameter;

typedef struct {
  int of[MAX_PARAMETERS];
} parameter_values;

/* A kind of shape, with the kiln-bench options of a typical one that is quick to time. */
typedef struct {
  const char *name;
  const char *trial;
} shape_class;

/* Profiles store the names, so a released name keeps its meaning, and a parameter's range only grows. */
typedef struct {
  const char *name;
  parameter parameters[MAX_PARAMETERS];   /* the unused have no name */
  shape_class classes[MAX_SHAPE_CLASSES]; /* likewise; the most valuable first */
  const char *check;                      /* kiln-bench options for small and odd problems that run its kernels */
  const char *disable;                    /* for KILN_DISABLE, so that the trials reach this family; may be null */

  /* Whether the device ever runs it for the type. */
  bool (*applies)(const struct device *d, kiln_type type);

  parameter_values (*defaults)(const struct device *d, kiln_type type, int shape_class);

  /* Why values that are each in range do not go together, or null if they do. Whatever passes must give right results.
   * Null if all combinations pass. */
  const char *(*objection)(kiln_type type, const parameter_values *values);
} tunable_family;

static inline int parameter_count(const tunable_family *family) {
  int count = 0;
  while (count < MAX_PARAMETERS && family->parameters[count].name)
    count++;
  return count;
}

static inline int class_count(const tunable_family *family) {
  int count = 0;
  while (count < MAX_SHAPE_CLASSES && family->classes[count].name)
    count++;
  return count;
}

/* The most valuable first, ending with null. */
extern const tunable_family *const tunable_families[];
