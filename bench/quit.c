#include "quit.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void quit(int status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs(TOOL_NAME ": ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  exit(status);
}

void quit_on_error(int error, const char *failure, const char *path) {
  if (error)
    quit(EXIT_FAILURE, "%s %s: %s", failure, path, strerror(error));
}
