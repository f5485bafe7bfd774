/* No strides describe a block of a packed triangle. So one that is too large for the device is unpacked on the host,
 * and goes to the dense routine. */
#include "layout.h"
#include "tiles.h"
#include <stdlib.h>
#include <string.h>

typedef enum { UNPACK, PACK } packing;

/* The square array has the same lines as the packed one. Its other triangle is never touched. */
static void copy_triangle(kiln_matrix packed, char *square, packing way) {
  kiln_matrix lines = packed.row_stride == 1 ? packed : kiln_transpose(packed);
  size_t size = kiln_type_size(packed.type), order = (size_t)packed.rows;
  char *line = host_address(&packed);
  for (size_t i = 0; i < order; i++) {
    size_t first = lines.flags & KILN_LOWER ? i : 0, end = lines.flags & KILN_LOWER ? order : i + 1;
    char *in_square = square + (i * order + first) * size;
    memcpy(way == PACK ? line : in_square, way == PACK ? in_square : line, (end - first) * size);
    line += (end - first) * size;
  }
}

bool run_unpacked(host_device *d, const blas_work *work) {
  static const blas_routine dense_routines[GEMM] = {[SPMV] = SYMV, [HPMV] = HEMV, [TPMV] = TRMV, [TPSV] = TRSV,
                                                    [SPR] = SYR,   [HPR] = HER,   [SPR2] = SYR2, [HPR2] = HER2};
  int view = is_rank_update(work->routine) ? work->view_count - 1 : 0;
  kiln_matrix packed = work->views[view];
  char *square = calloc((size_t)(packed.rows * packed.rows), kiln_type_size(packed.type));
  if (!square)
    return device_fails("the host has no room to unpack the matrix");
  blas_work dense = *work;
  dense.routine = dense_routines[work->routine];
  dense.views[view] = (packed.row_stride == 1 ? kiln_col_major : kiln_row_major)((cl_mem)square, packed.type,
                                                                                 packed.rows, packed.rows, packed.rows);
  dense.views[view].flags = packed.flags & ~(uint32_t)KILN_PACKED;
  if (work_reads(work, view))
    copy_triangle(packed, square, UNPACK);
  bool has_run = run_tiles(d, &dense);
  if (has_run && work_writes(work, view))
    copy_triangle(packed, square, PACK);
  free(square);
  return has_run;
}
