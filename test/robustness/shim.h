/* Stands between the library and OpenCL or the allocator, through the linker's --wrap. It can fail any one call, and
 * it counts what is held. */
#pragma once
#include "kiln.h"
#include <stdbool.h>

/* Makes this thread's nth call from now fail, counting from 1. */
void fail_call(int n);

/* Stops that, and returns the name of the function that failed, or null if there were fewer calls. */
const char *stop_failing(void);

/* References to OpenCL objects and blocks of host memory, taken less given back. */
int objects_held(void);
int allocations_held(void);

/* The calls of clWaitForEvents() so far. */
int waits_made(void);

/* If set, takes the place of the compiler, and is given each build's options. */
extern void (*instead_of_building)(const char *options);

/* If set as well, every kernel is this built program's `stand_in`. */
extern cl_program stand_in_program;
