/* What LAPACK's interface adds to the factorisations. xlintst.sh checks their numbers. The program is linked to Kiln
 * alone, and must pass with the system's LAPACK as its host and, but for extremes(), with none. */
#include "scenes.h"
#include <dlfcn.h>
#include <math.h>
#include <stdint.h>

typedef void any_function();
static any_function *find(const char *name) { return dlsym(RTLD_DEFAULT, name); }

/* These serve as integers of either width. */
static const int64_t zero = 0, one = 1, two = 2, three = 3, query = -1;

static int bad_argument;
__attribute__((visibility("default"))) void xerbla_(const char *name, const int *position) {
  bad_argument = strncmp(name, "DGE", 3) == 0 ? *position : -1;
}

/* The third row of the array is a gap. Pivots and INFO have the spelling's width, and no more is written. */
static bool widths(void) {
  double a[] = {1, 2, -9, 3, 4, -9}, b[] = {7, 10};
  int32_t pivots[] = {-1, -1, -1}, info[] = {-1, -1};
  find("dgesv_")(&two, &one, a, &three, pivots, b, &two, info);
  CHECK(info[0] == 0 && info[1] == -1 && pivots[0] == 2 && pivots[1] == 2 && pivots[2] == -1);
  CHECK(b[0] == 1 && b[1] == 2 && a[0] == 2 && a[1] == 0.5 && a[2] == -9 && a[5] == -9);

  double long_a[] = {1, 2, 3, 4}, long_b[] = {5, 11};
  int64_t long_pivots[] = {-1, -1}, long_info = -1;
  find("scipy_dgetrf_64_")(&two, &two, long_a, &two, long_pivots, &long_info);
  CHECK(long_info == 0 && long_pivots[0] == 2 && long_pivots[1] == 2);
  long_info = -1;
  find("dgetrs_64_")("T", &two, &one, long_a, &two, long_pivots, long_b, &two, &long_info);
  return long_info == 0 && long_b[0] == 1 && long_b[1] == 2;
}

static bool breakdowns(void) {
  double singular[] = {1, 2, 2, 4}, indefinite[] = {4, 2, NAN, -1}, zeros[4] = {0}, b[] = {5, 6}, work[8];
  int32_t pivots[2], info;
  find("dgesv_")(&two, &one, singular, &two, pivots, b, &two, &info);
  CHECK(info == 2 && b[0] == 5 && b[1] == 6 && singular[0] == 2 && singular[3] == 0 && pivots[0] == 2);
  find("dgetri_")(&two, singular, &two, pivots, work, &two, &info);
  CHECK(info == 2 && singular[0] == 2 && singular[1] == 0.5);
  find("dposv_")("L", &two, &one, indefinite, &two, b, &two, &info, one);
  CHECK(info == 2 && b[0] == 5 && b[1] == 6 && indefinite[0] == 2 && isnan(indefinite[2]));
  double low_rank[] = {3, 4, 0, 0};
  find("dgels_")("N", &two, &two, &one, low_rank, &two, b, &two, work, &(int){8}, &info, one);
  CHECK(info == 2 && fabs(low_rank[0] + 5) < 1e-14 && low_rank[3] == 0);
  find("dgels_")("N", &two, &two, &one, zeros, &two, b, &two, work, &(int){8}, &info, one);
  return info == 0 && b[0] == 0 && b[1] == 0;
}

static bool workspaces(void) {
  double a[] = {3, 4, 1, 1}, tau[2], work[2] = {0};
  int32_t info = -1;
  find("dgeqrf_")(&two, &two, a, &two, tau, work, &query, &info);
  CHECK(info == 0 && work[0] >= 2 && a[0] == 3);
  find("dgeqrf_")(&two, &two, a, &two, tau, work, &one, &info);
  CHECK(info == -7 && bad_argument == 7 && a[0] == 3);
  find("dgeqrf_")(&two, &two, a, &one, tau, work, &two, &info);
  CHECK(info == -4 && bad_argument == 4);
  find("dgeqrf_")(&zero, &two, a, &one, tau, work, &two, &info);
  CHECK(info == 0 && a[0] == 3);
  find("dgeqrf_")(&zero, &two, a, &one, tau, work, &one, &info);
  CHECK(info == 0);
  work[0] = 0;
  find("dgeqrf_")(&two, &two, a, &two, tau, work, &two, &info);
  return info == 0 && fabs(a[0] + 5) < 1e-14 && work[0] >= 2;
}

/* GELS with A and B near the ends of the range. A and B are constant columns, so the solution is their ratio. */
static bool extremes(void) {
  static const double cases[][2] = {{0x1.8p1023, 0x1.8p1000}, {1, 0x1.8p1023}, {0x1p-1073, 0x1p-900}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    double a[] = {cases[i][0], cases[i][0]}, b[] = {cases[i][1], cases[i][1]}, work[2];
    int32_t info = -1;
    find("dgels_")("N", &two, &one, &one, a, &two, b, &two, work, &two, &info, one);
    CHECK(info == 0 && fabs(b[0] / (cases[i][1] / cases[i][0]) - 1) < 1e-14);
  }
  return true;
}

int main(int argc, char **argv) {
  static const scene scenes[] = {SCENE(widths), SCENE(breakdowns), SCENE(workspaces), SCENE(extremes), {0}};
  return run_scenes(scenes, argc, argv);
}
