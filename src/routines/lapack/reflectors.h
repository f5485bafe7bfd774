/* The product Q of Householder reflectors, as GEQRF stores them. */
#pragma once
#include "steps.h"

typedef struct {
  kiln_matrix vectors; /* below the diagonal, with a column for each reflector */
  kiln_vector tau;
} reflectors;

/* The reflectors of the first columns of A. */
static inline reflectors reflectors_in(kiln_matrix a, kiln_vector tau) {
  return (reflectors){columns_of(a, 0, tau.length), tau};
}

/* The reflectors whose product is the conjugate of Q. */
reflectors conjugate_reflectors(reflectors q);

/* C = Q C, or C = Q^H C. */
void reflect(routine *r, reflectors q, bool adjoint, kiln_matrix c);
