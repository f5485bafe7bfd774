#include "scale.h"
#include "fixture.h"
#include <stdlib.h>
#include <string.h>

enum { LEAST_HALVED = 32 };

static int64_t limit_in(const char *variable) {
  const char *text = getenv(variable);
  if (!text)
    return INT64_MAX;
  char *end;
  int64_t limit = strtoll(text, &end, 10);
  if (*end || limit < 1)
    fail_msg("%s is \"%s\", not a positive number", variable, text);
  return limit;
}

static int64_t most_elements(void) { return limit_in("KILN_TEST_ELEMENTS"); }
bool sizes_are_shrunk(void) { return most_elements() < INT64_MAX; }
static int64_t halved(int64_t size) { return size < LEAST_HALVED ? size : size - size / 16 * 8; }

static bool is_too_large(shape s) {
  int64_t side = max64(max64(s.m, s.n), s.k), elements = max64(s.m * s.n, max64(s.m, s.n) * s.k);
  return side >= LEAST_HALVED && (elements > most_elements() || side > here.device.longest_side);
}

shape shrunk_product(int64_t m, int64_t n, int64_t k) {
  shape s = {m, n, k};
  while (sizes_are_shrunk() && is_too_large(s))
    s = (shape){halved(s.m), halved(s.n), halved(s.k)};
  return s;
}

int64_t shrunk_length(int64_t length, int64_t members) {
  while (length >= LEAST_HALVED && length * members > most_elements())
    length = halved(length);
  return length;
}

void needs_full_size(void) {
  if (sizes_are_shrunk()) {
    print_message("Skipping: this needs sizes that KILN_TEST_ELEMENTS rules out.\n");
    skip();
  }
}

size_t case_step(size_t count) { return (size_t)max64((int64_t)count / limit_in("KILN_TEST_CASES"), 1); }

size_t first_case(size_t count) {
  static size_t turn;
  return ++turn % case_step(count);
}

bool type_is_wanted(kiln_type type) {
  const char *wanted = getenv("KILN_TEST_TYPES"), *name = type_name(type);
  for (const char *at = wanted; at && (at = strstr(at, name)); at++)
    if (at == wanted || at[-1] == ',')
      return true;
  return !wanted;
}
