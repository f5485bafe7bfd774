/* Statuses, and the sentence that explains this thread's last one. */
#pragma once
#include "kiln.h"
#include "os/compiler.h"
#include <stdarg.h>

typedef struct {
  kiln_status status;
  char sentence[4096]; /* with room for the start of a build log */
} failure;

/* Describes a failure as "<subject>: <operand's name> <formatted text>". */
void failure_describe(failure *f, const char *subject, kiln_reason reason, kiln_operand operand, const char *format,
                      va_list arguments) PRINTF_LIKE(5, 0);

void failure_append(failure *f, const char *format, ...) PRINTF_LIKE(2, 3);

/* Makes a failure this thread's last error, logs it, and returns its status. */
kiln_status failure_report(const failure *f);

/* Describes and reports a failure of a call that is not a routine. */
kiln_status fail(const char *subject, kiln_reason reason, const char *format, ...) PRINTF_LIKE(3, 4);

const char *operand_name(kiln_operand operand);

/* The reason to give for an OpenCL error code. */
kiln_reason reason_for(cl_int error);
