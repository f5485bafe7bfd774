/* The maps that write both of their vectors: the exchange and the rotations. */
#include "kernels/level1/modified_givens.h"
#include "map.h"

static void check_pair(routine *r, map *m) {
  routine_writes_vector(r, KILN_OPERAND_X, &m->x, r->type, m->x.length);
  routine_writes_vector(r, KILN_OPERAND_Y, &m->y, r->type, m->x.length);
  m->writes_x = true;
}

kiln_status kiln_swap(kiln_vector x, kiln_vector y, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done) {
  routine r;
  map_begin(&r, "swap", x.type, queue, wait_count, wait_list, done);
  map m = {.x = x, .y = y};
  check_pair(&r, &m);
  return map_end(&r, swap_source, &m);
}

kiln_status kiln_rot(kiln_vector x, kiln_vector y, kiln_scalar cosine, kiln_scalar sine, cl_command_queue queue,
                     cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  map_begin(&r, "rot", x.type, queue, wait_count, wait_list, done);
  map m = {.alpha = cosine, .beta = sine, .x = x, .y = y};
  check_pair(&r, &m);
  routine_reads_real_scalar(&r, KILN_OPERAND_COSINE, &m.alpha);
  routine_reads_scalar(&r, KILN_OPERAND_SINE, &m.beta);
  return map_end(&r, rot_source, &m);
}

kiln_status kiln_rotm(kiln_vector x, kiln_vector y, kiln_vector parameters, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done) {
  routine r;
  map_begin(&r, "rotm", x.type, queue, wait_count, wait_list, done);
  map m = {.x = x, .y = y, .parameters = parameters};
  routine_needs_real(&r, KILN_OPERAND_X);
  check_pair(&r, &m);
  r.elementwise = false;
  routine_reads_vector(&r, KILN_OPERAND_PARAMETERS, &m.parameters, x.type, GIVENS_PARAMETERS);
  return map_end(&r, rotm_source, &m);
}
