#include "symbols.h"
#include "helpers.h"
#include "os/integer.h"
#include <stdio.h>

#define LAPACK(name, routine, type) {#name, FORTRAN, routine, KILN_##type, NULL},
#define BLAS(fortran, cblas, routine, type) LAPACK(fortran, routine, type){#cblas, CBLAS, routine, KILN_##type, NULL},
#define HELPER(name_, function) {.name = #name_, .helper = (function)},

const blas_function FUNCTIONS[] = {
#include "symbols.def"
};
_Static_assert(COUNT_OF(FUNCTIONS) * SPELLINGS <= MOST_SYMBOLS, "the tables of routes and counts are too short");

symbol_name name_of(int symbol) {
  symbol_name name;
  snprintf(name.text, sizeof name.text, "%s%s%s", spelling_of(symbol) & PREFIX_SCIPY ? "scipy_" : "",
           function_of(symbol)->name, spelling_of(symbol) & SUFFIX_64 ? "64_" : "");
  return name;
}
