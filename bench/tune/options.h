/* The tuner's command line. */
#pragma once
#include <stdbool.h>

typedef struct {
  enum { TUNE, FIT, WARM } task;
  double minutes;
  const char *family, *type, *shape_class; /* null for all */
  bool keeps_to_profile;
  const char *table_path, *timings_path; /* null unless they are wanted */
  const char *worker_folder;             /* null unless this process is a worker of compile.h */
} request;

/* Quits on a fault, and after --help or --version. */
request parse_arguments(int argc, char **argv);
