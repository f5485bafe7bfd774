/* The exported names. A symbol is a number that stands for one function of symbols.def in one spelling. */
#pragma once
#include "compat/call.h"

/* The bits of a spelling. The suffix 64_ means 64-bit integers. PyPI's NumPy and SciPy use the prefix scipy_. */
enum { PLAIN = 0, SUFFIX_64 = 1, PREFIX_SCIPY = 2, SPELLINGS = 4 };

typedef enum { FORTRAN, CBLAS } blas_interface;

typedef struct {
  const char *name; /* in the plain spelling */
  blas_interface interface;
  blas_routine routine;
  kiln_type type;
  void *helper; /* Kiln's own, for a function that never runs on the device */
} blas_function;

enum { MOST_SYMBOLS = 400 * SPELLINGS };
extern const blas_function FUNCTIONS[];

static inline const blas_function *function_of(int symbol) { return &FUNCTIONS[symbol / SPELLINGS]; }
static inline int spelling_of(int symbol) { return symbol % SPELLINGS; }

typedef struct {
  char text[32];
} symbol_name;

symbol_name name_of(int symbol);
