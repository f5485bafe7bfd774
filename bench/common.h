/* What every part of the benchmark needs. */
#pragma once
#include "number.h"
#include "os/integer.h"
#include "os/tools.h"
#include "quit.h"
#include "runtime/type.h"
#include <stddef.h>

#define LENGTH(array) ((int)COUNT_OF(array))

/* Zeroed memory. Quits if there is none. */
void *allocate(int64_t count, size_t size);
