/* Named sets of shapes, with the targets that Kiln is held to. */
#pragma once

/* The targets for a CPU are set for PoCL, and those for a GPU for an H100 or H200. */
typedef struct {
  const char *arguments;
  const char *cpu_targets, *gpu_targets; /* "" for none; null leaves the row out on that kind of device */
} suite_row;

typedef struct {
  const char *name, *about;
  const suite_row *rows; /* ends with a null row */
} suite;

extern const suite SUITES[];
extern const int SUITE_COUNT;

/* Its index, or -1. */
int find_suite(const char *name);
