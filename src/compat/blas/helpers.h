/* The error handlers and small functions that reference BLAS exports, for a program that has no other BLAS. */
#pragma once
#include "os/compiler.h"
#include "symbols.h"

void print_fortran_error(const char *name, const int *position, size_t length);
void report_error_by_array(const char *name, const int *length, const int *position);
void print_cblas_error(int position, const char *name, const char *format, ...) PRINTF_LIKE(3, 4);
int is_same_letter(const char *a, const char *b);
float float_magnitude(const float parts[2]);
double double_magnitude(const double parts[2]);

/* Calls the xerbla_ or cblas_xerbla that is in force. Positions count from 1. */
void report_bad_argument(const blas_function *function, int position);
