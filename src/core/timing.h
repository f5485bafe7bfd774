/* The launches that a thread makes between kiln_start_timing() and kiln_stop_timing(). */
#pragma once
#include "kiln.h"
#include <stdbool.h>

/* Whether this thread's launches are being timed, so that each needs an event. */
bool is_timing(void);

/* Keeps a launch's event until timing stops. A failure here is reported then, and does not fail the routine. */
void time_launch(const char *kernel, cl_event event);
