/* What the three families of level 2 share on the host: a matrix as lines, and the options of their programs. */
#pragma once
#include "core/routine.h"
#include "kernels/level2/layouts.h"

/* What to ask of a matrix whose wanted structure may hold VIEW_SYMMETRIC or VIEW_HERMITIAN in place of a triangle. */
static inline unsigned without_mirror(unsigned wanted) {
  return wanted & VIEW_MIRRORED ? (wanted & ~(unsigned)VIEW_MIRRORED) | WANT_TRIANGLE : wanted;
}

/* Checks a triangular A in this storage, and an x that is overwritten. */
void check_triangular(routine *r, kiln_matrix *a, kiln_vector *x, unsigned storage);

/* A matrix as kernels see it. */
typedef struct {
  lines_layout layout;
  bool are_rows;  /* else they are its columns */
  bool is_banded; /* some places are not stored */
} lines;

/* The lines of a checked matrix. With `without_diagonal`, a triangle's leave it out. */
lines lines_of(const kiln_matrix *a, bool without_diagonal);

/* The most places that a line stores, and the most lines that store a place. */
static inline int64_t longest_line(const lines_layout *a) { return min64(a->length, a->before + a->after + 1); }
static inline int64_t deepest_place(const lines_layout *a) { return min64(a->count, a->before + a->after + 1); }

/* Starts a program with the options of kernels/level2/lines.h. On a CPU it also gets VECTOR_WIDTH, and a CHUNK. */
program lines_program(const routine *r, const lines *a, const char *source, const char *variant, kiln_type output,
                      int chunk);

/* Adds ACROSS and ALONG. */
void define_directions(program *kernel, bool across, bool along);

/* The lines that a CPU's registers let it take at once, with sums in one direction or in both. */
int panel_lines(const device *d, kiln_type type, int directions);

/* Adds FETCHES_AHEAD on a CPU for a band, whose lines are too short for the processor to fetch ahead by itself. If
 * asked, it does so too for a triangle so large that nearly all of it comes from memory. */
void define_fetching(program *kernel, const routine *r, const lines *a, bool in_large_triangles);

/* The size of each of this many chunks, if together they are to fill half of a CPU's L1 cache. */
int chunk_bytes(const device *d, int chunks);
int chunk_length(const routine *r, int chunks);

/* How many cores are worth waking for this many elements of a matrix. */
int64_t cores_to_read(const routine *r, int64_t elements);
