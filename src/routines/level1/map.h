/* The map family: routines that work element by element. kernels/level1/map.h describes the operands. */
#pragma once
#include "walk.h"

/* A view that the routine does not have is left all zeros. */
typedef struct {
  kiln_scalar alpha, beta;
  kiln_vector x, w, y, parameters;
  const map_item *items; /* one for each of item_count members, in place of a batch */
  int64_t item_count;
  bool writes_x;
} map;

/* Begins an elementwise routine, whose outputs may be the very same views as its inputs. */
void map_begin(routine *r, const char *name, kiln_type type, cl_command_queue queue, cl_uint wait_count,
               const cl_event *wait_list, cl_event *done);

/* Runs a kernel over checked operands, which it may rearrange, and ends the routine. */
kiln_status map_end(routine *r, const char *source, map *m);
