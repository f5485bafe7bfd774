/* Subtracts a finished strip of Cholesky's factor, times its own adjoint, from a tile. */
#pragma once
#include "kernels/common/warp.h"
#include "kernels/lapack/tile.h"

/* The strip lies in parts of DEPTH columns, and each of those by rows. */
#define DEPTH (USES_MMA ? 4 : STRIP * sizeof(number) < 16 ? STRIP : 16 / (int)sizeof(number))
typedef number strip_part[TILE_ROWS][DEPTH];

/* A band is the slots that span as many columns as a work-item's rows are apart. They have the same rows below the
 * diagonal. */
#define BAND_SLOTS (ROW_ITEMS / COLUMN_ITEMS < SLOTS ? ROW_ITEMS / COLUMN_ITEMS : SLOTS)
#define BAND_COLUMNS (BAND_SLOTS * COLUMN_ITEMS)
#define BANDS (SLOTS / BAND_SLOTS)

#if USES_MMA
/* Multiply-adds would wait for their operands from local memory. On tensor cores a lane loads only one depth of each of
 * its rows, and one column for each pair of slots. */
#define OWN_DEPTHS 1

INLINE int own_depth(int k) { return (uint)own_id() % DEPTH; }

/* Adds to two slots of two rows. Lane 4 g + q gives depth q of its rows, and of the g-th of its warp's 8 columns. */
INLINE double4 add_products(double4 sums, double first_row, double second_row, double column) {
  double s[4] = {sums.x, sums.y, sums.z, sums.w};
  __asm__("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
          : "+d"(s[0]), "+d"(s[1]), "+d"(s[2]), "+d"(s[3])
          : "d"(first_row), "d"(second_row), "d"(column));
  return (double4)(s[0], s[1], s[2], s[3]);
}

/* Rows are paired from the last. An odd one out is paired with itself. */
INLINE void update_band(tile a, const number beside[OWN_ROWS][1], int band, local const strip_part *part) {
  int given = lane_id() / 4;
  FOR_COUNT(pair, BAND_SLOTS / 2) {
    int c = band * BAND_SLOTS + 2 * pair;
    number above = (*part)[(c + given % 2) * COLUMN_ITEMS + column_item() / 4 * 4 + given / 2][own_depth(0)];
    FOR_COUNT(i, (OWN_ROWS + 1) / 2) {
      int r = OWN_ROWS - 1 - 2 * i, q = r > 0 && !is_unused(r - 1, c) ? r - 1 : r;
      if (!is_unused(r, c)) {
        double4 sums =
            add_products((double4)(a[q][c], a[q][c + 1], a[r][c], a[r][c + 1]), beside[q][0], beside[r][0], above);
        a[q][c] = sums.x;
        a[q][c + 1] = sums.y;
        a[r][c] = sums.z;
        a[r][c + 1] = sums.w;
      }
    }
  }
}
#else
#define OWN_DEPTHS DEPTH

INLINE int own_depth(int k) { return k; }

INLINE void update_band(tile a, const number beside[OWN_ROWS][DEPTH], int band, local const strip_part *part) {
  FOR_COUNT(i, BAND_SLOTS) {
    int c = band * BAND_SLOTS + i;
    FOR_COUNT(k, DEPTH) {
      number above = conjugate_if(true, (*part)[column_of(c)][k]);
      FOR_OWN_ROWS(r) {
        if (!is_unused(r, c))
          a[r][c] = multiply_add(beside[r][k], above, a[r][c]);
      }
    }
  }
}
#endif

/* Takes the bands from `first`. Their finished rows and columns get values of no use. */
INLINE void update_tile(tile a, int first, local const strip_part *strip) {
  NO_UNROLL
  for (int part = 0; part < STRIP / DEPTH; part++) {
    number beside[OWN_ROWS][OWN_DEPTHS];
    FOR_OWN_ROWS(r) {
      FOR_COUNT(k, OWN_DEPTHS) { beside[r][k] = -strip[part][row_of(r)][own_depth(k)]; }
    }
    FOR_CONSTANTS(band, first, BANDS, BANDS, update_band(a, beside, band, strip + part));
  }
}
