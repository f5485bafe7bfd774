/* What the level 3 tests share: a run on each GEMM engine, and the expected result of a product. */
#pragma once
#include "routines/level3/engine.h"
#include "sample.h"

/* Calls `run` with each engine forced that this device has for the type; a CPU also runs the tile engine, disguised as
 * a GPU. With `every_variant` it does so for each of an engine's variants, else for its first. */
void for_each_engine(kiln_type type, bool every_variant, void (*run)(kiln_type type, const void *data),
                     const void *data);

/* Sets C's mirror to alpha A B + beta C by OpenBLAS, within C's triangle if its view has one. A and B are read in full
 * from their mirrors. With `exact` the result must be that value rounded once, else within the contract's bound. */
void expect_product(value alpha, const sample *a, const sample *b, value beta, sample *c, bool exact);
