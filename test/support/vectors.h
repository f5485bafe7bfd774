/* The cases that the tests of level 1 run through: device shapes, types, lengths and placements. */
#pragma once
#include "sample.h"

typedef struct {
  kiln_type type;
  int64_t length;
  placement first, second; /* for an output or a lone input, and for the other operands */
} vector_case;

/* Runs a check on every case, on the device and as a GPU. Every fourth call gives a CPU another vector width.
 *
 * Each type and shape is a program to compile, so a CPU device takes only one type for each shape, the next in turn
 * after the previous call's, unless KILN_TEST_ALL_TYPES is set. Any other device takes every type. */
void for_vector_cases(const kiln_type *candidates, size_t count, void (*check)(const vector_case *c));

/* The same placement for an operand that is written. */
static inline placement as_output(placement where) {
  where.conjugate = where.broadcast = false;
  return where;
}

/* A vector whose batch members lie between each other's elements if the placement is row-major. */
sample make_case_vector(role use, kiln_type type, int64_t length, placement where, filling fill);

void free_samples(sample *const *samples, size_t count);
#define FREE_SAMPLES(...) free_samples((sample *[]){__VA_ARGS__}, COUNT_OF(((sample *[]){__VA_ARGS__})))

/* Checks that a sample holds these values, and frees it. */
void assert_values(sample *s, const value *values);
#define ASSERT_VALUES(s, ...) assert_values(s, (value[]){__VA_ARGS__})

/* Runs a check on every case in F32, as a GPU whose profile has random values for a family. */
void for_random_tunings(const tunable_family *family, void (*check)(const vector_case *c));
