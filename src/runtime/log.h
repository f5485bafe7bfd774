/* The KILN_LOG lines. */
#pragma once
#include "os/compiler.h"
#include "settings.h"

/* Writes one line to standard error if KILN_LOG asks for this level. */
void log_line(log_level level, const char *format, ...) PRINTF_LIKE(2, 3);
