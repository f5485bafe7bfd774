#include "type.h"

typedef struct {
  const char *name;
  char letter;
  int size;
} type_facts;

static const type_facts *facts(kiln_type type) {
  static const type_facts table[] = {
      {"an unknown type", '?', 0},   [KILN_F16] = {"F16", 'h', 2}, [KILN_BF16] = {"BF16", 'b', 2},
      [KILN_F32] = {"F32", 's', 4},  [KILN_F64] = {"F64", 'd', 8}, [KILN_C32] = {"C32", 'c', 8},
      [KILN_C64] = {"C64", 'z', 16}, [KILN_I32] = {"I32", 'i', 4}, [KILN_I64] = {"I64", 'l', 8},
  };
  return &table[type_is_floating(type) || type_is_index(type) ? type : 0];
}

int type_size(kiln_type type) { return facts(type)->size; }
const char *type_name(kiln_type type) { return facts(type)->name; }
char type_letter(kiln_type type) { return facts(type)->letter; }
size_t kiln_type_size(kiln_type type) { return (size_t)type_size(type); }
