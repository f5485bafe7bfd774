/* What the library asks of views and scalars. The helpers that make them are in kiln.h. */
#pragma once
#include "kiln.h"
#include "os/integer.h"
#include <stdbool.h>

enum {
  VIEW_TRIANGLE = KILN_LOWER | KILN_UPPER,
  VIEW_STRUCTURE = VIEW_TRIANGLE | KILN_UNIT_DIAGONAL | KILN_BAND | KILN_PACKED,
  VIEW_PUBLIC_FLAGS = VIEW_STRUCTURE | KILN_CONJUGATE,

  /* Set by a routine on a triangle that it has checked, to say what the other triangle stands for. */
  VIEW_SYMMETRIC = 1 << 8,
  VIEW_HERMITIAN = 1 << 9,
  VIEW_MIRRORED = VIEW_SYMMETRIC | VIEW_HERMITIAN,

  VIEW_FAULT_SHIFT = 24,
};

/* A helper has no status to return, so it leaves the first misuse in the view for the routine to report. */
typedef enum {
  FAULT_NONE,
  FAULT_LEADING_DIMENSION,
  FAULT_RANGE,
  FAULT_STRUCTURE,
  FAULT_OVERFLOW,
  FAULT_SECOND_FACTOR,
  FAULT_COUNT
} view_fault;

static inline bool is_empty(const kiln_matrix *a) {
  return a->rows == 0 || a->columns == 0 || a->batch[0].count == 0 || a->batch[1].count == 0;
}

/* The stored diagonals below and above the main one. A triangle counts as a band, and so does a dense matrix. */
static inline int64_t stored_subdiagonals(const kiln_matrix *a) {
  if (a->flags & KILN_UPPER)
    return 0;
  return min64(a->flags & KILN_BAND ? a->subdiagonals : INT64_MAX, max64(a->rows - 1, 0));
}

static inline int64_t stored_superdiagonals(const kiln_matrix *a) {
  if (a->flags & KILN_LOWER)
    return 0;
  return min64(a->flags & KILN_BAND ? a->superdiagonals : INT64_MAX, max64(a->columns - 1, 0));
}

static inline int64_t batch_members(const kiln_batch batch[2]) { return batch[0].count * batch[1].count; }

/* Whether the elements of a row are closer together than those of a column. */
static inline bool lies_by_rows(const kiln_matrix *a) {
  return a->columns > 1 && (a->rows == 1 || abs64(a->column_stride) < abs64(a->row_stride));
}

static inline void exchange(int64_t *x, int64_t *y) {
  int64_t former = *x;
  *x = *y;
  *y = former;
}

/* kiln_transpose() without its copies, which would be a good part of a small product's time on the host. */
static inline void transpose_view(kiln_matrix *a) {
  exchange(&a->rows, &a->columns);
  exchange(&a->row_stride, &a->column_stride);
  exchange(&a->subdiagonals, &a->superdiagonals);
  uint32_t triangle = a->flags & VIEW_TRIANGLE;
  if (triangle == KILN_LOWER || triangle == KILN_UPPER)
    a->flags ^= VIEW_TRIANGLE;
}

static inline bool scalar_on_host(const kiln_scalar *s) { return !s->times.buffer && !s->over.buffer; }

/* Whether the host can tell that a scalar has this real value. */
static inline bool scalar_equals(const kiln_scalar *s, double value) {
  return scalar_on_host(s) && s->real == value && s->imaginary == 0;
}

kiln_scalar scalar_conjugate(kiln_scalar s);
