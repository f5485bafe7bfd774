/* Makes PoCL finish compiling a program inside the call that builds it.
 *
 * PoCL makes a kernel's machine code at its first launch, on a thread of its own. A process that exits meanwhile
 * crashes, and a binary that is read before then is slow to load. So a new program is launched once, on a queue of its
 * own and with no buffers, and the call waits for that. A dry run has two dimensions where a real launch has one, and
 * cmake/FlattenKernel.cmake starts every kernel with a test that returns at once when it sees the second. */
#pragma once
#include "device.h"

/* PoCL compiles a kernel again for launches of this many work-items or more. */
enum { LARGE_LAUNCH = 65535 };

enum { MAX_KERNEL_ARGUMENTS = 64 };

/* What a dry run must have in common with the real launch. */
typedef struct {
  size_t group_size;
  bool is_large;
  cl_uint argument_count;
  size_t argument_sizes[MAX_KERNEL_ARGUMENTS]; /* 0 for a buffer */
} launch_shape;

static inline bool needs_dry_runs(const device *d) { return d->compiles_at_launch && d->is_cpu; }

/* If this fails, the driver compiles at the real launch, and any error shows there. */
void dry_run(cl_context context, cl_device_id id, cl_program handle, const char *name, const launch_shape *shape);
