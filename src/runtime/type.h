/* The properties of element types. */
#pragma once
#include "kiln.h"
#include <stdbool.h>

static inline bool type_is_floating(kiln_type type) { return type >= KILN_F16 && type <= KILN_C64; }
static inline bool type_is_index(kiln_type type) { return type == KILN_I32 || type == KILN_I64; }
static inline bool type_is_16_bit(kiln_type type) { return type == KILN_F16 || type == KILN_BF16; }
static inline bool type_is_complex(kiln_type type) { return type == KILN_C32 || type == KILN_C64; }
static inline bool type_is_double(kiln_type type) { return type == KILN_F64 || type == KILN_C64; }

/* The real numbers in one element. */
static inline int type_parts(kiln_type type) { return type_is_complex(type) ? 2 : 1; }

/* The type that arithmetic is done in. */
static inline kiln_type type_arithmetic(kiln_type type) {
  return type_is_16_bit(type) ? KILN_F32 : type == KILN_I8 ? KILN_I32 : type;
}

/* Whether an element has to be widened before any arithmetic. */
static inline bool type_is_widened(kiln_type type) { return type_arithmetic(type) != type; }

/* The type of alpha and beta. An I8 product's follow its output. */
static inline kiln_type type_of_scalars(kiln_type input, kiln_type output) {
  return input == KILN_I8 ? type_arithmetic(output) : input;
}

/* The type of an element's real part. */
static inline kiln_type type_real(kiln_type type) {
  if (!type_is_complex(type))
    return type;
  return type == KILN_C32 ? KILN_F32 : KILN_F64;
}

/* The types that an operand may have: one kiln_type, or a set with a bit for each type. Those bits start at bit 8, so
 * that a set is never taken for a single type. */
typedef int32_t type_choice;

#define TYPE_BIT(type) (1 << (8 + (type)))

enum {
  REAL_TYPES = TYPE_BIT(KILN_F16) | TYPE_BIT(KILN_BF16) | TYPE_BIT(KILN_F32) | TYPE_BIT(KILN_F64),
  COMPLEX_TYPES = TYPE_BIT(KILN_C32) | TYPE_BIT(KILN_C64),
  INDEX_TYPES = TYPE_BIT(KILN_I32) | TYPE_BIT(KILN_I64),
};

/* A caller's type may be any number, which must not become a shift. */
static inline type_choice as_type_set(type_choice choice) {
  return choice >= TYPE_BIT(0) ? choice : TYPE_BIT(choice > 0 && choice < 16 ? choice : 0);
}

static inline type_choice either_type(type_choice a, type_choice b) { return as_type_set(a) | as_type_set(b); }

static inline bool type_fits(kiln_type type, type_choice choice) {
  return type < TYPE_BIT(0) && as_type_set(type) & as_type_set(choice);
}

/* The given type if it fits. Otherwise the whole choice, so that the check on the operand can name all of it. */
static inline type_choice type_among(kiln_type given, type_choice choice) {
  return type_fits(given, choice) ? given : choice;
}

/* For an output that may be written in the arithmetic type instead of the inputs' own. */
static inline type_choice type_or_wider(type_choice inputs, kiln_type output) {
  return type_among(output, either_type(inputs, type_arithmetic(inputs)));
}

static inline type_choice index_type(kiln_type given) { return type_among(given, INDEX_TYPES); }

/* Such as "F16, BF16 or F32". */
typedef struct {
  char text[128];
} type_names;

type_names name_types(type_choice choice);

/* In bytes, or 0 for an unknown type. */
int type_size(kiln_type type);

const char *type_name(kiln_type type);

/* The letter that starts a kernel's name. */
char type_letter(kiln_type type);
