/* F64 and C64 products from exact INT8 products, after Ozaki, Uchino and Imamura. Both compilers read this file.
 *
 * Each row of A and column of B is scaled by a power of two, to a 2-norm just under 2^54.5, and rounded to integers.
 * Every element of their product is then an integer under 2^109 in size. It is found from its residues for some coprime
 * moduli of at most 256, whose product is over 2^110, by the Chinese remainder theorem. Those residues come from one
 * INT8 product for each modulus. The only errors are the rounding to integers, which residue_survey.cl bounds, and the
 * result's own rounding to F64.
 *
 * The moduli for complex numbers each have a square root j of -1. Then x + y i maps to the pair x + y j and x - y j,
 * and pairs multiply element by element. So a complex product takes two INT8 products for each modulus, and not four.
 *
 * One modulus, or one member of its pair, is a "plane" of an operand or of the product. */
#pragma once
#include "kernels/gemm/layout.h"

#define REAL_MODULI 256, 255, 253, 251, 247, 241, 239, 233, 229, 227, 223, 217, 211, 199
#define COMPLEX_MODULI 241, 233, 229, 221, 205, 197, 193, 181, 173, 157, 149, 137, 113, 109, 101

enum {
  REAL_PLANES = 14,
  COMPLEX_PLANES = 2 * 15,
  NORM_SQUARE_EXPONENT = 109,
  LEAST_RESIDUE_DEPTH = 64,     /* from which the error bound has room for the rounding */
  MOST_RESIDUE_DEPTH = 1 << 15, /* of one INT8 product, whose sums must stay within 2^29 */
  SURVEY_ROWS = 8,              /* that a group of the survey takes */
  RESIDUE_CHUNK = 8,            /* adjacent depths that a work-item converts */
  RESIDUE_GROUP_SIZE = 256,
};

/* What the survey leaves in scratch, in 32-bit words: the verdict, and then the exponent of each row's scale, A's rows
 * first. */
enum { SURVEY_VERDICT, SURVEY_SCALES };

/* How to find a plane's residue of an integer, from the 8 bytes of that integer plus 2^56. */
typedef struct {
  int32_t weights[2][2]; /* for each part, 256^byte times 1 or ±j, in a byte each */
  int32_t bias;          /* takes the 2^56 away again, and adds 128 */
  int32_t modulus, reciprocal, unused;
} plane_weights;

typedef struct {
  plane_weights planes[COMPLEX_PLANES];
} conversion_table;

/* Integers of 112 bits, in limbs of 16. Sums of their multiples by residues need no carries. */
enum { LIMBS = 7 };

typedef struct {
  int32_t weights[2][COMPLEX_PLANES / 2][LIMBS]; /* for each part of the result; a word has two planes' limbs */
  int32_t product[LIMBS], unused;                /* of the moduli */
} reconstruction_table;

/* Planes of rows of bytes, in scratch. */
typedef struct {
  int64_t offset, row_stride, plane_stride;
} plane_layout;

/* A panel's planes of the product, and the words of the survey that concern it. */
typedef struct {
  plane_layout planes;
  int64_t verdict_offset, row_scales_offset, column_scales_offset;
} product_place;
