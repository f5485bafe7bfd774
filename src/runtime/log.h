/* The KILN_LOG lines. */
#pragma once
#include "settings.h"

/* Writes one line to standard error if KILN_LOG asks for this level. */
void log_line(log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));
