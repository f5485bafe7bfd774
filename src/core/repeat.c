/* Lets a long call that repeats an earlier one enqueue its launches as it plans them. Otherwise the device would wait
 * for the whole plan, which is up to a fifth of the time of a factorisation. */
#include "launch.h"
#include <string.h>

static bool can_repeat(const routine *r) {
  return r->plans_from_views && !r->compiles_only && r->operand_count <= MOST_KEY_VIEWS;
}

static call_key key_of(const routine *r) {
  call_key key = {.in_order = r->queue.in_order, .is_misaligned = r->is_misaligned};
  strncpy(key.routine, r->name, sizeof key.routine - 1);
  for (int i = 0; i < r->operand_count; i++) {
    key.views[i] = r->operands[i].view;
    key.views[i].buffer = NULL;
  }
  return key;
}

bool has_precedent(routine *r, scratch_needs *needs) {
  if (!can_repeat(r))
    return false;
  call_key key = key_of(r);
  return find_precedent(&r->target->precedents, &key, needs);
}

/* A plan that has had to fall back is not what the next call's first pass would make. */
void set_precedent(routine *r) {
  enum { FEWEST_LAUNCHES = 8 };
  if (!can_repeat(r) || !routine_ok(r) || r->has_fallen_back || r->launch_count < FEWEST_LAUNCHES)
    return;
  call_key key = key_of(r);
  add_precedent(&r->target->precedents, &key, r->scratch_peak);
}
