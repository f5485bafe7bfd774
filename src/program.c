/* Options are rebuilt on every call to look the program up, so this avoids snprintf, which would cost a microsecond. */
#include "program.h"
#include "type.h"
#include <string.h>

/* Options are the library's own literals. Should they ever be cut short, the build fails and shows them. */
static void append(program *p, const char *text) {
  size_t length = p->options_length;
  while (*text && length < sizeof p->options - 1)
    p->options[length++] = *text++;
  p->options_length = length;
}

static void append_setting(program *p, const char *prefix, const char *name, int value) {
  char text[16], *start = text + sizeof text;
  unsigned rest = value < 0 ? 0U - (unsigned)value : (unsigned)value;
  *--start = '\0';
  do
    *--start = (char)('0' + rest % 10);
  while (rest /= 10);
  if (value < 0)
    *--start = '-';
  *--start = '=';
  append(p, prefix);
  append(p, name);
  append(p, start);
}

void define(program *p, const char *name, int value) { append_setting(p, " -D", name, value); }

void limit_registers(program *p, const device *d, int registers) {
  if (d->nvidia_sm)
    append_setting(p, " ", "-cl-nv-maxrregcount", registers);
}

program make_program(const char *source, const char *routine, const char *variant, kiln_type type, kiln_type output) {
  program p = {.source = source};
  append(&p, "-DKERNEL=");
  const char *name = p.options + p.options_length;
  append(&p, (char[]){type_letter(type), '\0'});
  append(&p, routine);
  if (variant) {
    append(&p, "_");
    append(&p, variant);
  }
  memcpy(p.name, name, strnlen(name, sizeof p.name - 1));
  define(&p, "TYPE", type);
  define(&p, "OUTPUT_TYPE", output);
  return p;
}

void use_fence(program *p, const device *d) {
  if (d->fence == FENCE_OPENCL_2)
    append(p, " -cl-std=CL2.0");
  if (d->fence == FENCE_OPENCL_3)
    append(p, " -cl-std=CL3.0");
}
