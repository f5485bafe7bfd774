/* What the factorisations share: their checks, and their steps outside the panels. This is their only way into GEMM
 * and TRSM. All views are checked and normalised, and a step on an empty view does nothing. */
#pragma once
#include "core/routine.h"

/* ---- Checks ---- */

/* Refuses F16 and BF16. */
void check_factor_type(routine *r, const kiln_matrix *a);
void check_operation(routine *r, kiln_operation operation);
void check_info(routine *r, kiln_vector *info);

/* ---- Views ---- */

static inline int64_t diagonal_length(const kiln_matrix *a) { return min64(a->rows, a->columns); }

/* Of all batch members together, for estimates of time. */
static inline double elements_in(const routine *r, const kiln_matrix *a) {
  return (double)r->batches * (double)a->rows * (double)a->columns;
}

/* A block of any view but a band or a packed one. It is dense, even if it lies in a triangle. */
static inline kiln_matrix block_of(kiln_matrix a, int64_t row, int64_t column, int64_t rows, int64_t columns) {
  a.flags &= ~(uint32_t)VIEW_STRUCTURE;
  a.offset += row * a.row_stride + column * a.column_stride;
  a.rows = rows;
  a.columns = columns;
  return a;
}

/* The block from an element to the last row and column. */
static inline kiln_matrix block_from(kiln_matrix a, int64_t row, int64_t column) {
  return block_of(a, row, column, a.rows - row, a.columns - column);
}

static inline kiln_matrix rows_of(kiln_matrix a, int64_t first, int64_t count) {
  return block_of(a, first, 0, count, a.columns);
}

static inline kiln_matrix columns_of(kiln_matrix a, int64_t first, int64_t count) {
  return block_of(a, 0, first, a.rows, count);
}

/* Unlike kiln_conjugate(), this leaves a real view without the flag, as the engines expect. */
static inline kiln_matrix conjugate_of(kiln_matrix a) { return type_is_complex(a.type) ? kiln_conjugate(a) : a; }
static inline kiln_matrix adjoint_of(kiln_matrix a) { return kiln_transpose(conjugate_of(a)); }
static inline kiln_matrix unit_lower(kiln_matrix a) { return kiln_unit_diagonal(kiln_lower(a)); }

/* ---- Steps ---- */

/* C = A B and C -= A B. C may be a triangle or a trapezoid, and for the second it is then Hermitian. */
void store_product(routine *r, kiln_matrix a, kiln_matrix b, kiln_matrix c);
void subtract_product(routine *r, kiln_matrix a, kiln_matrix b, kiln_matrix c);

/* About what C -= A B would take. None of them may be empty. */
double product_nanoseconds(const routine *r, kiln_matrix a, kiln_matrix b, kiln_matrix c);

/* B = A^-1 B, B = B A^-1 and B = -A B, for a triangle A. */
void solve_on_left(routine *r, kiln_matrix a, kiln_matrix b);
void solve_on_right(routine *r, kiln_matrix a, kiln_matrix b);
void negate_product(routine *r, kiln_matrix a, kiln_matrix b);

/* B = A. */
void copy_block(routine *r, kiln_matrix a, kiln_matrix b);

/* A = A^T for a square A, on a GPU. */
void transpose_in_place(routine *r, kiln_matrix a);

/* Sets A to zero, or only what lies below its diagonal. */
void clear(routine *r, kiln_matrix a);
void clear_below_diagonal(routine *r, kiln_matrix a);

/* Sets A to the columns of an identity matrix from column `first`. */
void set_to_identity(routine *r, kiln_matrix a, int64_t first);

/* Sets info to the position of the first zero on A's diagonal, or to 0. A may be empty. */
void find_first_zero(routine *r, kiln_matrix a, kiln_vector info);

/* ---- Programs ---- */

/* A program that is named after its step, so that all routines share it. */
static inline program step_program(const routine *r, const char *source, const char *name) {
  return make_program(source, name, NULL, r->type, r->type);
}

/* A program that uses kernels/lapack/columns.h on columns of this length, and the size of its groups. */
typedef struct {
  program program;
  int group_size;
} column_kernel;

column_kernel make_column_kernel(const routine *r, const char *source, const char *name, int64_t rows);

/* Launches a kernel that uses kernels/lapack/each_element.h. Its parameters are A, by_rows, members and the others. */
void launch_on_elements(routine *r, const char *source, const char *name, const kiln_matrix *a, const argument *others,
                        size_t count);
