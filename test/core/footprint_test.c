/* Extents and overlap, against listing every element of random views. */
#include "core/footprint.h"
#include "core/view.h"
#include "support/fixture.h"
#include "support/number.h"
#include <string.h>

enum { TRIALS = 40000, MIDDLE = 400, ELEMENTS = 2 * MIDDLE, WIDEST = 16 };

typedef struct {
  extent reach;
  bool repeats;
  bool bytes[(ELEMENTS + 4) * WIDEST];
} census;

static bool is_stored(const kiln_matrix *a, int64_t i, int64_t j) {
  if ((a->flags & KILN_LOWER && i < j) || (a->flags & KILN_UPPER && i > j) || (a->flags & KILN_UNIT_DIAGONAL && i == j))
    return false;
  return !(a->flags & KILN_BAND) || (i - j <= a->subdiagonals && j - i <= a->superdiagonals);
}

static void take_census(const kiln_matrix *a, int64_t origin, census *c) {
  *c = (census){.reach = {INT64_MAX, INT64_MIN}};
  for (int64_t member = 0; member < a->batch[0].count * a->batch[1].count; member++) {
    int64_t start =
        a->offset + member % a->batch[0].count * a->batch[0].stride + member / a->batch[0].count * a->batch[1].stride;
    for (int64_t n = 0, packed = 0; n < a->rows * a->columns; n++) {
      int64_t i = n % a->rows, j = n / a->rows;
      if (!is_stored(a, i, j))
        continue;
      int64_t element = start + (a->flags & KILN_PACKED ? packed++ : i * a->row_stride + j * a->column_stride);
      c->reach = (extent){min64(c->reach.first, element), max64(c->reach.last, element)};
      bool *bytes = c->bytes + origin + element * type_size(a->type);
      c->repeats |= *bytes;
      memset(bytes, true, kiln_type_size(a->type));
    }
  }
}

static bool censuses_meet(const census *a, const census *b) {
  bool meet = false;
  for (size_t i = 0; i < COUNT_OF(a->bytes); i++)
    meet |= a->bytes[i] & b->bytes[i];
  return meet;
}

static kiln_matrix random_view(kiln_type type) {
  static const uint32_t structures[] = {
      0, 0, 0, KILN_LOWER, KILN_UPPER, KILN_BAND, KILN_BAND | KILN_LOWER, KILN_PACKED | KILN_UPPER};
  kiln_matrix a = {.type = type, .flags = structures[random_bits() % COUNT_OF(structures)]};
  a.offset = MIDDLE + random_between(-20, 20);
  a.rows = random_between(1, 5);
  a.columns = a.flags & VIEW_TRIANGLE ? a.rows : random_between(1, 5);
  a.row_stride = random_between(-4, 4);
  a.column_stride = random_between(-12, 12);
  a.subdiagonals = random_between(0, 5);
  a.superdiagonals = random_between(0, 5);
  for (int d = 0; d < 2; d++) {
    a.batch[d].count = random_bits() % 2 ? 1 : random_between(2, 3);
    a.batch[d].stride = random_between(-50, 50);
  }
  return a;
}

static void extents_are_exact_and_repeats_are_real(void **state) {
  (void)state;
  int repeating = 0, found = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    kiln_matrix a = random_view(KILN_F16);
    census c;
    take_census(&a, 0, &c);
    extent reach;
    assert_true(measure_extent(&a, &reach));
    assert_memory_equal(&reach, &c.reach, sizeof reach);
    assert_true(c.repeats || !repeats_elements(&a));
    bool is_plain = !a.flags && a.batch[0].count * a.batch[1].count == 1;
    assert_true(!is_plain || repeats_elements(&a) == c.repeats);
    repeating += !a.flags && c.repeats;
    found += !a.flags && repeats_elements(&a);
  }
  assert_true(found > repeating * 3 / 4);
}

static void overlap_of_small_views_is_exact(void **state) {
  (void)state;
  int overlapping = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    kiln_matrix a = random_view(KILN_F32), b = random_view(trial % 2 ? KILN_F32 : KILN_F64);
    b.offset /= type_size(b.type) / type_size(a.type);
    int64_t origin = random_between(0, 8) * 2;
    extent reach;
    if (!measure_extent(&b, &reach) || reach.first < 0)
      continue;
    census of_a, of_b;
    take_census(&a, origin, &of_a);
    take_census(&b, 0, &of_b);
    bool meet = censuses_meet(&of_a, &of_b);
    assert_int_equal(views_overlap(&a, origin, &b, 0), meet);
    overlapping += meet;
  }
  assert_true(overlapping > TRIALS / 10);
}

static kiln_matrix random_block(kiln_matrix whole) {
  int64_t row = random_between(0, whole.rows - 1), column = random_between(0, whole.columns - 1);
  int64_t rows = random_between(1, whole.rows - row);
  kiln_matrix block = kiln_block(whole, row, column, rows, random_between(1, whole.columns - column));
  if (random_bits() % 2) {
    block.rows = block.columns = min64(block.rows, block.columns);
    block = kiln_lower(block);
    block.flags ^= (random_bits() % 2 ? VIEW_TRIANGLE : 0U) | (random_bits() % 2 ? KILN_UNIT_DIAGONAL : 0U);
  }
  return random_bits() % 2 ? block : kiln_transpose(block);
}

static void overlap_of_blocks_and_triangles_is_exact(void **state) {
  (void)state;
  for (int trial = 0; trial < TRIALS; trial++) {
    kiln_matrix whole = kiln_col_major(NULL, KILN_F32, 7, 6, 7 + trial % 3), a = random_block(whole),
                b = random_block(whole);
    census of_a, of_b;
    take_census(&a, 0, &of_a);
    take_census(&b, 0, &of_b);
    assert_int_equal(views_overlap(&a, 0, &b, 0), censuses_meet(&of_a, &of_b));
  }
}

/* A block in the unstored half of a large triangle, and the same block moved until one corner is on the diagonal. */
static void one_shared_corner_of_a_large_triangle_is_found(void **state) {
  (void)state;
  for (int trial = 0; trial < 1000; trial++) {
    int64_t n = random_between(4, 1000000), corner = random_between(0, n - 2);
    kiln_matrix whole = kiln_batched(kiln_col_major(NULL, KILN_F64, n, n, n + trial % 2), 1 + trial % 3, (n + 1) * n);
    kiln_matrix triangle = kiln_lower(whole);
    int64_t rows = random_between(1, corner + 1), columns = random_between(1, n - corner - 1);
    for (int gap = 0; gap < 2; gap++) {
      kiln_matrix block = kiln_block(whole, corner + 1 - rows, corner + gap, rows, columns);
      assert_int_equal(views_overlap(&triangle, 0, &block, 0), gap == 0);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(extents_are_exact_and_repeats_are_real),
                                     cmocka_unit_test(overlap_of_small_views_is_exact),
                                     cmocka_unit_test(overlap_of_blocks_and_triangles_is_exact),
                                     cmocka_unit_test(one_shared_corner_of_a_large_triangle_is_found)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
