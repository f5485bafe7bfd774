/* Makes calls to CBLAS, CLBlast and cuBLAS from a routine's signature.
 *
 * The calling conventions of Linux on x86-64 and AArch64 give integers and pointers one word each, assign registers to
 * floating-point arguments apart from them, and ignore arguments past the last. So every function can be called as one
 * that takes two scalars and then a fixed number of words.
 *
 * On Windows a scalar is a word like any other, or a pointer if it is wider, but among the first four it travels in a
 * floating-point register. A variadic call puts a double in both kinds of register, so those words are passed
 * as such. */
#include "library.h"
#include "routines.h"
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if !defined(__x86_64__) && !defined(__aarch64__)
#define CAN_CALL_FOREIGN false
#else
#define CAN_CALL_FOREIGN true
#endif

typedef intptr_t word;
#define EIGHT(f, i) f(i), f((i) + 1), f((i) + 2), f((i) + 3), f((i) + 4), f((i) + 5), f((i) + 6), f((i) + 7)
#define EACH_WORD(f) EIGHT(f, 0), EIGHT(f, 8), EIGHT(f, 16)
#define WORD_TYPE(i) word
#define WORD_VALUE(i) c->words[i]
#define INVOKE_WITH_SCALARS(returned, scalar)                                                                          \
  ((returned(*)(scalar, scalar, EACH_WORD(WORD_TYPE)))all->function)(all->by_value[0].scalar, all->by_value[1].scalar, \
                                                                     EACH_WORD(WORD_VALUE))

#define INVOKE_BY_POSITION(returned)                                                                                   \
  ((returned(*)(word, ...))all->function)(c->words[0], as_double(c->words[1]), as_double(c->words[2]),                 \
                                          as_double(c->words[3]), EIGHT(WORD_VALUE, 4), EIGHT(WORD_VALUE, 12),         \
                                          WORD_VALUE(20), WORD_VALUE(21), WORD_VALUE(22), WORD_VALUE(23))
#define INVOKE(returned, scalar)                                                                                       \
  (OS_ARGUMENTS_ARE_POSITIONAL ? INVOKE_BY_POSITION(returned) : INVOKE_WITH_SCALARS(returned, scalar))

static double as_double(word bits) {
  double value = 0;
  memcpy(&value, &bits, sizeof bits);
  return value;
}

typedef enum { CBLAS_DIALECT, CLBLAST_DIALECT, CUBLAS_DIALECT } dialect;

typedef struct {
  word words[24];
  int length, values;
  void *result; /* where a returned value belongs */
} call;

typedef struct {
  const problem *problem;
  memory *memory;
  dialect dialect;
  void *function;
  bool is_strided, is_listed, is_mixed; /* a batch by strides or by lists; cuBLAS's GemmEx */
  kiln_type value_type;                 /* of the first scalar passed by value, or 0 */
  union {
    cl_half cl_half;
    cl_float cl_float;
    cl_double cl_double;
    cl_float2 cl_float2;
    cl_double2 cl_double2;
  } scalars[2], by_value[2];
  char *room; /* after the calls, for CLBlast's lists */
  int64_t count;
  call calls[];
} prepared_calls;

enum { LISTED_BYTES = 16, MOST_LISTS = 3 };
enum { COLUMN_MAJOR = 102, CROSS_CORRELATION = 151 };
enum { CUBLAS_COMPUTE_32F = 68, CUBLAS_COMPUTE_32I = 72, CUBLAS_GEMM_DEFAULT = -1 };
static const word CUDA_TYPES[] = {[KILN_F32] = 0, [KILN_F16] = 2, [KILN_I8] = 3, [KILN_I32] = 10, [KILN_BF16] = 14};

static void push(call *c, int64_t value) { c->words[c->length++] = (word)value; }

/* cuBLAS numbers the choices from 0, and the others from a base. */
static void push_choice(const prepared_calls *all, call *c, char chosen, const char *cublas_order, const char *order,
                        int base) {
  if (all->dialect == CUBLAS_DIALECT)
    push(c, strchr(cublas_order, chosen) - cublas_order);
  else
    push(c, base + (strchr(order, chosen) - order));
}

/* Makes room for one of CLBlast's lists, and passes it. */
static void *push_list(prepared_calls *all, call *c) {
  void *list = all->room;
  all->room += (size_t)all->problem->is.batch * LISTED_BYTES;
  push(c, (word)list);
  return list;
}

static bool takes_host_lists(const prepared_calls *all) { return all->is_listed && all->dialect == CLBLAST_DIALECT; }

static void push_scalar(prepared_calls *all, call *c, int which, bool is_real) {
  const problem *p = all->problem;
  kiln_type type = all->is_mixed ? type_arithmetic(p->is.type) : p->is.type;
  encode(&all->scalars[which], type, 0, which ? p->beta : p->alpha);
  if (is_real)
    type = type_real(type);
  if (takes_host_lists(all)) {
    void *scalars = push_list(all, c);
    for (int64_t member = 0; member < p->is.batch; member++)
      encode(scalars, type, member, which ? p->beta : p->alpha);
  } else if (all->dialect == CUBLAS_DIALECT || (all->dialect == CBLAS_DIALECT && type_is_complex(type)) ||
             (OS_ARGUMENTS_ARE_POSITIONAL && type == KILN_C64)) {
    push(c, (word)&all->scalars[which]);
  } else if (type == KILN_F16) {
    push(c, all->scalars[which].cl_half);
  } else if (OS_ARGUMENTS_ARE_POSITIONAL) {
    memcpy(&c->words[c->length++], &all->scalars[which], sizeof(word));
  } else {
    all->value_type = c->values ? all->value_type : type;
    all->by_value[c->values++] = all->scalars[which];
  }
}

char *address_of(const memory *m, const problem *p, operand_name name, int64_t member) {
  const operand *o = &p->operands[name];
  return (char *)m->buffers[o->slot] + (size_t)(p->is.offset + member * o->batch_stride) * kiln_type_size(o->view.type);
}

void *list_addresses(const memory *m, const problem *p, operand_name name) {
  static void *lists[OPERAND_COUNT];
  char **addresses = allocate(p->is.batch, sizeof *addresses);
  for (int64_t member = 0; member < p->is.batch; member++)
    addresses[member] = address_of(m, p, name, member);
  m->destroy(lists[name]);
  lists[name] = m->create((size_t)p->is.batch * sizeof *addresses);
  m->write(lists[name], addresses, (size_t)p->is.batch * sizeof *addresses);
  free(addresses);
  return lists[name];
}

static void push_operand(prepared_calls *all, call *c, operand_name name, int64_t item) {
  const choice *is = &all->problem->is;
  const operand *o = &all->problem->operands[name];
  if (takes_host_lists(all)) {
    push(c, (word)all->memory->buffers[o->slot]);
    size_t *offsets = push_list(all, c);
    for (int64_t member = 0; member < is->batch; member++)
      offsets[member] = (size_t)(is->offset + member * o->batch_stride);
  } else if (all->dialect == CLBLAST_DIALECT) {
    push(c, (word)all->memory->buffers[o->slot]);
    push(c, (is->offset + item * o->batch_stride) / (name == RESULT && has_real_result(is) ? 2 : 1));
  } else if (name == RESULT && all->dialect == CBLAS_DIALECT && !type_is_complex(o->view.type)) {
    c->result = address_of(all->memory, all->problem, name, item);
  } else {
    push(c, (word)(all->is_listed ? list_addresses(all->memory, all->problem, name)
                                  : address_of(all->memory, all->problem, name, item)));
  }
  if (all->is_mixed)
    push(c, CUDA_TYPES[o->view.type]);
  if (name < RESULT && !(o->view.flags & KILN_PACKED) && !takes(is, 'W'))
    push(c, o->leading_dimension);
  if (all->is_strided)
    push(c, o->batch_stride);
}

static void push_window(call *c, const problem *p) {
  const kiln_window_axis *axis = &p->window.width;
  const int64_t both_axes[] = {axis->size, axis->window, axis->padding, axis->stride, axis->dilation};
  push(c, CROSS_CORRELATION);
  push(c, p->is.k);
  for (int i = 0; i < 2 * LENGTH(both_axes); i++)
    push(c, both_axes[i / 2]);
}

static void push_argument(prepared_calls *all, call *c, char letter, int64_t item) {
  const choice *is = &all->problem->is;
  switch (letter) {
  case 't':
  case 'T': push_choice(all, c, is->transposition[letter == 'T'], "ntc", "ntc", 111); break;
  case 'u': push_choice(all, c, is->triangle, "lu", "ul", 121); break;
  case 'd': push_choice(all, c, is->diagonal, "nu", "nu", 131); break;
  case 's': push_choice(all, c, is->side, "lr", "lr", 141); break;
  case 'm':
  case 'K': push(c, is->m); break;
  case 'n': push(c, is->n); break;
  case 'k': push(c, is->k); break;
  case 'w': push(c, is->band); break;
  case 'N': push(c, is->batch); break;
  case 'W': push_window(c, all->problem); break;
  case 'a':
  case 'b': push_scalar(all, c, letter == 'b', false); break;
  case 'f':
  case 'g': push_scalar(all, c, letter == 'g', true); break;
  default: push_operand(all, c, (operand_name)(strchr(OPERAND_LETTERS, letter) - OPERAND_LETTERS), item);
  }
}

static void push_arguments(prepared_calls *all, int64_t item) {
  const choice *is = &all->problem->is;
  call *c = &all->calls[item];
  bool result_comes_first = all->dialect == CLBLAST_DIALECT && takes(is, 'r');
  if (all->dialect == CUBLAS_DIALECT)
    push(c, (word)cublas_handle);
  else if (takes(is, 'A') && !takes(is, 'W'))
    push(c, COLUMN_MAJOR);
  for (const char *letter = is->routine->signature; *letter; letter++) {
    if (*letter == 'x' && result_comes_first)
      push_operand(all, c, RESULT, item);
    if (*letter != 'r' || !result_comes_first)
      push_argument(all, c, *letter, item);
  }
  if (all->dialect == CUBLAS_DIALECT && !strcmp(is->routine->name, "trmm")) /* which names its output apart */
    push_operand(all, c, B, item);
  if (all->is_strided || all->is_listed)
    push(c, is->batch);
  if (all->is_mixed) {
    push(c, is->type == KILN_I8 ? CUBLAS_COMPUTE_32I : CUBLAS_COMPUTE_32F);
    push(c, CUBLAS_GEMM_DEFAULT);
  }
  if (all->dialect == CLBLAST_DIALECT)
    push(c, (word)&opencl_queue); /* the event that follows is null */
}

/* The letters for the types in a BLAS name, as in isamax, dznrm2 and csrot. */
static const char *type_prefix(const problem *p) {
  bool is_single = p->is.type == KILN_C32;
  if (type_is_complex(p->is.type) && p->is.routine->family == &REDUCTION)
    return is_single ? "sc" : "dz";
  if (type_is_complex(p->is.type) && !strcmp(p->is.routine->name, "rot"))
    return is_single ? "cs" : "zd";
  return (const char *[]){"", "h", "b", "s", "d", "c", "z", [KILN_I8] = ""}[p->is.type];
}

static void *find_function(const library *self, const prepared_calls *all) {
  const problem *p = all->problem;
  bool is_search = p->is.routine->family == &SEARCH,
       is_complex_dot = takes(&p->is, 'r') && takes(&p->is, 'y') && type_is_complex(p->is.type);
  const char *suffix = all->is_strided ? "StridedBatched" : all->is_listed ? "Batched" : "";
  char stem[32], name[64];
  snprintf(stem, sizeof stem, "%s%s%s", is_search ? "i" : "", type_prefix(p), p->is.routine->peer_name);
  int capital = all->dialect == CLBLAST_DIALECT && is_search;
  if (all->dialect != CBLAS_DIALECT)
    stem[capital] = (char)toupper(stem[capital]);
  if (all->dialect == CBLAS_DIALECT)
    snprintf(name, sizeof name, "cblas_%s%s", stem, is_complex_dot ? "_sub" : "");
  else if (all->dialect == CLBLAST_DIALECT)
    snprintf(name, sizeof name, "CLBlast%s%s", stem, suffix);
  else if (all->is_mixed)
    snprintf(name, sizeof name, "cublasGemm%sEx", suffix);
  else
    snprintf(name, sizeof name, "cublas%s%s", stem, *suffix ? suffix : "_v2");
  return os_find_symbol(self->handle, name);
}

static bool prepare(library *self, const problem *p, dialect dialect) {
  const choice *is = &p->is;
  const char *name = is->routine->peer_name;
  if (is_factorisation(is))
    return prepare_lapack(self, p);
  self->call = call_foreign;
  bool is_gemm = !strcmp(name, "gemm"), is_cublas = dialect == CUBLAS_DIALECT;
  prepared_calls form = {.problem = p, .memory = self->memory, .dialect = dialect};
  form.is_strided = is->batch > 1 && dialect != CBLAS_DIALECT && (is_gemm || (is_cublas && !strcmp(name, "gemv")));
  form.is_listed = is->batch > 1 && dialect != CBLAS_DIALECT && !strcmp(name, is_cublas ? "trsm" : "axpy");
  form.is_mixed = is_cublas && is_gemm && type_is_widened(is->type);
  form.count = form.is_strided || form.is_listed || takes(is, 'N') ? 1 : is->batch;
  /* Other libraries mean something else by the largest of complex numbers, and OpenBLAS by their sum. */
  bool differs = type_is_complex(is->type) && !has_trait(is, ABSOLUTE | SQUARES) &&
                 (is->routine->family == &SEARCH || (is->routine->family == &REDUCTION && dialect == CBLAS_DIALECT));
  bool has_types = is->output_type == is->type || form.is_mixed;
  form.function = CAN_CALL_FOREIGN && *name && !differs && has_types ? find_function(self, &form) : NULL;
  if (!form.function)
    return false;
  size_t call_bytes = (size_t)round_up(form.count * (int64_t)sizeof(call), LISTED_BYTES);
  size_t list_bytes = takes_host_lists(&form) ? (size_t)is->batch * MOST_LISTS * LISTED_BYTES : 0;
  prepared_calls *all = self->prepared = allocate(1, sizeof form + call_bytes + list_bytes);
  *all = form;
  all->room = (char *)all + sizeof form + call_bytes;
  for (int64_t item = 0; item < all->count; item++)
    push_arguments(all, item);
  self->loops = all->count > 1;
  return true;
}

bool prepare_cblas(library *self, const problem *p) { return prepare(self, p, CBLAS_DIALECT); }

/* It counts the offset of a real result of complex data in complex elements. */
bool prepare_clblast(library *self, const problem *p) {
  bool is_out_of_reach = has_real_result(&p->is) && (p->is.offset % 2 || p->is.batch > 1);
  return !is_out_of_reach && prepare(self, p, CLBLAST_DIALECT);
}

/* Results stay on the device, as Kiln's do, so that no call waits. */
bool prepare_cublas(library *self, const problem *p) {
  int (*set_pointer_mode)(void *, int) = os_find_symbol(self->handle, "cublasSetPointerMode_v2");
  return !set_pointer_mode(cublas_handle, takes(&p->is, 'r') || takes(&p->is, 'p')) && prepare(self, p, CUBLAS_DIALECT);
}

static void invoke_for_result(const prepared_calls *all, const call *c) {
  switch (all->problem->operands[RESULT].view.type) {
  case KILN_F32: *(float *)c->result = INVOKE(float, cl_float); break;
  case KILN_F64: *(double *)c->result = INVOKE(double, cl_double); break;
  default: *(int32_t *)c->result = (int32_t)INVOKE(size_t, cl_float);
  }
}

static int invoke(const prepared_calls *all, const call *c) {
  switch (all->value_type) {
  case KILN_F64: return INVOKE(int, cl_double);
  case KILN_C32: return INVOKE(int, cl_float2);
  case KILN_C64: return INVOKE(int, cl_double2);
  default: return INVOKE(int, cl_float);
  }
}

int call_foreign(library *self) {
  const prepared_calls *all = self->prepared;
  for (const call *c = all->calls; c < all->calls + all->count; c++) {
    int status = 0;
    if (c->result)
      invoke_for_result(all, c);
    else
      status = invoke(all, c);
    if (status && all->dialect != CBLAS_DIALECT) /* CBLAS returns no status */
      return status;
  }
  return 0;
}
