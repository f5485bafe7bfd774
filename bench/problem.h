/* A problem is one row of the report: a routine with its type, sizes and form, its operands' data, and the formula that
 * its results are held to. Every library is given the same problem. */
#pragma once
#include "common.h"
#include "data_kinds.h"

/* The operands, in the order of the letters that name them in a signature. */
typedef enum { A, B, C, X, Y, Z, RESULT, PARAMETERS, OPERAND_COUNT, NO_OPERAND } operand_name;
#define OPERAND_LETTERS "ABCxyzrp"

/* Data repeats after this many elements, so that a device can fill a large buffer by copying within it. It is prime,
 * so that no leading dimension in common use lines up with it. */
enum { PERIOD = 65521 };

typedef enum { READ = 1, WRITTEN = 2, UPDATED = READ | WRITTEN } operand_use;

typedef struct {
  operand_use use;  /* 0 if the routine has no such operand */
  int slot;         /* which of a library's buffers holds it */
  kiln_matrix view; /* as Kiln takes it, less the buffer; a vector is one column */
  int64_t leading_dimension, batch_stride;
  int64_t elements; /* in the buffer, the offset included */
  void *image;      /* element i of the buffer starts as image[i % period] */
  int64_t period;
  void *after; /* an output's whole buffer after a call */
} operand;

typedef struct {
  operand_name name;
  bool transposed, conjugated;
} factor;

/* scale * left * right. */
typedef struct {
  value scale;
  factor left, right;
} term;

/* What the user chooses. The letters are those of BLAS, in lower case. */
typedef struct {
  const struct routine *routine;
  kiln_type type, output_type;
  kiln_type a_type; /* in a mixed product, else 0 */
  int64_t m, n, k, band, batch, offset;
  int64_t stride, padding; /* between a vector's elements, and after a matrix's columns */
  char transposition[2], side, triangle, diagonal;
  const data_kind *data; /* of a product's operands; null for values that are uniform in [-1, 1) */
  double beta;           /* NaN for the routine's default */
} choice;

typedef struct {
  choice is;
  value alpha, beta;
  operand operands[OPERAND_COUNT];
  term terms[2]; /* the output is their sum, plus beta times itself */
  kiln_window window;
  double flops; /* 0 where the rate is given in bytes */
  double bytes;
} problem;

/* One element of an operand. */
typedef struct {
  operand_name name;
  int64_t batch, row, column;
} position;

void problem_create(problem *p, choice is);
void problem_destroy(problem *p);

/* Whether the routine's signature has the letter. */
bool takes(const choice *is, char letter);

bool is_factorisation(const choice *is);
bool takes_stride(const choice *is);
bool takes_padding(const choice *is);
bool takes_data(const choice *is);

/* Whether the routine has any of the traits. */
bool has_trait(const choice *is, unsigned traits);

/* For the families: each adds an operand full of random data. `transposition` turns the stored matrix into one of rows
 * by columns. A structured matrix has the routine's triangle, band or packing. */
void add_vector(problem *p, operand_name name, operand_use use, kiln_type type, int64_t length);
void add_matrix(problem *p, operand_name name, operand_use use, int64_t rows, int64_t columns, char transposition);
void add_structured(problem *p, operand_name name, operand_use use, int64_t rows, int64_t columns, char transposition);

/* Replaces a stored element's random start. */
void set_element(problem *p, position at, value v);

/* An element of the whole matrix that an operand stands for, before the call and after it. */
value element_before(const problem *p, position at);
value element_after(const problem *p, position at);

bool is_stored(const kiln_matrix *view, int64_t row, int64_t column);
