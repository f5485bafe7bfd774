/* Ranges of consecutive indices. */
#pragma once
#include "kernels/common/types.h"

/* The indices from first to end - 1. It is empty if end <= first. */
typedef struct {
  long first, end;
} span;

INLINE span make_span(long first, long end) { return (span){first, end}; }
INLINE span span_from(long first, long length, long limit) { return make_span(first, min(first + length, limit)); }
INLINE span overlap(span a, span b) { return make_span(max(a.first, b.first), min(a.end, b.end)); }
INLINE int length_of(span s) { return s.end - s.first; }
INLINE bool is_empty(span s) { return s.end <= s.first; }
INLINE bool holds(span s, long i) { return i >= s.first && i < s.end; }

/* Block `index` of the indices below `end`. */
INLINE span block_of(long index, long block, long end) {
  return make_span(index * block, min((index + 1) * block, end));
}
