#include "common.h"
#include <stdlib.h>

void *allocate(int64_t count, size_t size) {
  void *memory = calloc((size_t)max64(count, 1), size);
  if (!memory)
    quit(EXIT_FAILURE, "the host has no room for %.0f bytes", (double)count * (double)size);
  return memory;
}
