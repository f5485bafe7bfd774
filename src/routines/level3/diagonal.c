#include "diagonal.h"

diagonal_plan plan_diagonal(const routine *r, bool solves, const kiln_matrix *b) {
  int order = r->device->is_cpu ? cpu_diagonal_order(r, b) : 0;
  return order ? (diagonal_plan){.solves = solves, .on_cpu = true, .order = order} : plan_group_diagonal(r, solves, b);
}

void apply_diagonal(routine *r, diagonal_plan plan, const diagonal_operands *o) {
  program kernel =
      make_program(plan.on_cpu ? diagonal_cpu_source : diagonal_source, r->name, "diagonal", r->type, o->target->type);
  define(&kernel, "SOURCE_TYPE", o->source->type);
  define(&kernel, "SOLVES", plan.solves);
  argument arguments[DIAGONAL_ARGUMENTS + 2] = {scalar_arg(o->alpha, r->type), int_arg(o->scales), matrix_arg(o->a),
                                                matrix_arg(o->source), matrix_arg(o->target)};
  (plan.on_cpu ? launch_cpu_diagonal : launch_group_diagonal)(r, &kernel, plan, o, arguments);
}
