#include "options.h"
#include "os/compiler.h"
#include "os/os.h"
#include "os/text.h"
#include <stdatomic.h>
#include <stdlib.h>

static host_options options;
static atomic_bool are_read;

static void read_options(void) {
  char text[64];
  trimmed_variable("KILN_OFFLOAD", text, sizeof text);
  if (equals_any_case(text, "always"))
    options.mode = OFFLOAD_ALWAYS;
  else if (equals_any_case(text, "never"))
    options.mode = OFFLOAD_NEVER;
  else if (*text && !equals_any_case(text, "auto"))
    fprintf(stderr, "kiln: KILN_OFFLOAD is \"%s\", not auto, always or never; using auto\n", text);

  if (*trimmed_variable("KILN_LOG", text, sizeof text)) /* runtime/settings.c refuses an unknown word */
    options.log = contains_any_case(text, "calls") ? LOG_CALLS : LOG_BUILDS;
  options.reporting_process = (int)strtol(trimmed_variable("KILN_REPORT", text, sizeof text), NULL, 10);
  options.reports = options.reporting_process > 0;
  are_read = true;
}

/* Another library's constructor may call BLAS before this library's has run. */
const host_options *current_options(void) {
  static os_once once = OS_ONCE_INIT;
  if (!are_read)
    os_call_once(&once, read_options);
  return &options;
}

AT_LOAD static void read_options_at_load(void) { current_options(); }
