#include "map.h"
#include <stdlib.h>

static void check_update(routine *r, map *m) {
  routine_writes_vector(r, KILN_OPERAND_Y, &m->y, type_or_wider(r->type, m->y.type), m->y.length);
  routine_reads_vector(r, KILN_OPERAND_X, &m->x, r->type, m->y.length);
  routine_reads_scalar(r, KILN_OPERAND_ALPHA, &m->alpha);
}

kiln_status kiln_axpy(kiln_scalar alpha, kiln_vector x, kiln_vector y, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *done) {
  routine r;
  map_begin(&r, "axpy", x.type, queue, wait_count, wait_list, done);
  map m = {.alpha = alpha, .x = x, .y = y};
  check_update(&r, &m);
  return scalar_equals(&alpha, 0) ? routine_end(&r) : map_end(&r, axpy_source, &m);
}

kiln_status kiln_axpby(kiln_scalar alpha, kiln_vector x, kiln_scalar beta, kiln_vector y, cl_command_queue queue,
                       cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  routine r;
  map_begin(&r, "axpby", x.type, queue, wait_count, wait_list, done);
  map m = {.alpha = alpha, .beta = beta, .x = x, .y = y};
  check_update(&r, &m);
  routine_reads_scalar(&r, KILN_OPERAND_BETA, &m.beta);
  return map_end(&r, axpby_source, &m);
}

static void become_strided(map *m, int64_t count, const kiln_axpy_item *items) {
  const kiln_axpy_item *next = &items[count > 1];
  m->alpha = kiln_complex(items->alpha[0], items->alpha[1]);
  m->x = kiln_vector_batched(kiln_vector_at(m->x, items->x_offset), count, next->x_offset - items->x_offset);
  m->y = kiln_vector_batched(kiln_vector_at(m->y, items->y_offset), count, next->y_offset - items->y_offset);
}

kiln_status kiln_axpy_batch(int64_t count, const kiln_axpy_item *items, kiln_vector x, kiln_vector y,
                            cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  static const listed_offset offsets[] = {{KILN_OPERAND_Y, offsetof(kiln_axpy_item, y_offset)},
                                          {KILN_OPERAND_X, offsetof(kiln_axpy_item, x_offset)}};
  static const item_form form = {sizeof *items, offsets, COUNT_OF(offsets)};
  routine r;
  map_begin(&r, "axpy_batch", x.type, queue, wait_count, wait_list, done);
  r.listed = true;
  map m = {.x = x, .y = y, .item_count = count};
  check_update(&r, &m);
  map_item *list = NULL;
  if (routine_check_items(&r, &form, count, items))
    become_strided(&m, count, items);
  else
    m.items = list = routine_convert_items(&r, &form, count, items);
  kiln_status status = map_end(&r, axpy_source, &m);
  free(list);
  return status;
}
