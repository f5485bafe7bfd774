/* Sizes as people write them. */
#pragma once
#include "integer.h"
#include "text.h"
#include <stdlib.h>

/* A whole number of bytes, with an optional binary unit as in 256M, 256 MB or 256MiB; -1 for any other text. */
static inline int64_t parse_size(const char *text) {
  static const char prefixes[] = "kmgt";
  char *unit;
  int64_t size = strtoll(text, &unit, 10);
  unit += strspn(unit, " \t");
  const char *prefix = *unit ? strchr(prefixes, lower_case(*unit)) : NULL;
  if (prefix) {
    size = saturating_product(size, INT64_C(1024) << (10 * (prefix - prefixes)));
    unit += 1 + (lower_case(unit[1]) == 'i');
  }
  return *text >= '0' && *text <= '9' && (!*unit || equals_any_case(unit, "B")) ? size : -1;
}
