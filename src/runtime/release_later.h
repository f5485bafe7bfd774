/* Gives back host memory or an OpenCL object once the command that uses it is complete. */
#pragma once
#include "kiln.h"

typedef void(CL_CALLBACK *releaser)(cl_event event, cl_int status, void *thing);

/* Does not wait. If host memory runs out the thing is lost, which is better than releasing it while it is in use. */
void release_after(cl_event event, releaser release, void *thing);

/* Releases whatever is due, on a driver that has no callbacks. */
void release_what_is_due(void);
