#include "log.h"
#include <stdarg.h>
#include <stdio.h>

void log_line(log_level level, const char *format, ...) {
  if (current_settings()->log < level)
    return;
  va_list arguments;
  va_start(arguments, format);
  flockfile(stderr);
  fputs("kiln: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  funlockfile(stderr);
  va_end(arguments);
}
