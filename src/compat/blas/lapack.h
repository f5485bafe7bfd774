/* What LAPACK's interface adds to Kiln's factorisations: pivots that count from 1, a workspace, and INFO. */
#pragma once
#include "arguments.h"
#include "device.h"

static inline bool is_workspace_query(const blas_call *call) { return call->workspace_size == -1; }

/* The smallest LWORK that LAPACK takes. Kiln itself uses none. */
int64_t least_workspace(const blas_call *call);

void store_info(const decoded_call *decoded, int64_t info);

/* Stores INFO, and the size of the workspace in its first element. */
void finish_lapack(const decoded_call *decoded, int64_t info);

/* After a failure the operands are as they were. If there is a host, two kinds of data also count as failures, so that
 * it takes them: a matrix that turns out singular or indefinite, after which hosts leave different things in the
 * operands, and operands of GELS that need scaling. */
bool run_lapack(host_device *d, const decoded_call *decoded, const blas_work *work, bool has_host);

/* Whether a device_failure() is one of those two, and so no fault of the device. */
bool is_due_to_data(const char *failure);
