#include "common.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void quit(int status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("kiln-bench: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  exit(status);
}

void *allocate(int64_t count, size_t size) {
  void *memory = calloc((size_t)max64(count, 1), size);
  if (!memory)
    quit(EXIT_FAILURE, "the host has no room for %.0f bytes", (double)count * (double)size);
  return memory;
}
