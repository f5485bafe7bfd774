/* The cpu engine. */
#include "engine.h"

static bool accepts(const routine *r, const product *p) {
  (void)p;
  return r->device->is_cpu;
}

static void multiply_on_cpu(routine *r, const product *p) {
  program kernel = product_program(r, p, gemm_cpu_source, "cpu");
  launch_product(r, &kernel, (grid){product_members(p), 1}, p, NULL, 0);
}

const engine cpu_engine = {"cpu", 1, accepts, NULL, multiply_on_cpu};
