/* Searches compare integer keys. Unlike |re| + |im|, a key cannot overflow, and unlike NaN it is ordered. */
#pragma once
#include "kernels/common/types.h"

#if IS_DOUBLE
#define KEY long
#define GREATEST_KEY LONG_MAX
#define KEY_OF_DOUBLING (1L << 52)
#else
#define KEY int
#define GREATEST_KEY INT_MAX
#define KEY_OF_DOUBLING (1 << 23)
#endif
typedef KEY key;

/* The key of a + b, for reals or vectors of them that are not negative or NaN. The bits of such a real grow with its
 * value. Where the sum overflows, half of it does not, and all other keys move down one binade to make room. */
#define KEY_OF_SUM(as_key, a, b)                                                                                       \
  (isinf((a) + (b)) ? as_key((a) * (real)0.5F + (b) * (real)0.5F) : as_key((a) + (b)) - KEY_OF_DOUBLING)

/* Orders numbers by |re| + |im|, with every NaN at GREATEST_KEY. Zero has the least key, which may be negative. */
INLINE key magnitude_key(number n) {
  real re = fabs(real_part(n)), im = fabs(imaginary_part(n));
  if (isnan(re + im))
    return GREATEST_KEY;
  return IS_COMPLEX ? KEY_OF_SUM(JOIN(as_, KEY), re, im) : JOIN(as_, KEY)(re);
}
