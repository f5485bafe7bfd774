/* What every part of the benchmark needs. */
#pragma once
#include "number.h"
#include "os/integer.h"
#include "runtime/type.h"
#include <stddef.h>

#define LENGTH(array) ((int)COUNT_OF(array))

enum { EXIT_BAD_USAGE = 2 };

/* Prints a message and ends the process. */
_Noreturn void quit(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Zeroed memory. Quits if there is none. */
void *allocate(int64_t count, size_t size);
