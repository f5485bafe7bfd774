#include "families.h"
#include <inttypes.h>
#include <string.h>

enum { FEW = 19 };

static sample matrix_for(role use, const family_case *c, int64_t rows, int64_t columns) {
  return make_matrix(use, c->type, rows, columns, c->where, SMALL_INTEGERS);
}

static placement batch_of(const family_case *c) { return (placement){.inner = c->where.inner}; }

static sample vector_for(role use, const family_case *c, int64_t length) {
  return make_vector(use, c->type, length, batch_of(c), SMALL_INTEGERS);
}

static structured square_for(role use, const family_case *c, storage stored_as, symmetry kind) {
  structure form = {stored_as, kind, c->size, c->size, c->size - 1, c->size - 1, .unit = kind == TRIANGULAR, c->where};
  return make_structured(use, c->type, form, SMALL_INTEGERS);
}

/* Checks and frees the output of a call that adds A B to it. */
static kiln_status conclude_sum(kiln_status status, const sample *a, const sample *b, sample *output) {
  if (status == KILN_SUCCESS)
    expect_product(1, a, b, 1, output, true);
  assert_sample(output);
  free_sample(output);
  return status;
}

static void copy_mirror(sample *to, const sample *from) {
  for (int64_t member = 0; member < members_of(to); member++)
    for (int64_t j = 0; j < to->view.columns; j++)
      for (int64_t i = 0; i < to->view.rows; i++)
        set_at(to, member, i, j, value_at(from, member, i, j));
}

/* Checks and frees the output of a call that makes it equal to another sample. */
static kiln_status conclude_copy(kiln_status status, const sample *expected, sample *output) {
  if (status == KILN_SUCCESS)
    copy_mirror(output, expected);
  assert_sample(output);
  free_sample(output);
  return status;
}

static void assert_same_reason(kiln_status one, kiln_status other) {
  assert_int_equal(kiln_status_reason(one), kiln_status_reason(other));
}

/* ---- Level 1 ---- */

static sample long_vector(role use, const family_case *c) {
  return make_case_vector(use, c->type, c->size, c->where, SMALL_INTEGERS);
}

static kiln_status check_axpy(const family_case *c) {
  sample x = long_vector(INPUT, c), y = long_vector(OUTPUT, c), one = VALUES(c->type, 1);
  kiln_status status = conclude_sum(kiln_axpy(kiln_real(1), vector_of(&x), vector_of(&y), ON_QUEUE), &x, &one, &y);
  FREE_SAMPLES(&x, &one);
  return status;
}

/* The vector ends in its greatest element, so a loop that stops short shows. */
static kiln_status check_reductions(const family_case *c) {
  sample x = long_vector(INPUT, c), sum = vector_for(OUTPUT, c, 1);
  sample index = make_vector(OUTPUT, KILN_I32, 1, batch_of(c), SMALL_INTEGERS);
  for (int64_t member = 0; member < members_of(&x); member++)
    for (int64_t i = 0; i < c->size; i++)
      set_at(&x, member, i, 0, i == c->size - 1 ? 2 : 1);
  upload_sample(&x);
  kiln_status of_dot = kiln_dot(vector_of(&x), vector_of(&x), vector_of(&sum), ON_QUEUE);
  kiln_status of_search = kiln_iamax(vector_of(&x), vector_of(&index), ON_QUEUE);
  for (int64_t member = 0; member < members_of(&x); member++) {
    if (of_dot == KILN_SUCCESS)
      expect_at(&sum, member, 0, 0, (double)c->size + 3, 0);
    if (of_search == KILN_SUCCESS)
      expect_at(&index, member, 0, 0, (double)c->size - 1, 0);
  }
  assert_sample(&sum);
  assert_sample(&index);
  FREE_SAMPLES(&x, &sum, &index);
  return of_search == KILN_SUCCESS ? of_dot : of_search;
}

/* Exchanging each row with the last moves every row down by one, and the last to the top. */
static kiln_status check_laswp(const family_case *c) {
  sample a = matrix_for(OUTPUT, c, c->size, FEW), moved = matrix_for(OUTPUT, c, c->size, FEW);
  sample last = VALUES(KILN_I32, (double)c->size - 1);
  for (int64_t member = 0; member < members_of(&a); member++)
    for (int64_t i = 0; i < c->size * FEW; i++)
      set_at(&moved, member, (i + 1) % c->size, i / c->size, value_at(&a, member, i % c->size, i / c->size));
  kiln_vector pivots = kiln_strided(last.view.buffer, KILN_I32, c->size, 0);
  kiln_status status = conclude_copy(kiln_laswp(a.view, 0, pivots, KILN_FORWARD, ON_QUEUE), &moved, &a);
  FREE_SAMPLES(&moved, &last);
  return status;
}

/* ---- Level 2 ---- */

typedef kiln_status vector_product(kiln_scalar, kiln_matrix, kiln_vector, kiln_scalar, kiln_vector, cl_command_queue,
                                   cl_uint, const cl_event *, cl_event *);

static kiln_status check_vector_product(const family_case *c, vector_product *call, storage stored_as, symmetry kind) {
  structured a = square_for(INPUT, c, stored_as, kind);
  sample x = vector_for(INPUT, c, c->size), y = vector_for(OUTPUT, c, c->size);
  kiln_status status = call(kiln_real(1), a.view, vector_of(&x), kiln_real(1), vector_of(&y), ON_QUEUE);
  conclude_sum(status, &a.whole, &x, &y);
  free_structured(&a);
  free_sample(&x);
  return status;
}

static kiln_status check_gemv(const family_case *c) { return check_vector_product(c, kiln_gemv, AS_FULL, GENERAL); }
static kiln_status check_gbmv(const family_case *c) { return check_vector_product(c, kiln_gbmv, AS_BAND, GENERAL); }
static kiln_status check_spmv(const family_case *c) { return check_vector_product(c, kiln_spmv, AS_PACKED, SYMMETRIC); }

static kiln_status check_ger(const family_case *c) {
  sample x = vector_for(INPUT, c, c->size), y = vector_for(INPUT, c, c->size), row = y;
  sample a = matrix_for(OUTPUT, c, c->size, c->size);
  row.view = kiln_transpose(y.view);
  kiln_status status =
      conclude_sum(kiln_geru(kiln_real(1), vector_of(&x), vector_of(&y), a.view, ON_QUEUE), &x, &row, &a);
  FREE_SAMPLES(&x, &y);
  return status;
}

/* ---- Triangles: a product in place, and the solve that undoes it ---- */

typedef kiln_status in_place(kiln_matrix a, const sample *b);

static kiln_status tpmv(kiln_matrix a, const sample *x) { return kiln_tpmv(a, vector_of(x), ON_QUEUE); }
static kiln_status tpsv(kiln_matrix a, const sample *x) { return kiln_tpsv(a, vector_of(x), ON_QUEUE); }
static kiln_status trmm(kiln_matrix a, const sample *b) {
  return kiln_trmm(KILN_LEFT, kiln_real(1), a, b->view, ON_QUEUE);
}
static kiln_status trsm(kiln_matrix a, const sample *b) {
  return kiln_trsm(KILN_LEFT, kiln_real(1), a, b->view, ON_QUEUE);
}

static kiln_status check_triangle(const family_case *c, storage stored_as, int64_t columns, in_place *apply,
                                  in_place *solve) {
  structured a = square_for(INPUT, c, stored_as, TRIANGULAR);
  sample x = matrix_for(OUTPUT, c, c->size, columns), b = matrix_for(OUTPUT, c, c->size, columns);
  copy_mirror(&b, &x);
  upload_sample(&b);
  kiln_status status = apply(a.view, &b);
  if (status == KILN_SUCCESS)
    expect_product(1, &a.whole, &x, 0, &b, true);
  assert_sample(&b);
  assert_same_reason(conclude_copy(solve(a.view, &b), &x, &b), status);
  free_structured(&a);
  free_sample(&x);
  return status;
}

static kiln_status check_tpmv_and_tpsv(const family_case *c) { return check_triangle(c, AS_PACKED, 1, tpmv, tpsv); }
static kiln_status check_trmm_and_trsm(const family_case *c) { return check_triangle(c, AS_FULL, FEW, trmm, trsm); }

/* ---- Level 3 ---- */

static kiln_status check_gemm(const family_case *c) {
  sample a = matrix_for(INPUT, c, FEW, c->size), b = matrix_for(INPUT, c, c->size, FEW),
         sums = matrix_for(OUTPUT, c, FEW, FEW);
  kiln_status status = kiln_gemm(kiln_real(1), a.view, b.view, kiln_real(1), sums.view, ON_QUEUE);
  conclude_sum(status, &a, &b, &sums);
  FREE_SAMPLES(&a, &b);
  return status;
}

static kiln_status check_symm(const family_case *c) {
  structured a = square_for(INPUT, c, AS_FULL, SYMMETRIC);
  sample b = matrix_for(INPUT, c, c->size, FEW), sums = matrix_for(OUTPUT, c, c->size, FEW);
  kiln_status status = kiln_symm(KILN_LEFT, kiln_real(1), a.view, b.view, kiln_real(1), sums.view, ON_QUEUE);
  conclude_sum(status, &a.whole, &b, &sums);
  free_structured(&a);
  free_sample(&b);
  return status;
}

static kiln_status check_syrk(const family_case *c) {
  sample a = matrix_for(INPUT, c, FEW, c->size), transposed = a, sums = matrix_for(OUTPUT, c, FEW, FEW);
  transposed.view = kiln_transpose(a.view);
  sums.view = kiln_lower(sums.view);
  kiln_status status =
      conclude_sum(kiln_syrk(kiln_real(1), a.view, kiln_real(1), sums.view, ON_QUEUE), &a, &transposed, &sums);
  free_sample(&a);
  return status;
}

/* ---- The extra routines ---- */

static kiln_status check_omatcopy(const family_case *c) {
  sample a = matrix_for(INPUT, c, c->size, FEW),
         b = make_matrix(OUTPUT, c->type, c->size, FEW, batch_of(c), SMALL_INTEGERS);
  kiln_status status = conclude_copy(kiln_omatcopy(kiln_real(1), a.view, b.view, ON_QUEUE), &a, &b);
  free_sample(&a);
  return status;
}

/* A window that covers the whole of an image of one column, whose only patch is therefore its transpose. */
static kiln_status check_windows(const family_case *c) {
  kiln_window window = {.height = {c->size, c->size, 0, 1, 1}, .width = {1, 1, 0, 1, 1}};
  sample image = matrix_for(INPUT, c, 1, c->size), patch = image, filters = matrix_for(INPUT, c, FEW, c->size);
  sample gathered = matrix_for(OUTPUT, c, c->size, 1), scattered = matrix_for(OUTPUT, c, 1, c->size);
  sample result = matrix_for(OUTPUT, c, FEW, 1);
  patch.view = kiln_transpose(image.view);
  kiln_status status = kiln_convgemm(&window, filters.view, image.view, result.view, ON_QUEUE);
  if (status == KILN_SUCCESS)
    expect_product(1, &filters, &patch, 0, &result, true);
  assert_sample(&result);
  assert_same_reason(conclude_copy(kiln_im2col(&window, image.view, gathered.view, ON_QUEUE), &patch, &gathered),
                     status);
  assert_same_reason(
      conclude_copy(kiln_col2im(&window, patch.view, kiln_real(0), scattered.view, ON_QUEUE), &image, &scattered),
      status);
  FREE_SAMPLES(&image, &filters, &result);
  return status;
}

const kernel_family kernel_families[] = {
    {"axpy", check_axpy, false},
    {"dot and iamax", check_reductions, false},
    {"laswp", check_laswp, true},
    {"gemv", check_gemv, true},
    {"gbmv", check_gbmv, true},
    {"spmv", check_spmv, true},
    {"ger", check_ger, true},
    {"tpmv and tpsv", check_tpmv_and_tpsv, true},
    {"gemm", check_gemm, true},
    {"symm", check_symm, true},
    {"syrk", check_syrk, true},
    {"trmm and trsm", check_trmm_and_trsm, true},
    {"omatcopy", check_omatcopy, true},
    {"im2col, col2im and convgemm", check_windows, true},
    {0},
};

const kernel_family *family_named(const char *name) {
  const kernel_family *f = kernel_families;
  while (strcmp(f->name, name) != 0)
    f++;
  return f;
}

kiln_status check_family(const kernel_family *family, family_case c) {
  describe_case("%s %s of size %" PRId64 " by %s, %d members, on %s", type_name(c.type), family->name, c.size,
                c.where.row_major ? "rows" : "columns", c.where.inner, forced_name());
  return family->check(&c);
}
