#include "tables.h"
#include "os/os.h"
#include <string.h>

/* The factor has no divisor in common with the modulus. */
static int inverse_of(int factor, int modulus) {
  int x = 0;
  while (x * factor % modulus != 1)
    x++;
  return x;
}

static int root_of_minus_one(int modulus) {
  int root = 1;
  while (root * root % modulus != modulus - 1)
    root++;
  return root;
}

/* `unit` is what the imaginary unit becomes in this plane. */
static plane_weights weights_for(int modulus, int unit, int parts) {
  plane_weights w = {.modulus = modulus, .reciprocal = (int32_t)(((INT64_C(1) << 32) + modulus - 1) / modulus)};
  int excess = 0;
  for (int part = 0; part < parts; part++) {
    uint32_t words[2] = {0};
    for (int byte = 0, weight = part ? unit : 1; byte < 8; byte++, weight = weight * 256 % modulus) {
      words[byte / 4] |= (uint32_t)weight << byte % 4 * 8;
      excess += byte == 7 ? weight : 0;
    }
    memcpy(w.weights[part], words, sizeof words);
  }
  w.bias = 2 * modulus - excess + 128;
  return w;
}

/* Adds a factor times all the moduli but one, which may be none, to the low or high halves of the words. */
static void add_limbs(int32_t words[LIMBS], bool high, int factor, const int *moduli, int count, int left_out) {
  uint32_t limbs[LIMBS] = {(uint32_t)factor};
  for (int m = 0; m < count; m++)
    for (uint32_t limb = 0, carry = 0; limb < LIMBS && m != left_out; limb++, carry >>= 16) {
      carry += limbs[limb] * (uint32_t)moduli[m];
      limbs[limb] = carry & 0xffff;
    }
  for (int limb = 0; limb < LIMBS; limb++)
    words[limb] |= (int32_t)(limbs[limb] << (high ? 16 : 0));
}

/* A plane's weight is a multiple of all the other moduli. For its own modulus it is 1 if the numbers are real. If the
 * plane holds x + y i with i as `unit`, it is 1 / 2 for x and 1 / (2 unit) for y, so that a pair adds up to each. */
static residue_tables make_residue_tables(bool is_complex) {
  static const int real_moduli[] = {REAL_MODULI}, complex_moduli[] = {COMPLEX_MODULI};
  const int *moduli = is_complex ? complex_moduli : real_moduli;
  residue_tables t = {0};
  int parts = is_complex ? 2 : 1, planes = plane_count(is_complex), count = planes / parts;
  for (int plane = 0; plane < planes; plane++) {
    int m = plane / parts, modulus = moduli[m], others = parts;
    int root = is_complex ? root_of_minus_one(modulus) : 0, unit = plane % parts ? modulus - root : root;
    for (int other = 0; other < count; other++)
      others = other == m ? others : others * moduli[other] % modulus;
    t.conversion.planes[plane] = weights_for(modulus, unit, parts);
    for (int part = 0; part < parts; part++)
      add_limbs(t.reconstruction.weights[part][plane / 2], plane % 2, inverse_of(others * (part ? unit : 1), modulus),
                moduli, count, m);
  }
  add_limbs(t.reconstruction.product, false, 1, moduli, count, -1);
  return t;
}

static residue_tables tables[2];

static void make_both(void) {
  tables[false] = make_residue_tables(false);
  tables[true] = make_residue_tables(true);
}

const residue_tables *residue_tables_for(bool is_complex) {
  static os_once once = OS_ONCE_INIT;
  os_call_once(&once, make_both);
  return &tables[is_complex];
}
