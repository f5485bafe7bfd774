#include "type.h"
#include <stdio.h>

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
      [KILN_I8] = {"I8", 'q', 1},
  };
  return &table[type > 0 && type <= KILN_I8 ? type : 0];
}

int type_size(kiln_type type) { return facts(type)->size; }
const char *type_name(kiln_type type) { return facts(type)->name; }
char type_letter(kiln_type type) { return facts(type)->letter; }

type_names name_types(type_choice choice) {
  type_names names = {""};
  size_t used = 0;
  type_choice rest = as_type_set(choice);
  for (kiln_type type = 0; rest >= TYPE_BIT(type) && type < 16; type++)
    if (rest & TYPE_BIT(type)) {
      rest &= ~TYPE_BIT(type);
      const char *joint = rest ? ", " : " or ";
      used += (size_t)snprintf(names.text + used, sizeof names.text - used, "%s%s", used ? joint : "", type_name(type));
      used = used < sizeof names.text ? used : sizeof names.text;
    }
  return names;
}

size_t kiln_type_size(kiln_type type) { return (size_t)type_size(type); }
