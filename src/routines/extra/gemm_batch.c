#include "routines/level3/product.h"
#include <inttypes.h>
#include <stdlib.h>

/* Also says whether any item reads its C. */
static cl_mem upload_items(routine *r, int64_t count, const kiln_gemm_item *items, bool *reads_c) {
  product_item *converted = routine_ok(r) && count > 0 ? routine_allocate(r, count, sizeof *converted) : NULL;
  if (!converted)
    return NULL;
  for (int64_t i = 0; i < count; i++) {
    const kiln_gemm_item *item = &items[i];
    if ((item->alpha[1] != 0 || item->beta[1] != 0) && !type_is_complex(r->type))
      routine_fail(r, KILN_TYPE_MISMATCH, KILN_OPERAND_ITEMS, "has a complex scalar at index %" PRId64 ", but A is %s",
                   i, type_name(r->type));
    *reads_c |= item->beta[0] != 0 || item->beta[1] != 0;
    converted[i] = (product_item){item->a_offset, item->b_offset, item->c_offset,
                                  host_number_of(item->alpha[0], item->alpha[1], r->type),
                                  host_number_of(item->beta[0], item->beta[1], r->type)};
  }
  cl_mem buffer = routine_upload(r, converted, (size_t)count * sizeof *converted);
  free(converted);
  return buffer;
}

kiln_status kiln_gemm_batch(int64_t count, const kiln_gemm_item *items, kiln_matrix a, kiln_matrix b, kiln_matrix c,
                            cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  static const listed_offset offsets[] = {{KILN_OPERAND_C, offsetof(kiln_gemm_item, c_offset)},
                                          {KILN_OPERAND_A, offsetof(kiln_gemm_item, a_offset)},
                                          {KILN_OPERAND_B, offsetof(kiln_gemm_item, b_offset)}};
  routine r;
  routine_begin(&r, "gemm_batch", a.type, queue, wait_count, wait_list, done);
  r.listed = true;
  product p = {.alpha = kiln_real(1), .beta = kiln_real(1), .a = a, .b = b, .c = c};
  check_product(&r, &p, WANT_DENSE);
  routine_check_items(&r, count, items, sizeof *items, offsets, COUNT_OF(offsets));
  bool reads_c = false;
  p.items = upload_items(&r, count, items, &reads_c);
  if (!reads_c)
    routine_overwrites(&r, KILN_OPERAND_C);
  p.a.batch[0].count = p.b.batch[0].count = p.c.batch[0].count = count;
  while (routine_attempt(&r))
    multiply(&r, &p);
  return routine_end(&r);
}
