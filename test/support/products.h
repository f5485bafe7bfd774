/* What the level 3 tests share: a run on each GEMM engine, and the expected result of a product. */
#pragma once
#include "gemm/engine.h"
#include "sample.h"

/* Calls `run` with each engine forced that this device has for the type; a CPU also runs the tile engine, disguised as
 * a GPU. With `every_variant` it does so for each of an engine's variants, else for its first.
 *
 * KILN_TEST_SHARE=i/n makes only every n-th such call, from the i-th, so that n processes can share the compiling. */
void for_each_engine(kiln_type type, bool every_variant, void (*run)(kiln_type type, const void *data),
                     const void *data);

/* The two tests that for_each_engine() makes, for a test that forces engines itself. */
bool engine_takes(const engine *e, kiln_type type);
bool is_own_share(void);

/* The forced engine and variant, for a case's description. */
const char *forced_name(void);

typedef struct {
  sample a, b, c;
} operands;

void free_operands(operands *o);

/* Sets C's mirror to alpha A B + beta C by OpenBLAS, within C's triangle if its view has one. A and B are read in full
 * from their mirrors. With `exact` the result must be that value rounded once, else within the contract's bound. */
void expect_product(value alpha, const sample *a, const sample *b, value beta, sample *c, bool exact);
