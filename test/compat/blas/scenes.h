/* A test program is a list of scenes, and its argument names the one to run. */
#pragma once
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *name;
  bool (*run)(void);
} scene;

// clang-format off
#define SCENE(function) {#function, function}
// clang-format on

#define CHECK(condition)                                                                                               \
  do {                                                                                                                 \
    if (!(condition))                                                                                                  \
      return fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition) < 0;                             \
  } while (0)

/* The list ends with a null name. Several scenes may share a process, and so its compiled kernels. */
static inline int run_scenes(const scene *scenes, int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    const scene *s = scenes;
    while (s->name && strcmp(s->name, argv[i]) != 0)
      s++;
    if (!s->name || !s->run())
      return EXIT_FAILURE;
  }
  return argc > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
