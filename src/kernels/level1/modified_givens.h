/* The five parameters of a modified Givens rotation H: a flag that says which entries are stored, and H by columns. */
#pragma once

enum { FLAG, H11, H21, H12, H22, GIVENS_PARAMETERS };

enum {
  FLAG_IDENTITY = -2,
  FLAG_FULL = -1,
  FLAG_OFF_DIAGONAL = 0, /* H11 and H22 are 1 */
  FLAG_DIAGONAL = 1,     /* H12 is 1 and H21 is -1 */
};
