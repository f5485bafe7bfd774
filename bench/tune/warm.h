/* Fills the disk cache, so that a program's first calls do not wait for the compiler. */
#pragma once
#include "kiln.h"
#include <stdbool.h>

/* Compiles the common routines for these types, and says what it did. Returns whether all are in the cache. */
bool warm_cache(const kiln_type *types, int type_count);
