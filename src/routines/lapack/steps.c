#include "steps.h"
#include "gemm/multiply.h"
#include "routines/extra/omatcopy.h"
#include "routines/level3/triangular.h"

void check_factor_type(routine *r, const kiln_matrix *a) {
  if (type_is_16_bit(a->type))
    routine_fail(r, KILN_TYPE_MISMATCH, KILN_OPERAND_A, "is %s; expected F32, F64, C32 or C64", type_name(a->type));
}

void check_operation(routine *r, kiln_operation operation) {
  if (operation != KILN_NO_TRANSPOSE && operation != KILN_TRANSPOSE && operation != KILN_ADJOINT)
    routine_fail(r, KILN_INVALID_VALUE, KILN_OPERAND_OPERATION,
                 "is %d; expected KILN_NO_TRANSPOSE, KILN_TRANSPOSE or KILN_ADJOINT", operation);
}

void check_info(routine *r, kiln_vector *info) { routine_writes_vector(r, KILN_OPERAND_INFO, info, KILN_I32, 1); }

/* Programs are named after the routine. Under its own name, a step shares them with the other factorisations and with
 * the caller's BLAS calls, which saves most of the compiling. Returns the name to put back. */
static const char *borrow_name(routine *r, const char *name) {
  const char *own = r->name;
  r->name = name;
  return own;
}

static void multiply_as_gemm(routine *r, double alpha, kiln_matrix a, kiln_matrix b, double beta, kiln_matrix c) {
  const char *own = borrow_name(r, c.flags & VIEW_TRIANGLE ? "syrk" : "gemm");
  multiply(r, &(gemm_problem){.alpha = kiln_real(alpha), .beta = kiln_real(beta), .a = a, .b = b, .c = c});
  r->name = own;
}

void store_product(routine *r, kiln_matrix a, kiln_matrix b, kiln_matrix c) { multiply_as_gemm(r, 1, a, b, 0, c); }

void subtract_product(routine *r, kiln_matrix a, kiln_matrix b, kiln_matrix c) {
  if (c.flags & VIEW_TRIANGLE && type_is_complex(c.type))
    c.flags |= VIEW_HERMITIAN;
  multiply_as_gemm(r, -1, a, b, 1, c);
}

double product_nanoseconds(const routine *r, kiln_matrix a, kiln_matrix b, kiln_matrix c) {
  return plan_product(r, &(gemm_problem){.alpha = kiln_real(-1), .beta = kiln_real(1), .a = a, .b = b, .c = c})
      .nanoseconds;
}

void solve_on_left(routine *r, kiln_matrix a, kiln_matrix b) {
  const char *own = borrow_name(r, "trsm");
  if (!is_empty(&b))
    solve_triangle(r, kiln_real(1), a, b);
  r->name = own;
}

void solve_on_right(routine *r, kiln_matrix a, kiln_matrix b) {
  solve_on_left(r, kiln_transpose(a), kiln_transpose(b));
}

void negate_product(routine *r, kiln_matrix a, kiln_matrix b) {
  const char *own = borrow_name(r, "trmm");
  if (!is_empty(&b))
    multiply_by_triangle(r, kiln_real(-1), a, b);
  r->name = own;
}

void copy_block(routine *r, kiln_matrix a, kiln_matrix b) {
  kiln_scalar one = kiln_real(1);
  const char *own = borrow_name(r, "omatcopy");
  if (!is_empty(&b))
    copy_matrix(r, NULL, &one, a, b);
  r->name = own;
}

void transpose_in_place(routine *r, kiln_matrix a) {
  int group_size = group_size_up_to(r->device, 256);
  int side = (int)min64(type_size(r->type) > 4 ? 16 : 32, group_size);
  int64_t tiles = divide_up(a.rows, side);
  program p = step_program(r, transpose_in_place_source, "getrf_transpose");
  define(&p, "SIDE", side);
  define(&p, "GROUP_SIZE", group_size);
  p.seconds = streaming_seconds(r->device, r->type, 2 * elements_in(r, &a));
  ROUTINE_LAUNCH(r, &p, ((grid){r->batches * tiles * tiles, group_size}), matrix_arg(&a));
}

static void fill(routine *r, const kiln_matrix *a, int64_t first_diagonal, int64_t ones) {
  launch_on_elements(r, fill_source, "laset", a, (argument[]){long_arg(first_diagonal), long_arg(ones)}, 2);
}

void clear(routine *r, kiln_matrix a) { fill(r, &a, -a.columns, a.rows); }
void clear_below_diagonal(routine *r, kiln_matrix a) { fill(r, &a, 1, a.rows); }
void set_to_identity(routine *r, kiln_matrix a, int64_t first) { fill(r, &a, -a.columns, first); }

void find_first_zero(routine *r, kiln_matrix a, kiln_vector info) {
  column_kernel k = make_column_kernel(r, first_zero_source, "getri_info", a.rows);
  ROUTINE_LAUNCH(r, &k.program, ((grid){r->batches, k.group_size}), matrix_arg(&a), vector_arg(&info));
}

column_kernel make_column_kernel(const routine *r, const char *source, const char *name, int64_t rows) {
  enum { SMALL_GROUP = 64, LARGE_GROUP = 256 };
  const device *d = r->device;
  column_kernel k = {step_program(r, source, name),
                     d->is_cpu ? 1 : group_size_up_to(d, rows <= SMALL_GROUP ? SMALL_GROUP : LARGE_GROUP)};
  define(&k.program, "GROUP_SIZE", k.group_size);
  if (d->is_cpu)
    define(&k.program, "VECTOR_WIDTH", vector_width(d, r->type));
  return k;
}

void launch_on_elements(routine *r, const char *source, const char *name, const kiln_matrix *a, const argument *others,
                        size_t count) {
  enum { CPU_SPAN = 4096, GPU_GROUP_SIZE = 256, SHARED_ARGUMENTS = 3, MOST_OTHERS = 3 };
  bool is_cpu = r->device->is_cpu;
  int span = is_cpu ? CPU_SPAN : 1, group_size = is_cpu ? 1 : group_size_up_to(r->device, GPU_GROUP_SIZE);
  int64_t members = batch_members(a->batch);
  program p = step_program(r, source, name);
  define(&p, "SPAN", span);
  p.seconds = streaming_seconds(r->device, r->type, 2 * elements_in(r, a));
  argument arguments[SHARED_ARGUMENTS + MOST_OTHERS] = {matrix_arg(a), int_arg(lies_by_rows(a)), long_arg(members)};
  for (size_t i = 0; i < count; i++)
    arguments[SHARED_ARGUMENTS + i] = others[i];
  if (!is_empty(a))
    routine_launch(r, &p, (grid){divide_up(members * a->rows * a->columns, span * group_size), group_size}, arguments,
                   SHARED_ARGUMENTS + count);
}
