/* Runs work whose operands are in the host's memory, and which fits the device. */
#pragma once
#include "device.h"
#include "layout.h"

/* Enqueues the routine on operands that are in the arena. */
bool start_routine(const host_device *d, const layout *l, cl_event *done);

/* Sends the inputs, runs the routine and fetches the outputs. A failure may leave those partly written. */
bool run_staged(host_device *d, const blas_work *work);

/* Calls run(), and if that fails, puts back the inputs that it had overwritten. */
bool run_undoably(bool (*run)(host_device *, const blas_work *), host_device *d, const blas_work *work);
