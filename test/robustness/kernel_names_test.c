/* Profilers show kernel names, so each is short and starts with its type's letter and its routine's name. The INT8
 * products within an F64 one have their own letter. The calls only plan, and the shim stands in for the compiler, so
 * this builds nothing. */
#include "shim.h"
#include "support/fixture.h"
#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 24 };

static char expected[32], offender[64];
static int names_seen;

static void check_name(const char *options) {
  char name[64] = "";
  sscanf(options, "-DKERNEL=%63s", name);
  size_t length = strlen(expected);
  bool has_letter = name[0] == expected[0] || (name[0] == type_letter(KILN_I8) && strchr("dz", expected[0]));
  if (strlen(name) > LONGEST_NAME || !has_letter || strncmp(name + 1, expected + 1, length - 1) != 0 ||
      (name[length] && name[length] != '_'))
    memcpy(offender, name, sizeof name);
  names_seen++;
}

static void check_call(kiln_status status) {
  assert_succeeds(status);
  if (*offender)
    fail_msg("%s runs the kernel %s", expected, offender);
}

#define PLAN(routine, ...)                                                                                             \
  (snprintf(expected, sizeof expected, "%c" #routine, type_letter(type)),                                              \
   check_call(kiln_##routine(__VA_ARGS__, ON_QUEUE)))

static void plan_routines(kiln_type type, int64_t n, int64_t depth) {
  cl_mem none = kiln_placeholder();
  kiln_scalar two = kiln_real(2);
  kiln_vector x = kiln_contiguous(none, type, n), one = kiln_element(none, type, 0);
  kiln_vector real = kiln_element(none, type_real(type), 0), index = kiln_element(none, KILN_I32, 0);
  kiln_matrix square = kiln_col_major(none, type, n, n, n), lower = kiln_lower(square);
  kiln_matrix a = kiln_col_major(none, type, n, depth, n);
  PLAN(swap, x, x);
  PLAN(scal, two, x);
  PLAN(copy, x, x);
  PLAN(axpy, two, x, x);
  PLAN(axpby, two, x, two, x);
  PLAN(had, two, x, x, two, x);
  PLAN(rot, x, x, two, two);
  PLAN(rotg, one, one, real, one);
  PLAN(laswp, square, 0, index, KILN_FORWARD);
  PLAN(axpy_batch, 1, &(kiln_axpy_item){0}, x, x);
  PLAN(dot, x, x, one);
  PLAN(dotc, x, x, one);
  PLAN(nrm2, x, real);
  PLAN(asum, x, real);
  PLAN(iamax, x, index);
  PLAN(imin, x, index);
  PLAN(gemv, two, a, kiln_row(a, 0), two, x);
  PLAN(symv, two, lower, x, two, x);
  PLAN(gemm, two, a, kiln_transpose(a), two, square);
}

static void names_are_short_and_name_their_routine(void **state) {
  (void)state;
  static const int64_t shapes[][2] = {{1, 1}, {16, 16}, {64, 65536}, {300, 300}, {4096, 16}, {4096, 4096}};
  stand_in_program =
      clCreateProgramWithSource(here.context, 1, &(const char *){"kernel void stand_in(void) {}"}, NULL, NULL);
  assert_int_equal(clBuildProgram(stand_in_program, 0, NULL, NULL, NULL, NULL), CL_SUCCESS);
  instead_of_building = check_name;
  for (int disguised = 0; disguised < 2; disguised++) {
    use_fixture(disguised ? as_gpu : NULL);
    allow_fallbacks(); /* sm_90's kernels are made from PTX, which a stand-in lacks */
    for (size_t t = 0; t < COUNT_OF(floating_types); t++)
      for (size_t s = 0; s < COUNT_OF(shapes) && device_has(floating_types[t]); s++)
        plan_routines(floating_types[t], shapes[s][0], shapes[s][1]);
  }
  clReleaseProgram(stand_in_program);
  assert_true(names_seen > 100);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(names_are_short_and_name_their_routine),
  };
  return RUN_TESTS(tests, argc, argv);
}
