#include "shares.h"
#include <stdio.h>
#include <stdlib.h>

char shared_test_mark;
static bool is_shared;
static size_t shared_tests, next_turn;

/* A share that is misspelt must not pass by running nothing. */
static bool is_turn(size_t turn) {
  const char *text = getenv("KILN_TEST_SHARE");
  if (!text)
    return true;
  char *end;
  size_t share = strtoul(text, &end, 10), shares = *end == '/' ? strtoul(end + 1, &end, 10) : 0;
  if (*end || share >= shares) {
    fprintf(stderr, "KILN_TEST_SHARE is \"%s\", not i/n with i from 0 to n - 1\n", text);
    exit(EXIT_FAILURE);
  }
  return turn % shares == share;
}

bool takes_test(size_t index, const void *initial_state) {
  return is_turn(index) || initial_state == &shared_test_mark;
}

/* Every process begins the same shared tests, so they count alike even if one of them has left a test early. */
void begin_sharing(const void *initial_state) {
  is_shared = initial_state == &shared_test_mark;
  next_turn = shared_tests += is_shared;
}

bool is_own_share(void) { return !is_shared || is_turn(next_turn++); }
