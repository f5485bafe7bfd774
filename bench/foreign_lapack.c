/* Calls the factorisations of a host LAPACK, and those of cuSOLVER. NVIDIA's batched LU and QR are in cuBLAS. */
#include "library.h"
#include "os/os.h"
#include "routines.h"
#include <ctype.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  const problem *problem;
  memory *memory;
  void *function;
  int m, n, k, leading_dimension, batch;
  void *matrices, *taus; /* lists of addresses, for a batch on the GPU */
  int workspace_length;
} lapack_call;

static void *cusolver, *cusolver_handle, *workspace;

static bool is_of(const lapack_call *c, const family *f) { return c->problem->is.routine->family == f; }

static void *member_of(const lapack_call *c, operand_name name, int64_t member) {
  return address_of(c->memory, c->problem, name, member);
}

static lapack_call *make_call(library *self, const problem *p) {
  lapack_call *c = self->prepared = allocate(1, sizeof *c);
  *c = (lapack_call){.problem = p,
                     .memory = self->memory,
                     .m = (int)p->is.m,
                     .n = (int)p->is.n,
                     .k = (int)p->is.k,
                     .leading_dimension = (int)p->operands[A].leading_dimension,
                     .batch = (int)p->is.batch};
  return c;
}

static char letter_of(kiln_type type) { return "sdcz"[type - KILN_F32]; }

/* ---- A host LAPACK ---- */

static void factor_on_host(lapack_call *c, int64_t member, void *work, int length) {
  void *a = member_of(c, A, member), *info = member_of(c, RESULT, member);
  int *lda = &c->leading_dimension, ldb = (int)c->problem->operands[B].leading_dimension;
  if (is_of(c, &CHOLESKY))
    ((void (*)(const char *, int *, void *, int *, int *, size_t))c->function)(&c->problem->is.triangle, &c->n, a, lda,
                                                                               info, 1);
  else if (is_of(c, &QR))
    ((void (*)(int *, int *, void *, int *, void *, void *, int *, int *))c->function)(
        &c->m, &c->n, a, lda, member_of(c, PARAMETERS, member), work, &length, info);
  else if (takes(&c->problem->is, 'B'))
    ((void (*)(int *, int *, void *, int *, int *, void *, int *, int *))c->function)(
        &c->n, &c->k, a, lda, member_of(c, PARAMETERS, member), member_of(c, B, member), &ldb, info);
  else
    ((void (*)(int *, int *, void *, int *, int *, int *))c->function)(&c->m, &c->n, a, lda,
                                                                       member_of(c, PARAMETERS, member), info);
}

static int call_host(library *self) {
  lapack_call *c = self->prepared;
  static void *work;
  static int room;
  if (room < c->workspace_length) {
    host_memory.destroy(work);
    work = allocate(room = c->workspace_length, sizeof(value));
  }
  for (int64_t member = 0; member < c->batch; member++)
    factor_on_host(c, member, work, c->workspace_length);
  return 0;
}

static bool prepare_host(library *self, const problem *p) {
  enum { WIDEST_BLOCK = 128 };
  char name[16];
  snprintf(name, sizeof name, "%c%s_", letter_of(p->is.type), p->is.routine->peer_name);
  void *function = os_find_symbol(self->handle, name);
  if (!function)
    return false;
  lapack_call *c = make_call(self, p);
  c->function = function;
  c->workspace_length = is_of(c, &QR) ? c->n * WIDEST_BLOCK : 0;
  self->loops = c->batch > 1;
  self->call = call_host;
  return true;
}

/* ---- NVIDIA's libraries ---- */

static int fill_mode(const lapack_call *c) { return c->problem->is.triangle == 'u'; }

static int call_cusolver(library *self) {
  lapack_call *c = self->prepared;
  void *a = member_of(c, A, 0), *info = member_of(c, RESULT, 0);
  if (is_of(c, &CHOLESKY))
    return ((int (*)(void *, int, int, void *, int, void *, int, int *))c->function)(
        cusolver_handle, fill_mode(c), c->n, a, c->leading_dimension, workspace, c->workspace_length, info);
  void *beside = member_of(c, PARAMETERS, 0);
  if (is_of(c, &QR))
    return ((int (*)(void *, int, int, void *, int, void *, void *, int, int *))c->function)(
        cusolver_handle, c->m, c->n, a, c->leading_dimension, beside, workspace, c->workspace_length, info);
  return ((int (*)(void *, int, int, void *, int, void *, int *, int *))c->function)(
      cusolver_handle, c->m, c->n, a, c->leading_dimension, workspace, beside, info);
}

static int call_batched(library *self) {
  lapack_call *c = self->prepared;
  int *info = member_of(c, RESULT, 0), bad_argument;
  if (is_of(c, &CHOLESKY))
    return ((int (*)(void *, int, int, void *, int, int *, int))c->function)(
        cusolver_handle, fill_mode(c), c->n, c->matrices, c->leading_dimension, info, c->batch);
  if (is_of(c, &QR))
    return ((int (*)(void *, int, int, void *, int, void *, int *, int))c->function)(
        cublas_handle, c->m, c->n, c->matrices, c->leading_dimension, c->taus, &bad_argument, c->batch);
  return ((int (*)(void *, int, void *, int, int *, int *, int))c->function)(
      cublas_handle, c->n, c->matrices, c->leading_dimension, member_of(c, PARAMETERS, 0), info, c->batch);
}

static bool open_cusolver(void) {
  if (!cusolver && (cusolver = open_cuda_library("libcusolver.so"))) {
    int (*create)(void **) = os_find_symbol(cusolver, "cusolverDnCreate");
    if (!create || create(&cusolver_handle))
      cusolver_handle = NULL;
  }
  return cusolver_handle != NULL;
}

static void *nvidia_function(void *file, const problem *p, const char *suffix) {
  char name[64];
  snprintf(name, sizeof name, "%s%c%s%s", file == cusolver ? "cusolverDn" : "cublas", toupper(letter_of(p->is.type)),
           p->is.routine->peer_name, suffix);
  return os_find_symbol(file, name);
}

static bool make_workspace(lapack_call *c) {
  int (*ask)(void *, int, int, void *, int, int *) = nvidia_function(cusolver, c->problem, "_bufferSize");
  if (!ask || ask(cusolver_handle, is_of(c, &CHOLESKY) ? fill_mode(c) : c->m, c->n, member_of(c, A, 0),
                  c->leading_dimension, &c->workspace_length))
    return false;
  cuda_memory.destroy(workspace);
  workspace = cuda_memory.create(((size_t)c->workspace_length + 1) * kiln_type_size(c->problem->is.type));
  return workspace != NULL;
}

static bool prepare_nvidia(library *self, const problem *p) {
  bool is_batch = p->is.batch > 1, is_lu = p->is.routine->family == &LU;
  if (takes(&p->is, 'B') || (is_batch && is_lu && p->is.m != p->is.n) || !open_cusolver())
    return false;
  lapack_call *c = make_call(self, p);
  c->function =
      nvidia_function(is_batch && !is_of(c, &CHOLESKY) ? self->handle : cusolver, p, is_batch ? "Batched" : "");
  if (is_batch)
    c->matrices = list_addresses(self->memory, p, A);
  if (is_batch && is_of(c, &QR))
    c->taus = list_addresses(self->memory, p, PARAMETERS);
  self->loops = false;
  self->call = is_batch ? call_batched : call_cusolver;
  return c->function && (is_batch || make_workspace(c));
}

bool prepare_lapack(library *self, const problem *p) {
  if (p->is.transposition[0] != 'n') /* they take no row-major matrices */
    return false;
  if (self->memory == &cuda_memory)
    return prepare_nvidia(self, p);
  return self->memory == &host_memory && prepare_host(self, p);
}
