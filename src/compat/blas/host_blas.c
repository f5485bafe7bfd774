/* Finds the BLAS that the program would have used without Kiln. */
#include "face.h"
#include "os/integer.h"
#include <dlfcn.h>

/* A library that is not in the global scope, as under Python, or that the program does not link at all. */
static void *find_in(const char *file, const char *name) {
  void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
  bool is_kiln = library && dlsym(library, "kiln_version"); /* installed under the system's name */
  return library && !is_kiln ? dlsym(library, name) : NULL;
}

void *find_host_function(const char *name) {
  static const char *const files[] = {"libblas.so.3", "libopenblas.so.0", "libcblas.so.3"};
  void *function = dlsym(RTLD_NEXT, name);
  for (size_t i = 0; i < COUNT_OF(files) && !function; i++)
    function = find_in(files[i], name);
  return function;
}
