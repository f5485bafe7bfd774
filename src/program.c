#include "program.h"
#include "type.h"

static void append_letter(program *p, char letter) {
  if (p->options_length + 1 < sizeof p->options)
    p->options[p->options_length++] = letter;
  else
    p->options_length = sizeof p->options;
}

static void append_digits(program *p, unsigned value) {
  if (value >= 10)
    append_digits(p, value / 10);
  append_letter(p, (char)('0' + value % 10));
}

void append_value(program *p, int value) {
  append_letter(p, '=');
  if (value < 0)
    append_letter(p, '-');
  append_digits(p, value < 0 ? 0U - (unsigned)value : (unsigned)value);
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
