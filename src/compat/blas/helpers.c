#include "helpers.h"
#include "os/text.h"
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

/* These reach the program's own definitions if it has them, and otherwise entry.S. */
EXPORTED void xerbla_(const char *name, const int *position, size_t length);
EXPORTED void cblas_xerbla(int position, const char *name, const char *format, ...);

/* Reference CBLAS numbers the arguments of a row-major call as those of the column-major call that it makes, and sets
 * this so that a handler can undo that. Kiln's numbers are the caller's own. */
EXPORTED int RowMajorStrg;

void print_fortran_error(const char *name, const int *position, size_t length) {
  fprintf(stderr, "%.*s: argument %d is invalid\n", (int)length, name, *position);
}

void report_error_by_array(const char *name, const int *length, const int *position) {
  xerbla_(name, position, (size_t)*length);
}

void print_cblas_error(int position, const char *name, const char *format, ...) {
  fprintf(stderr, "%s: argument %d is invalid\n", name, position);
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
}

int is_same_letter(const char *a, const char *b) { return lower_case(*a) == lower_case(*b); }
float float_magnitude(const float parts[2]) { return fabsf(parts[0]) + fabsf(parts[1]); }
double double_magnitude(const double parts[2]) { return fabs(parts[0]) + fabs(parts[1]); }

void report_bad_argument(const blas_function *function, int position) {
  if (function->interface == CBLAS) {
    RowMajorStrg = 0;
    cblas_xerbla(position, function->name, "");
    return;
  }
  /* Fortran's name is in capitals, without the underscore, and padded to six letters. */
  char name[sizeof(symbol_name)];
  int length = snprintf(name, sizeof name, "%-6.*s", (int)strlen(function->name) - 1, function->name);
  for (char *letter = name; *letter; letter++)
    *letter = (char)(*letter >= 'a' ? *letter - 'a' + 'A' : *letter);
  xerbla_(name, &position, (size_t)length);
}
