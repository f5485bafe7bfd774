/* A product as the host passes it to every GEMM kernel. */
#pragma once
#include "kernels/common/layouts.h"

/* A stepped operand is a triangle that is cut into blocks of this size. Those that lie off the diagonal count. Those on
 * it can count only if the operand is split, since no other engine can keep its unstored zeros from meeting an Inf. */
enum { STAIR = 128 };
enum { STAIRS_NONE, STAIRS_OFF_DIAGONAL, STAIRS_WITH_DIAGONAL };

/* What may be added to A B before the epilogue. */
enum { COUNTERPART_NONE, COUNTERPART_TRANSPOSE, COUNTERPART_ADJOINT };

/* What a member of a listed batch has of its own. */
typedef struct {
  int64_t a_offset, b_offset, c_offset;
  host_number alpha, beta;
} product_item;

/* B is transposed, so that both operands have the depth as their columns and one loader serves the two.
 * Each member is cut along the depth into slices, whose results lie slice_stride apart in C. */
typedef struct {
  int64_t members, slices, slice_depth, slice_stride;
  int64_t items_offset; /* in bytes */
  matrix_layout a, b, c;
} product_layout;

/* The cells that cover one slice of one member, and the tiles of the whole launch. A cell is a tile, or a square of a
 * triangle. */
typedef struct {
  int32_t rows, columns;
  int64_t tiles;
} tile_grid;

/* A window of an operand, as large as the target in scratch that it is packed to. */
typedef struct {
  matrix_layout source, target;
  int64_t first_row, first_depth;
  int64_t blocks_down, blocks_deep, groups;
} pack_window;
