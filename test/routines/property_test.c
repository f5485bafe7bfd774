/* Random calls on random views of one buffer, valid and not. Listing every element says which must be refused, and
 * gives the exact result of the others. Each routine here is a case of C = alpha A B + beta C. */
#include "core/view.h"
#include "support/vectors.h"

enum { POOL = 1500, TRIALS = 1500 };

typedef enum { AXPBY, DOT, GEMV, GER, GEMM, ROUTINES } routine_kind;

typedef struct {
  routine_kind kind;
  value alpha, beta;
  kiln_matrix a, b, c;
} call;

typedef enum { VALID, OVERLAPPING, OUTSIDE } verdict;

static bool one_in(int n) { return random_between(1, n) == 1; }

static kiln_matrix random_view(const sample *pool, int64_t rows, int64_t columns, const kiln_batch *batch,
                               bool is_input) {
  kiln_matrix v = pool->view;
  v.rows = rows;
  v.columns = columns;
  v.offset =
      one_in(20) ? random_between(-5, 20) + POOL * random_between(0, 1) : random_between(POOL / 5, POOL - POOL / 5);
  v.row_stride = one_in(2) ? 1 : random_between(-3, 3);
  v.column_stride = one_in(8) ? random_between(-3, 3)
                              : (rows * max64(abs64(v.row_stride), 1) + random_between(0, 1)) * (one_in(4) ? -1 : 1);
  for (int d = 0; d < 2; d++)
    v = (d ? kiln_batched_outer : kiln_batched)(v, is_input && one_in(4) ? 1 : batch[d].count, random_between(-90, 90));
  return is_input && one_in(3) ? kiln_conjugate(v) : v;
}

static kiln_matrix random_operand(const sample *pool, int64_t rows, int64_t columns, const kiln_batch *batch,
                                  bool is_input) {
  return one_in(2) ? random_view(pool, rows, columns, batch, is_input)
                   : kiln_transpose(random_view(pool, columns, rows, batch, is_input));
}

static value random_scalar(kiln_type type) {
  double imaginary = type_is_complex(type) && one_in(2) ? 1 : 0;
  return (double)random_between(-1, 2) + imaginary * I;
}

static call random_call(const sample *pool) {
  call c = {.kind = (routine_kind)random_between(0, ROUTINES - 1)};
  c.alpha = c.kind == DOT ? 1 : random_scalar(pool->view.type);
  c.beta = c.kind == DOT ? 0 : random_scalar(pool->view.type);
  c.beta = c.kind == GER ? 1 : c.beta;
  int64_t m = c.kind == DOT ? 1 : random_between(0, 9), n = c.kind >= GER ? random_between(0, 6) : 1;
  int64_t k = c.kind == AXPBY || c.kind == GER ? 1 : random_between(0, 9);
  kiln_batch batch[2] = {{.count = one_in(3) ? random_between(0, 3) : 1}, {.count = one_in(5) ? 2 : 1}};
  c.c = random_operand(pool, m, n, batch, false);
  c.a = random_operand(pool, m, k, batch, true);
  c.b = random_operand(pool, c.kind == AXPBY ? 0 : k, n, batch, true);
  return c;
}

static kiln_status make_call(const call *c) {
  kiln_scalar alpha = kiln_complex(creal(c->alpha), cimag(c->alpha)),
              beta = kiln_complex(creal(c->beta), cimag(c->beta));
  switch (c->kind) {
  case AXPBY: return kiln_axpby(alpha, kiln_column(c->a, 0), beta, kiln_column(c->c, 0), ON_QUEUE);
  case DOT: return kiln_dot(kiln_row(c->a, 0), kiln_column(c->b, 0), kiln_column(c->c, 0), ON_QUEUE);
  case GEMV: return kiln_gemv(alpha, c->a, kiln_column(c->b, 0), beta, kiln_column(c->c, 0), ON_QUEUE);
  case GER: return kiln_ger(alpha, kiln_column(c->a, 0), kiln_row(c->b, 0), c->c, ON_QUEUE);
  default: return kiln_gemm(alpha, c->a, c->b, beta, c->c, ON_QUEUE);
  }
}

static int64_t members_in(const call *c) { return batch_members(c->c.batch); }

static int64_t place_of(const call *c, const kiln_matrix *v, int64_t member, int64_t i, int64_t j) {
  int64_t inner = member % c->c.batch[0].count % v->batch[0].count,
          outer = member / c->c.batch[0].count % v->batch[1].count;
  return v->offset + i * v->row_stride + j * v->column_stride + inner * v->batch[0].stride + outer * v->batch[1].stride;
}

static verdict judge(const call *c, int64_t elements) {
  bool written[2 * POOL] = {false};
  verdict worst = VALID;
  for (const kiln_matrix *const *v = (const kiln_matrix *[]){&c->c, &c->a, &c->b, NULL}; *v; v++)
    for (int64_t n = 0, rows = (*v)->rows, size = rows * (*v)->columns; n < size * members_in(c); n++) {
      int64_t place = place_of(c, *v, n / size, n % rows, n % size / rows);
      if (place < 0 || place >= elements)
        return OUTSIDE;
      worst = written[place] ? OVERLAPPING : worst;
      written[place] |= *v == &c->c;
    }
  return worst;
}

static value read_at(const call *c, const sample *pool, const kiln_matrix *v, int64_t member, int64_t i, int64_t j) {
  value stored = pool->mirror[place_of(c, v, member, i, j)];
  return v->flags & KILN_CONJUGATE ? conj(stored) : stored;
}

static void expect_result(const call *c, sample *pool) {
  for (int64_t member = 0; member < members_in(c); member++)
    for (int64_t n = 0; n < c->c.rows * c->c.columns; n++) {
      int64_t i = n % c->c.rows, j = n / c->c.rows;
      value sum = 0, *output = &pool->mirror[place_of(c, &c->c, member, i, j)];
      for (int64_t p = 0; p < c->a.columns; p++)
        sum += read_at(c, pool, &c->a, member, i, p) * (c->kind == AXPBY ? 1 : read_at(c, pool, &c->b, member, p, j));
      *output = rounded(pool->view.type, c->alpha * sum + c->beta * *output);
    }
}

/* Overlap that is hard to prove may be accepted, and then the output is undefined. */
static verdict try_call(kiln_type type) {
  sample pool = make_vector(OUTPUT, type, POOL, (placement){0}, SMALL_INTEGERS);
  call c = random_call(&pool);
  verdict v = judge(&c, pool.elements);
  if (v == OVERLAPPING && device_is_simulator()) { /* which would report the race */
    free_sample(&pool);
    return v;
  }
  kiln_status status = make_call(&c);
  kiln_reason reason = kiln_status_reason(status);
  bool is_overlap = reason == KILN_OVERLAP || reason == KILN_INVALID_STRIDE;
  if (v == VALID) {
    assert_succeeds(status);
    expect_result(&c, &pool);
  } else if (!is_overlap && reason != (v == OUTSIDE ? KILN_OUT_OF_BOUNDS : KILN_SUCCESS)) {
    fail_msg("%s: verdict %d, but reason %d", current_case(), v, reason);
  }
  if (v == VALID || status != KILN_SUCCESS)
    assert_sample(&pool);
  free_sample(&pool);
  return v;
}

/* A CPU, which compiles slowly, takes the first two. */
static const kiln_type all_types[] = {KILN_F32, KILN_C32, KILN_F16, KILN_BF16, KILN_F64, KILN_C64};

static void calls_are_exact_or_refused(void **state) {
  (void)state;
  size_t types = device_is_cpu() ? 2 : COUNT_OF(all_types);
  int seen[OUTSIDE + 1] = {0};
  for (int trial = 0; trial < TRIALS; trial++) {
    kiln_type type = all_types[(size_t)trial % types];
    describe_case("trial %d, %s", trial, type_name(type));
    seed_random((uint64_t)trial);
    if (device_takes(&here.device, type))
      seen[try_call(type)]++;
  }
  assert_true(seen[VALID] > TRIALS / 4 && seen[OVERLAPPING] > TRIALS / 50 && seen[OUTSIDE] > TRIALS / 100);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(calls_are_exact_or_refused),
  };
  return RUN_TESTS(tests, argc, argv);
}
