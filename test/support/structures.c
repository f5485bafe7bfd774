#include "structures.h"
#include <inttypes.h>
#include <math.h>

bool is_stored(const structure *form, int64_t i, int64_t j) {
  if (form->kind != GENERAL && (form->upper ? i > j : i < j))
    return false;
  return form->stored_as != AS_BAND || (i - j <= form->below && j - i <= form->above);
}

typedef struct {
  int64_t row, column;
} position;

/* Where BLAS keeps an element. Row-major storage is the column-major storage of the transpose. */
static position position_of(const structure *form, int64_t i, int64_t j) {
  bool by_rows = form->where.row_major;
  int64_t place = by_rows ? j : i, line = by_rows ? i : j;
  if (form->stored_as == AS_FULL)
    return (position){i, j};
  if (form->stored_as == AS_BAND)
    return (position){(by_rows ? form->below : form->above) + place - line, line};
  if (form->upper != by_rows)
    return (position){place + line * (line + 1) / 2, 0};
  return (position){place + line * (2 * form->rows - line - 1) / 2, 0};
}

void expect_structured(structured *s, int64_t member, int64_t i, int64_t j, value v, double tolerance) {
  position at = position_of(&s->form, i, j);
  expect_at(&s->stored, member, at.row, at.column, v, tolerance);
}

void set_structured(structured *s, int64_t member, int64_t i, int64_t j, value v) {
  const structure *form = &s->form;
  position at = position_of(form, i, j);
  value stored = v;
  if (i == j && form->kind == HERMITIAN) {
    v = creal(v);
    stored = __builtin_complex(creal(v), (double)NAN);
  } else if (i == j && form->unit) {
    v = 1;
    stored = __builtin_complex((double)NAN, (double)NAN);
  }
  set_at(&s->stored, member, at.row, at.column, stored);
  set_at(&s->whole, member, i, j, v);
  if (form->kind == SYMMETRIC || form->kind == HERMITIAN)
    set_at(&s->whole, member, j, i, form->kind == HERMITIAN ? conj(v) : v);
}

static sample make_storage(role use, kiln_type type, const structure *form) {
  filling unused = use == INPUT ? ALL_NAN : SMALL_INTEGERS;
  placement where = form->where;
  if (form->stored_as == AS_FULL)
    return make_matrix(use, type, form->rows, form->columns, where, unused);
  where.step = 1;
  where.row_major = false;
  if (form->stored_as == AS_PACKED)
    return make_vector(use, type, form->rows * (form->rows + 1) / 2, where, unused);
  return make_matrix(use, type, form->below + form->above + 1, form->where.row_major ? form->rows : form->columns,
                     where, unused);
}

static kiln_matrix view_of(const structure *form, kiln_matrix stored) {
  uint32_t triangle = form->upper ? KILN_UPPER : KILN_LOWER;
  bool by_rows = form->where.row_major;
  kiln_matrix view = stored;
  if (form->stored_as == AS_BAND)
    view = (by_rows ? kiln_band_row_major : kiln_band_col_major)(stored.buffer, stored.type, form->rows, form->columns,
                                                                 form->below, form->above, stored.column_stride);
  if (form->stored_as == AS_PACKED)
    view = (by_rows ? kiln_packed_row_major : kiln_packed_col_major)(stored.buffer, stored.type, form->rows, triangle);
  if (form->stored_as != AS_FULL) {
    view = kiln_batched(kiln_at(view, stored.offset), stored.batch[0].count, stored.batch[0].stride);
    view = kiln_batched_outer(view, stored.batch[1].count, stored.batch[1].stride);
    view.flags |= stored.flags;
  }
  view.flags |= form->kind == GENERAL ? 0 : triangle;
  return form->unit ? kiln_unit_diagonal(view) : view;
}

structured make_structured(role use, kiln_type type, structure form, filling fill) {
  if (form.kind != GENERAL)
    *(form.upper ? &form.below : &form.above) = 0;
  placement batch = {.inner = form.where.inner, .outer = form.where.outer, .broadcast = form.where.broadcast};
  structured s = {.form = form,
                  .whole = make_matrix(INPUT, type, form.rows, form.columns, batch, fill),
                  .stored = make_storage(use, type, &form)};
  s.view = view_of(&form, s.stored.view);
  for (int64_t member = 0; member < members_of(&s.whole); member++)
    for (int64_t j = 0; j < form.columns; j++)
      for (int64_t i = 0; i < form.rows; i++) {
        if (is_stored(&form, i, j))
          set_structured(&s, member, i, j, value_at(&s.whole, member, i, j));
        else if (form.kind == GENERAL || form.kind == TRIANGULAR || !is_stored(&form, j, i))
          set_at(&s.whole, member, i, j, 0);
      }
  upload_sample(&s.stored);
  return s;
}

void free_structured(structured *s) {
  free_sample(&s->whole);
  free_sample(&s->stored);
}

static bool one_in(int64_t chances) { return random_between(1, chances) == 1; }

placement random_placement(role use, bool batched) {
  static const int steps[] = {1, 1, 1, 1, 2, -1, -3};
  placement where = {.inner = batched ? 2 : 1, .outer = batched ? 3 : 1};
  where.row_major = one_in(2);
  where.conjugate = use == INPUT && one_in(2);
  where.broadcast = use == INPUT && one_in(4);
  where.offset = (int)random_between(0, 3);
  where.padding = (int)random_between(0, 3);
  where.step = steps[random_between(0, COUNT_OF(steps) - 1)];
  return where;
}

static int64_t random_diagonals(int64_t size) { return random_between(0, one_in(2) ? 6 : size + 1); }

structure random_structure(storage stored_as, symmetry kind, int64_t rows, int64_t columns, bool batched) {
  shape size = shrunk_matrix(rows, kind == GENERAL ? columns : rows);
  structure form = {.stored_as = stored_as, .kind = kind, .rows = size.m, .columns = size.n};
  form.below = random_diagonals(form.rows);
  form.above = random_diagonals(form.columns);
  form.upper = one_in(2);
  form.unit = kind == TRIANGULAR && one_in(2);
  form.where = random_placement(INPUT, batched);
  return form;
}

void describe_structured(const char *routine, const structured *s) {
  const kiln_matrix *a = &s->view;
  describe_case("%s %s on a %s, %" PRId64 " by %" PRId64 ", strides %" PRId64 " and %" PRId64 ", band %" PRId64
                " and %" PRId64 ", flags %#x, %" PRId64 " members",
                type_name(a->type), routine, here.device.is_cpu ? "CPU" : "GPU", a->rows, a->columns, a->row_stride,
                a->column_stride, a->subdiagonals, a->superdiagonals, a->flags, members_of(&s->whole));
}

void as_small_cpu(device *d) {
  if (!d->is_cpu)
    return;
  d->compute_units = 5;
  d->vector_bytes = 64;
  d->vector_registers = 32;
  d->l1_bytes = 1 << 10;
}

void as_fenceless_cpu(device *d) {
  as_small_cpu(d);
  d->fence = FENCE_NONE;
  d->cache_bytes = 0;
}

void as_bare_cpu(device *d) {
  as_fenceless_cpu(d);
  d->scratch_limit = 0;
}

void as_fenceless_gpu(device *d) {
  as_gpu(d);
  d->fence = FENCE_NONE;
}

bool use_fixture_for(void (*disguise)(device *), kiln_type type) {
  use_fixture(disguise);
  forced_product_cut = (forced_cut){0};
  return device_has(type);
}
