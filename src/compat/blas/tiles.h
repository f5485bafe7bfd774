/* BLAS of any size, on a device of limited memory. The views' buffers are host addresses. */
#pragma once
#include "device.h"

/* After a failure, the operands are as they were. */
bool run_on_device(host_device *d, const blas_work *work);

/* As that, but a failure may leave part of the output written. */
bool run_tiles(host_device *d, const blas_work *work);

/* The block of a view that lies in half 0 or 1 of its rows, or in ALL of them, and likewise of its columns. */
enum { ALL = 2 };
kiln_matrix part(kiln_matrix a, int row_half, int column_half);

/* reductions.c and packed.c: the two kinds of work that cannot be cut into blocks. */
bool run_reduction_in_halves(host_device *d, const blas_work *work);
bool run_unpacked(host_device *d, const blas_work *work);
