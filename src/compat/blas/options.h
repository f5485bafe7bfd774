/* The KILN_ variables that concern this library, read once. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef enum { OFFLOAD_AUTO, OFFLOAD_ALWAYS, OFFLOAD_NEVER } offload_mode;
typedef enum { LOG_NOTHING, LOG_BUILDS, LOG_CALLS } log_level;

typedef struct {
  offload_mode mode;
  log_level log;
  bool reports;
  int reporting_process; /* the one that kiln-run started */
} host_options;

const host_options *current_options(void);

#define LOG(level, format, ...)                                                                                        \
  (current_options()->log >= (level) ? fprintf(stderr, "kiln: " format "\n", __VA_ARGS__) : 0)
