/* The host: the BLAS or LAPACK that a caller would have reached without Kiln. */
#pragma once
#include "objects.h"
#include "symbols.h"

/* The host's function for a call from this object, or null. `leads_back` rules out the object's own definition, which
 * has been seen to lead back to Kiln. */
void *find_host(int symbol, loaded_object caller, bool leads_back);

/* How a host, and so its callers, pass what BLAS leaves open. */
typedef enum {
  CONVENTIONS_KNOWN = 1,
  INTEGERS_32 = 2,
  INTEGERS_64 = 4,  /* a host may show neither width */
  USUAL_RESULTS = 8 /* Fortran functions return a float or a complex number as C does */
} host_conventions;

/* The conventions that the symbol needs, as a set of those flags. They may be found by small calls to the host. */
unsigned find_conventions(int symbol, void *host);
