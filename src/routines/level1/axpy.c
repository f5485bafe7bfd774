#include "map.h"
#include <inttypes.h>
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

static cl_mem upload_items(routine *r, int64_t count, const kiln_axpy_item *items) {
  map_item *converted = routine_ok(r) && count > 0 ? routine_allocate(r, count, sizeof *converted) : NULL;
  if (!converted)
    return NULL;
  for (int64_t i = 0; i < count; i++) {
    const double *alpha = items[i].alpha;
    if (alpha[1] != 0 && !type_is_complex(r->type))
      routine_fail(r, KILN_TYPE_MISMATCH, KILN_OPERAND_ITEMS, "has a complex alpha at index %" PRId64 ", but x is %s",
                   i, type_name(r->type));
    converted[i] = (map_item){items[i].x_offset, items[i].y_offset, host_number_of(alpha[0], alpha[1], r->type)};
  }
  cl_mem buffer = routine_upload(r, converted, (size_t)count * sizeof *converted);
  free(converted);
  return buffer;
}

kiln_status kiln_axpy_batch(int64_t count, const kiln_axpy_item *items, kiln_vector x, kiln_vector y,
                            cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  static const listed_offset offsets[] = {{KILN_OPERAND_Y, offsetof(kiln_axpy_item, y_offset)},
                                          {KILN_OPERAND_X, offsetof(kiln_axpy_item, x_offset)}};
  routine r;
  map_begin(&r, "axpy_batch", x.type, queue, wait_count, wait_list, done);
  r.listed = true;
  map m = {.x = x, .y = y, .item_count = count};
  check_update(&r, &m);
  routine_check_items(&r, count, items, sizeof *items, offsets, COUNT_OF(offsets));
  m.items = upload_items(&r, count, items);
  return map_end(&r, axpy_source, &m);
}
