/* What the rest of the core needs of a routine's recorded launches. */
#pragma once
#include "routine.h"

void set_buffer_argument(routine *r, kernel_object *kernel, cl_uint index, cl_mem buffer);

/* Enqueues the recorded launches in order, if the call has not failed. */
void submit_launches(routine *r);

void forget_recorded_launches(routine *r);

/* Lets go of the call's images when its last event is complete. */
void release_images(routine *r);
