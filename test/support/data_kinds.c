#include "data_kinds.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Marsaglia's polar method. */
static double normal(void) {
  double x, square;
  do {
    x = random_uniform();
    square = x * x + pow(random_uniform(), 2);
  } while (square >= 1 || square == 0);
  return x * sqrt(-2 * log(square) / square);
}

/* In [0, 1), and the same for the same index: a property of a row or a depth. */
static double trait(int64_t index) {
  uint64_t x = ((uint64_t)index + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 31) * 0xbf58476d1ce4e5b9;
  return (double)(x >> 11) * 0x1p-53;
}

static bool one_in(uint64_t count) { return random_bits() % count == 0; }
static int64_t chosen_depth(data_place at) { return (int64_t)(trait(at.row) * (double)at.depths); }
static double decades(int64_t index) { return exp((trait(index) - 0.5) * 24 * 2.302585092994046); }

#define KIND(name, of_a, of_b)                                                                                         \
  static double name(data_place at) { return at.is_b ? (of_b) : (of_a); }
#define KIND_OF_BOTH(name, of_both)                                                                                    \
  static double name(data_place at) { return (void)at, (of_both); }

KIND_OF_BOTH(uniform, random_uniform())
KIND_OF_BOTH(gaussian, normal())
KIND_OF_BOTH(positive, (random_uniform() + 1) / 2)
KIND(relu, fmax(normal(), 0), normal())
KIND_OF_BOTH(relu_both, fmax(normal(), 0))
KIND_OF_BOTH(counts, floor(fabs(normal()) * 8))
KIND_OF_BOTH(log_normal, exp(3 * normal()))
KIND(gaussian_kernel, exp(-pow(20 * (trait(at.row) - trait(at.depth)), 2)), normal())
KIND(softmax, at.depth == chosen_depth(at) ? 0.9 : exp(-25 * fabs(normal() - 4)), normal())
KIND(decaying, normal() * exp(-(double)llabs(at.row - at.depth) / 8), normal())
KIND(banded, llabs(at.row - at.depth) <= 2 ? normal() : 0, normal())
KIND_OF_BOTH(sparse, one_in(100) ? normal() : 0)
KIND(selection, at.depth == chosen_depth(at), normal())
KIND(outliers, normal() * (at.depth == chosen_depth(at) ? 3000 : 1), normal())
KIND(scaled_rows, normal() * decades(at.row), normal())
KIND(scaled_depths, normal() * decades(at.depth), normal() / decades(at.depth))
KIND(subnormal, normal() * 0x1p-130, normal() * 0x1p30)
KIND(missing, one_in(100) ? NAN : normal(), normal())
KIND(infinite, at.row % 16 == 0 && at.depth % 16 == 0 ? INFINITY : normal(), normal())
KIND(whole_range, ldexp(normal(), (int)random_between(-140, 110)), normal())

const data_kind data_kinds[] = {
    {"uniform", "uniform in [-1, 1)", true, uniform},
    {"gaussian", "normally distributed", true, gaussian},
    {"positive", "uniform in [0, 1)", true, positive},
    {"relu", "A is the output of ReLU", true, relu},
    {"relu-both", "both are", true, relu_both},
    {"counts", "small whole numbers", false, counts},
    {"log-normal", "the exponential of 3 times a normal value", false, log_normal},
    {"kernel", "A is a Gaussian kernel matrix of points on a line", true, gaussian_kernel},
    {"softmax", "A is the output of a sharp softmax", true, softmax},
    {"decaying", "A decays from its diagonal", true, decaying},
    {"banded", "A has five diagonals", true, banded},
    {"sparse", "1% of each is not zero", true, sparse},
    {"selection", "A has a single 1 in each row", true, selection},
    {"outliers", "A has one huge element in each row", false, outliers},
    {"scaled-rows", "A's rows are scaled by 10^-12 to 10^12", false, scaled_rows},
    {"scaled-depths", "A's columns are scaled likewise, and B's rows by the inverse", false, scaled_depths},
    {"subnormal", "A is under F32's least normal number", false, subnormal},
    {"missing", "1% of A is NaN", true, missing},
    {"infinite", "A has Inf in every block of 16 by 16", true, infinite},
    {"whole-range", "A's exponents span nearly all of F32's", false, whole_range},
    {0},
};

const data_kind *data_kind_named(const char *name) {
  const data_kind *kind = data_kinds;
  while (kind->name && strcmp(kind->name, name) != 0)
    kind++;
  return kind->name ? kind : NULL;
}

value data_at(const data_kind *kind, kiln_type type, data_place at) {
  double real = kind->real_at(at);
  return __builtin_complex(real, type == KILN_C32 || type == KILN_C64 ? kind->real_at(at) : 0.0);
}
