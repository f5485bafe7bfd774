#pragma once

enum { EXIT_BAD_USAGE = 2 };

/* Prints a message and ends the process. */
_Noreturn void quit(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
