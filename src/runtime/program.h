/* A program: one kernel's source, with the -D options that make it a routine's kernel for a type and a tiling. */
#pragma once
#include "device.h"
#include "settings.h"
#include <string.h>

typedef struct {
  const char *source;
  feature relies_on;     /* dropped from the call if this program fails to build or launch */
  bool needs_sm90a;      /* has PTX that only the sm_90a target takes */
  int spill_limit;       /* unless 0: if a work-item spills more bytes, the call plans for half the registers */
  double seconds;        /* an estimate for its next launch, or 0; see routine_launch() */
  char name[32];         /* of the kernel, such as sgemm_tile */
  char options[448];     /* without those that all of a device's programs share; padded with zeros */
  size_t options_length; /* the size of the array if they did not fit, and then the build fails */
} program;

/* Starts the program of kernel <type's letter><routine>_<variant>, or <type's letter><routine> without a variant. */
program make_program(const char *source, const char *routine, const char *variant, kiln_type type, kiln_type output);

/* Every call writes out its options again, as the key of the program cache. Inline, a literal costs a few stores, where
 * snprintf would cost a microsecond. */
static inline void append_text(program *p, const char *text) {
  size_t length = strlen(text);
  bool fits = p->options_length + length < sizeof p->options;
  if (fits)
    memcpy(p->options + p->options_length, text, length);
  p->options_length = fits ? p->options_length + length : sizeof p->options;
}

/* Adds =value. */
void append_value(program *p, int value);

/* Adds -Dname=value. Sizes belong in kernel arguments, or a sweep over sizes would keep compiling. */
static inline void define(program *p, const char *name, int value) {
  append_text(p, " -D");
  append_text(p, name);
  append_value(p, value);
}

/* Holds each work-item to this many registers on NVIDIA's compiler, so that enough groups share a compute unit. */
void limit_registers(program *p, const device *d, int registers);

/* Lets the kernel use common/fence.h, on a device that has a fence. */
void use_fence(program *p, const device *d);
