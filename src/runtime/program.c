#include "program.h"
#include "type.h"

static void append_letter(program *p, char letter) {
  if (p->options_length + 1 < sizeof p->options)
    p->options[p->options_length++] = letter;
  else
    p->options_length = sizeof p->options;
}

/* Every call formats its options, and snprintf() or a copy of unknown length would add a tenth to a small call. */
void append_value(program *p, int value) {
  char text[sizeof "=-2147483648"], *end = text + sizeof text, *first = end;
  unsigned rest = value < 0 ? 0U - (unsigned)value : (unsigned)value;
  do
    *--first = (char)('0' + rest % 10);
  while ((rest /= 10) > 0);
  if (value < 0)
    *--first = '-';
  *--first = '=';
  size_t length = p->options_length;
  while (first < end && length < sizeof p->options)
    p->options[length++] = *first++;
  p->options_length = length;
}

void limit_registers(program *p, const device *d, int registers) {
  if (d->nvidia_sm) {
    append_text(p, " -cl-nv-maxrregcount");
    append_value(p, registers);
  }
}

program make_program(const char *source, const char *routine, const char *variant, kiln_type type, kiln_type output) {
  program p = {.source = source};
  append_text(&p, "-DKERNEL=");
  const char *name = p.options + p.options_length;
  append_letter(&p, type_letter(type));
  append_text(&p, routine);
  if (variant) {
    append_letter(&p, '_');
    append_text(&p, variant);
  }
  memcpy(p.name, name, sizeof p.name - 1);
  define(&p, "TYPE", type);
  define(&p, "OUTPUT_TYPE", output);
  return p;
}

void use_fence(program *p, const device *d) {
  if (d->fence == FENCE_OPENCL_2)
    append_text(p, " -cl-std=CL2.0");
  if (d->fence == FENCE_OPENCL_3)
    append_text(p, " -cl-std=CL3.0");
}
