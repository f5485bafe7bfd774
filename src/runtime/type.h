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
static inline kiln_type type_arithmetic(kiln_type type) { return type_is_16_bit(type) ? KILN_F32 : type; }

/* The type of an element's real part. */
static inline kiln_type type_real(kiln_type type) {
  if (!type_is_complex(type))
    return type;
  return type == KILN_C32 ? KILN_F32 : KILN_F64;
}

/* The type to expect of an output that may be written in the arithmetic type instead of the inputs' own. */
static inline kiln_type type_or_wider(kiln_type inputs, kiln_type output) {
  return output == type_arithmetic(inputs) ? output : inputs;
}

/* The type to expect of indices, which may be I32 or I64. */
static inline kiln_type index_type(kiln_type given) { return given == KILN_I64 ? KILN_I64 : KILN_I32; }

/* In bytes, or 0 for an unknown type. */
int type_size(kiln_type type);

const char *type_name(kiln_type type);

/* The letter that starts a kernel's name. */
char type_letter(kiln_type type);
