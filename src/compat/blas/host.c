#include "host.h"
#include "os/compiler.h"
#include "os/integer.h"
#include <dlfcn.h>
#include <string.h>

/* Marks any copy of this library, which may be installed under a host's name. */
EXPORTED const char kiln_blas_ = 0;

typedef struct {
  const char *name;
  loaded_object wrapper; /* a library that calls Kiln as its back end, and must not be called in return */
} lookup;

/* The function, or null if it cannot be the host. */
static void *accept(const lookup *l, void *function) {
  if (!function)
    return NULL;
  loaded_object owner = object_at(function);
  const void *mark = find_in_library(owner, "kiln_blas_");
  bool is_kiln = mark && object_at(mark).index == owner.index;
  return is_kiln || owner.index == l->wrapper.index ? NULL : function;
}

/* After the global scope, the dynamic linker searches the library that was opened and all that it needs. If that
 * library is linked to Kiln ahead of its BLAS, the object may still need a BLAS of its own. */
static void *find_in_local_scope(const lookup *l, loaded_object object) {
  loaded_object root = root_of(object);
  void *function = accept(l, find_in_library(root, l->name));
  return function || root.index == 0 ? function : accept(l, find_in_library(object, l->name));
}

/* A global definition comes first, unless it was loaded after the object had been bound to a local one. */
static void *find_as_linker(const lookup *l, loaded_object object) {
  void *global = accept(l, dlsym(RTLD_NEXT, l->name));
  void *local = exists(object) ? find_in_local_scope(l, object) : NULL;
  if (!local || (global && object_at(global).index <= max64(object_at(local).index, object.index)))
    return global;
  return local;
}

/* A function that ends with a jump to BLAS leaves its own caller's return address. Then the true caller is among the
 * objects that import the name. */
static void *find_for_any_importer(const lookup *l) {
  void *function = NULL;
  loaded_object importer = {.index = -1};
  while (!function && exists(importer = next_importer(l->name, importer.index)))
    function = find_in_local_scope(l, importer);
  return function;
}

/* A program that is linked to Kiln alone still runs its small calls on the system's BLAS. */
static void *find_on_system(const lookup *l, int symbol) {
  static const char *const blas[] = {"libblas.so.3", "libopenblas.so.0", "libcblas.so.3", NULL};
  static const char *const lapack[] = {"liblapack.so.3", "libopenblas.so.0", NULL};
  static const char *const with_suffix[] = {"libopenblas64_.so.0", NULL};
  const char *const *file = is_lapack(function_of(symbol)->routine) ? lapack : blas;
  if (spelling_of(symbol) & SUFFIX_64)
    file = with_suffix;
  void *function = NULL;
  for (; *file && !function; file++) {
    void *library = dlopen(*file, RTLD_LAZY | RTLD_LOCAL);
    function = library ? accept(l, dlsym(library, l->name)) : NULL;
  }
  return function;
}

/* A library that defines a name reaches Kiln's in one of two ways. It may import the name too, as a BLAS does to call
 * its own routines. Otherwise it has asked for Kiln's, as a wrapper does. FlexiBLAS does both. */
static bool may_be_wrapper(loaded_object caller, const char *name) {
  const void *flexiblas = find_in_library(caller, "flexiblas_get_version");
  return !imports(caller, name) || (flexiblas && object_at(flexiblas).index == caller.index);
}

void *find_host(int symbol, loaded_object caller, bool leads_back) {
  symbol_name name = name_of(symbol);
  bool is_indirect = leads_back || may_be_wrapper(caller, name.text);
  lookup l = {name.text, is_indirect ? caller : (loaded_object){.index = -1}};
  void *function = find_as_linker(&l, caller);
  if (!function && is_indirect)
    function = find_for_any_importer(&l);
  if (!function && !function_of(symbol)->helper && !(spelling_of(symbol) & PREFIX_SCIPY))
    function = find_on_system(&l, symbol);
  /* A route knows both by their addresses, which another library with another BLAS could take over. */
  if (function)
    pin(object_at(function));
  if (function != dlsym(RTLD_NEXT, name.text))
    pin(caller);
  dlerror(); /* or the program would take a failed lookup for its own */
  return function;
}

/* ---- Conventions ----
 * Each probe is a call that is valid under either convention, and whose outcome tells them apart. */

/* On these little-endian processors, the length is 3 as a 32-bit integer and negative as a 64-bit one. */
static unsigned probe_integers(loaded_object host) {
  static const int64_t length = -((int64_t)1 << 32) + 3, one = 1;
  static const float x[] = {1, 2, 1};
  int32_t (*isamax)(const int64_t *, const float *, const int64_t *) = find_in_library(host, "isamax_");
  int32_t (*cblas_isamax)(int64_t, const float *, int64_t) = find_in_library(host, "cblas_isamax");
  if (isamax)
    return isamax(&length, x, &one) == 2 ? INTEGERS_32 : INTEGERS_64;
  if (cblas_isamax)
    return cblas_isamax(length, x, one) == 1 ? INTEGERS_32 : INTEGERS_64;
  return 0;
}

/* f2c returns a float as a double. It and Intel's Fortran store a complex result through a hidden first argument, which
 * would overwrite the second word here. Otherwise the first word is a length of 0. */
static unsigned probe_results(loaded_object host) {
  static const int64_t zero = 0, one = 1;
  static const float x = 1;
  int64_t first[2] = {0, 1};
  float (*sasum)(const int64_t *, const float *, const int64_t *) = find_in_library(host, "sasum_");
  void (*zdotc)(void *, const void *, const void *, const void *, const void *, const void *) =
      find_in_library(host, "zdotc_");
  if (!sasum || !zdotc)
    return 0;
  zdotc(first, &zero, &zero, &zero, &zero, &zero);
  return first[1] == 1 && sasum(&one, &x, &one) == x ? USUAL_RESULTS : 0;
}

unsigned find_conventions(int symbol, void *host) {
  static _Thread_local bool is_probing; /* a probe may come back to Kiln, and must then go on to the host */
  if (!host || spelling_of(symbol) != PLAIN)
    return CONVENTIONS_KNOWN | USUAL_RESULTS | (spelling_of(symbol) & SUFFIX_64 ? INTEGERS_64 : INTEGERS_32);
  if (is_probing)
    return 0;
  is_probing = true;
  loaded_object library = object_at(host);
  unsigned found = probe_integers(library) | (is_reduction(function_of(symbol)->routine) ? probe_results(library) : 0);
  is_probing = false;
  dlerror();
  return CONVENTIONS_KNOWN | found;
}
