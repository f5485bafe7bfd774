/* Lets a slow driver run the same tests on less. Without these variables every test runs in full.
 *
 *   KILN_TEST_ELEMENTS=n    sizes shrink until no operand has more than about n elements
 *   KILN_TEST_CASES=n       of each table of sizes, about n are taken, and each time others
 *   KILN_TEST_TYPES=F32,C32 tests that go through several types take only these
 *
 * With the first, matrices also shrink to the longest side that the device takes. */
#pragma once
#include "kiln.h"
#include <stdbool.h>

/* The sizes of a product: C is m by n, and k is the depth. */
typedef struct {
  int64_t m, n, k;
} shape;

/* Sizes keep their remainders by 8, and so their alignment. Equal sizes stay equal. */
shape shrunk_product(int64_t m, int64_t n, int64_t k);
static inline shape shrunk_matrix(int64_t rows, int64_t columns) { return shrunk_product(rows, columns, 1); }
static inline int64_t shrunk_order(int64_t order) { return shrunk_matrix(order, order).m; }
int64_t shrunk_length(int64_t length, int64_t members);

/* Skips a test that would show nothing at a smaller size. */
void needs_full_size(void);
bool sizes_are_shrunk(void);

/* Goes through the indices of a table of this many cases. */
#define FOR_CASES(index, count) for (size_t index = first_case(count); (index) < (count); (index) += case_step(count))
size_t first_case(size_t count);
size_t case_step(size_t count);

bool type_is_wanted(kiln_type type);
