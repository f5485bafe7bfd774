/* Where operands lie in the host's memory, and where they go on the device. The views' buffers are host addresses.
 *
 * On the device they lie one after another in one buffer, the arena, without the gaps between their rows or columns. */
#pragma once
#include "compat/call.h"

static inline char *host_address(const kiln_matrix *view) {
  return (char *)view->buffer + view->offset * (int64_t)kiln_type_size(view->type);
}

/* An operand, as lines of adjacent elements. Sizes and places are in bytes. */
typedef struct {
  char *host;
  int64_t lines, length, pitch;
  int64_t start;        /* in the arena */
  int64_t element_size; /* with a triangle, line i keeps the elements from i on (KILN_LOWER), or up to i */
  uint32_t triangle;
  bool is_read, is_written;
} region;

typedef struct {
  blas_work work; /* with the offsets and strides of the arena */
  region regions[MOST_VIEWS];
  int64_t end;
} layout;

layout lay_out(const blas_work *work);

/* Places the operands behind those of other work, if there is any. The view `shared` is the same in both, and is
 * neither placed nor moved again. */
layout lay_out_after(const layout *previous, const blas_work *work, int shared);

/* The bytes that the work takes on the device, and those that cross the bus. */
int64_t staged_size(const blas_work *work);
int64_t moved_size(const blas_work *work);

/* False only if no output shares an element with another operand. */
bool has_overlap(const blas_work *work);

/* Inputs are sent and outputs fetched. Saving copies the outputs from the host, as if to send them. */
typedef enum { SEND_INPUTS, FETCH_OUTPUTS, SAVE_OUTPUTS } direction;

typedef struct {
  int64_t first, end;
} byte_range;

/* The part of the arena that holds all the operands that move in this direction. */
byte_range moved_range(const layout *l, direction way);

/* Copies between the host's arrays and a buffer that stands for part of the arena. It touches only the elements that
 * BLAS may read or write. */
void copy_range(const layout *l, direction way, char *buffer, byte_range range);
