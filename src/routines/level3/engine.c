#include "engine.h"

const engine *const engines[] = {&cpu_engine, NULL};

engine_choice forced_choice;

static const engine *choose_engine(const routine *r, const product *p) {
  if (forced_choice.engine && forced_choice.engine->accepts(r, p))
    return forced_choice.engine;
  const engine *const *e = engines;
  while (e[1] && !((*e)->accepts(r, p) && (!(*e)->pays || (*e)->pays(r, p))))
    e++;
  return *e;
}

void multiply(routine *r, const product *p) {
  if (is_empty(&p->c))
    return;
  int64_t scratch_used = r->scratch_used;
  if (product_depth(p) == 0 || (!p->items && scalar_equals(&p->alpha, 0)))
    finish_without_sums(r, p);
  else
    choose_engine(r, p)->multiply(r, p);
  r->scratch_used = scratch_used;
}
