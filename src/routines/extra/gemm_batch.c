#include "gemm/problem.h"
#include <inttypes.h>
#include <stdlib.h>

/* Returns whether any item reads its C. */
static bool check_scalars(routine *r, int64_t count, const kiln_gemm_item *items) {
  bool reads_c = false, is_real = !type_is_complex(r->type);
  for (int64_t i = 0; i < count && routine_ok(r); i++) {
    if (is_real && (items[i].alpha[1] != 0 || items[i].beta[1] != 0))
      routine_fail(r, KILN_TYPE_MISMATCH, KILN_OPERAND_ITEMS, "has a complex scalar at index %" PRId64 ", but A is %s",
                   i, type_name(r->type));
    reads_c |= items[i].beta[0] != 0 || items[i].beta[1] != 0;
  }
  return reads_c;
}

static bool same_scalars(const kiln_gemm_item *x, const kiln_gemm_item *y) {
  return x->alpha[0] == y->alpha[0] && x->alpha[1] == y->alpha[1] && x->beta[0] == y->beta[0] &&
         x->beta[1] == y->beta[1];
}

/* Evenly spaced items with equal scalars are a strided batch, which needs no upload and suits every engine. */
static void become_strided(product *p, int64_t count, const kiln_gemm_item *items) {
  const kiln_gemm_item *next = &items[count > 1];
  p->alpha = kiln_complex(items->alpha[0], items->alpha[1]);
  p->beta = kiln_complex(items->beta[0], items->beta[1]);
  p->a = kiln_batched(kiln_at(p->a, items->a_offset), count, next->a_offset - items->a_offset);
  p->b = kiln_batched(kiln_at(p->b, items->b_offset), count, next->b_offset - items->b_offset);
  p->c = kiln_batched(kiln_at(p->c, items->c_offset), count, next->c_offset - items->c_offset);
}

/* For the caller to free. */
static product_item *convert_items(routine *r, int64_t count, const kiln_gemm_item *items) {
  product_item *converted = routine_allocate(r, count, sizeof *converted);
  for (int64_t i = 0; converted && i < count; i++) {
    const kiln_gemm_item *item = &items[i];
    converted[i] = (product_item){item->a_offset, item->b_offset, item->c_offset,
                                  host_number_of(item->alpha[0], item->alpha[1], r->type),
                                  host_number_of(item->beta[0], item->beta[1], r->type)};
  }
  return converted;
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
  bool is_strided = routine_check_items(&r, count, items, sizeof *items, offsets, COUNT_OF(offsets)) &&
                    same_scalars(items, &items[count > 1]);
  if (!check_scalars(&r, is_strided ? 1 : count, items))
    routine_overwrites(&r, KILN_OPERAND_C);
  bool has_products = routine_ok(&r) && count > 0 && !is_empty(&p.c);
  product_item *list = NULL;
  /* The offsets of an empty operand have not been checked. */
  if (has_products && is_strided && !is_empty(&p.a)) {
    become_strided(&p, count, items);
  } else if (has_products) {
    list = convert_items(&r, count, items);
    p.a.batch[0].count = p.b.batch[0].count = p.c.batch[0].count = count;
  }
  while (routine_attempt(&r)) {
    if (list)
      p.items = routine_upload(&r, list, (size_t)count * sizeof *list);
    multiply(&r, &p);
  }
  free(list);
  return routine_end(&r);
}
