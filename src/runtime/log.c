#include "log.h"
#include <stdarg.h>
#include <stdio.h>

void log_line(log_level level, const char *format, ...) {
  if (current_settings()->log < level)
    return;
  char line[5000]; /* written in one call, so that the lines of threads do not mix */
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  fprintf(stderr, "kiln: %s\n", line);
}
