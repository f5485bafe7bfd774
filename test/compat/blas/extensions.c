/* The routines beyond reference BLAS 3.11, in each spelling. The program is linked to Kiln alone. */
#include "scenes.h"
#include <complex.h>
#include <dlfcn.h>
#include <math.h>
#include <stdint.h>

enum { ROW_MAJOR = 101, COLUMN_MAJOR, NO_TRANSPOSE = 111, TRANSPOSE, UPPER = 121, LOWER, N = 37, K = 45 };

static float a[N * K], b[N * K], c[N * N];

static void fill(void) {
  for (int i = 0; i < N * K; i++) {
    a[i] = (float)(i % 7);
    b[i] = (float)(i % 5 - 2);
  }
  for (int i = 0; i < N * N; i++)
    c[i] = 1;
}

/* C = 2 A B + 3 in the triangle, or everywhere for 0, and 1 elsewhere. A and B are column-major. */
static bool is_product(int triangle) {
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++) {
      float sum = 0;
      for (int l = 0; l < K; l++)
        sum += a[i + l * N] * b[l + j * K];
      CHECK(c[i + j * N] == ((triangle == UPPER && i > j) || (triangle == LOWER && i < j) ? 1 : 2 * sum + 3));
    }
  return true;
}

/* The tests call through untyped pointers, since one call serves both widths of integer. */
typedef void any_function();
static any_function *find(const char *name) { return dlsym(RTLD_DEFAULT, name); }

static const float two = 2, three = 3;
static const int64_t n = N, k = K, one = 1;

/* With 32-bit integers, the top halves of CBLAS's arguments must be ignored. */
static bool spellings(void) {
  static const char *const names[][2] = {{"sgemm_", "cblas_sgemm"},
                                         {"sgemm_64_", "cblas_sgemm64_"},
                                         {"scipy_sgemm_", "scipy_cblas_sgemm"},
                                         {"scipy_sgemm_64_", "scipy_cblas_sgemm64_"}};
  for (int i = 0; i < 4; i++) {
    fill();
    find(names[i][0])("n", "N", &n, &n, &k, &two, a, &n, b, &k, &three, c, &n);
    CHECK(is_product(0));
    fill();
    int64_t top = i % 2 ? 0 : INT64_C(0x5a) << 40;
    void (*cblas)(int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, float, float *, int64_t, float *, int64_t,
                  float, float *, int64_t) = dlsym(RTLD_DEFAULT, names[i][1]);
    cblas(COLUMN_MAJOR + (one << 40), NO_TRANSPOSE, NO_TRANSPOSE, top + N, top + N, top + K, 2, a, top + N, b, top + K,
          3, c, top + N);
    CHECK(is_product(0));
  }
  float (*dot)(const int64_t *, const float *, const int64_t *, const float *, const int64_t *) =
      dlsym(RTLD_DEFAULT, "sdot_64_");
  int64_t (*search)(int64_t, const float *, int64_t) = dlsym(RTLD_DEFAULT, "scipy_cblas_isamax64_");
  const int64_t empty = -(one << 32) + 3; /* 3 in its low half */
  CHECK(dot(&empty, &two, &one, &three, &one) == 0 && dot(&one, &two, &one, &three, &one) == 6);
  CHECK(search(N, a, 1) == 6);
  return true;
}

static bool triangles(void) {
  fill();
  find("sgemmt_")("L", "N", "N", &n, &k, &two, a, &n, b, &k, &three, c, &n);
  CHECK(is_product(LOWER));
  fill();
  void (*gemmtr)(int, int, int, int, int, int, float, float *, int, float *, int, float, float *, int) =
      dlsym(RTLD_DEFAULT, "cblas_sgemmtr");
  gemmtr(ROW_MAJOR, LOWER, NO_TRANSPOSE, NO_TRANSPOSE, N, K, 2, b, K, a, N, 3, c, N);
  return is_product(UPPER);
}

static bool bfloat16(void) {
  static uint16_t a16[N * K], b16[N * K];
  fill();
  for (int i = 0; i < N * K; i++) {
    memcpy(&a16[i], (char *)&a[i] + 2, 2);
    memcpy(&b16[i], (char *)&b[i] + 2, 2);
  }
  find("sbgemm_")("N", "N", &n, &n, &k, &two, a16, &n, b16, &k, &three, c, &n);
  return is_product(0);
}

static bool axpby(void) {
  float x[] = {1, 2, 3}, y[] = {10, 20, 30}, z[] = {NAN, NAN, NAN};
  const int64_t length = 3, backward = -1;
  find("saxpby_")(&length, &two, x, &backward, &three, y, &one);
  void (*cblas)(int, float, float *, int, float, float *, int) = dlsym(RTLD_DEFAULT, "cblas_saxpby");
  cblas(3, 2, y, 1, 0, z, 1);
  return z[0] == 72 && z[1] == 128 && z[2] == 184;
}

static bool copies(void) {
  static float complex from[N * K], to[N * K];
  const float complex alpha = 2 * I;
  for (int i = 0; i < N * K; i++)
    from[i] = (float)i + I;
  find("comatcopy_")("C", "R", &n, &k, &alpha, from, &n, to, &n);
  for (int i = 0; i < N * K; i++)
    CHECK(to[i] == alpha * conjf(from[i]));
  find("cblas_comatcopy")(ROW_MAJOR, TRANSPOSE, N, K, &alpha, from, K, to, N);
  for (int i = 0; i < N * K; i++)
    CHECK(to[i % K * N + i / K] == alpha * from[i]);
  return true;
}

int main(int argc, char **argv) {
  static const scene scenes[] = {SCENE(spellings), SCENE(triangles), SCENE(bfloat16), SCENE(axpby), SCENE(copies), {0}};
  return run_scenes(scenes, argc, argv);
}
