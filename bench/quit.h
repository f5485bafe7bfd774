/* How the tools end after an error. */
#pragma once
#include "os/compiler.h"
#include <stdlib.h>

enum { EXIT_BAD_USAGE = 2 };

/* Prints the tool's name and a message, and ends the process. */
_Noreturn void quit(int status, const char *format, ...) PRINTF_LIKE(2, 3);

/* Quits with "<failure> <path>: <the error's text>" unless the errno value is 0. */
void quit_on_error(int error, const char *failure, const char *path);
