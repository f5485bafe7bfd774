/* The diagonal blocks of TRMM and TRSM on a CPU. A core packs a block, and applies it to one strip of columns after
 * another. Vectors run along the strip's rows, so each lane does plain substitution on a column of its own. */
// lint-options: -DTYPE=1 -DOUTPUT_TYPE=1 -DSOURCE_TYPE=3 -DORDER=128 -DLANES=8 -DTILE_VECTORS=2 -DSOLVES=1
// lint-options: -DTYPE=6 -DOUTPUT_TYPE=6 -DORDER=64 -DLANES=8 -DTILE_VECTORS=4 -DSOLVES=0
#include "level3/cpu_square.h"
#include "level3/diagonal.h"

/* Rows whose sums are in registers together. */
#define BAND 4
#define STRIP_COLUMNS (TILE_VECTORS * LANE_ELEMENTS)

/* A column of one band of the triangle. The bands follow each other, each as wide as its last row. */
typedef struct {
  number at[BAND];
} band_column;

#define BAND_START(first) ((first) * ((first) + BAND) / (2 * BAND))

typedef struct {
  lanes at[TILE_VECTORS];
} strip_row;

SHARED void pack_triangle(band_column *packed, triangle t) {
  for (int first = 0; first < t.order; first += BAND) {
    int whole_columns = first + BAND <= t.order ? first : 0;
    PLAIN_LOOP
    for (int p = 0; p < whole_columns; p++, packed++) {
      UNROLL
      for (int i = 0; i < BAND; i++)
        packed->at[i] = stored_at(t, first + i, p);
    }
    PLAIN_LOOP
    for (int p = whole_columns; p < first + BAND; p++, packed++) {
      UNROLL
      for (int i = 0; i < BAND; i++)
        packed->at[i] = triangle_element(t, first + i, p);
    }
  }
}

/* sum + a b, or sum - a b if the kernel solves. */
INLINE strip_row add_term(number a, strip_row b, strip_row sum) {
  UNROLL
  for (int v = 0; v < TILE_VECTORS; v++) {
    lanes term = SOLVES ? -b.at[v] : b.at[v];
    sum.at[v] = fma((lanes)real_part(a), term, sum.at[v]);
    if (IS_COMPLEX)
      sum.at[v] = fma((lanes)imaginary_part(a), swap_parts(term) * alternate(-1, 1), sum.at[v]);
  }
  return sum;
}

/* divide() of each number. */
INLINE lanes divide_lanes(lanes v, number divisor) {
  real re = real_part(divisor), im = imaginary_part(divisor);
  if (im == 0)
    return v / re;
  bool turns = fabs(re) < fabs(im);
  real larger = turns ? im : re, smaller = turns ? -re : im, ratio = smaller / larger;
  v = turns ? swap_parts(v) * alternate(1, -1) : v;
  return fma(swap_parts(v), alternate(ratio, -ratio), v) / fma(smaller, ratio, larger);
}

INLINE void apply_band(strip_row *rows, const band_column *band, int first) {
  strip_row sums[BAND] = {0};
  UNROLL
  for (int i = 0; i < BAND; i++)
    if (SOLVES)
      sums[i] = rows[first + i];
  _Pragma("unroll 2") for (int p = 0; p < first; p++) {
    UNROLL
    for (int i = 0; i < BAND; i++)
      sums[i] = add_term(band[p].at[i], rows[p], sums[i]);
  }
  UNROLL
  for (int p = 0; p < BAND; p++) {
    number diagonal = band[first + p].at[p];
    UNROLL
    for (int v = 0; v < TILE_VECTORS; v++)
      sums[p].at[v] = SOLVES ? divide_lanes(sums[p].at[v], diagonal)
                             : scale_add_lanes(diagonal, rows[first + p].at[v], sums[p].at[v]);
    UNROLL
    for (int i = 0; i < BAND; i++)
      if (i > p)
        sums[i] = add_term(band[first + p].at[i], SOLVES ? sums[p] : rows[first + p], sums[i]);
    rows[first + p] = sums[p];
  }
}

/* A product goes up from the last band, so that the rows that each band needs are still unchanged. */
SHARED void apply_triangle(strip_row *rows, const band_column *packed, int order) {
  int bands = (order + BAND - 1) / BAND;
  NO_UNROLL
  for (int turn = 0; turn < bands; turn++) {
    int first = (SOLVES ? turn : bands - 1 - turn) * BAND;
    apply_band(rows, packed + BAND_START(first), first);
  }
}

/* A strip is stored as rows, so its squares are those of the matrix's transpose. */
SHARED void load_strip(strip_row *rows, triangle t, number factor, global const source_element *from,
                       const matrix_layout *source, int columns) {
  for (int top = 0; top < t.order; top += LANE_ELEMENTS) {
    NO_UNROLL
    for (int v = 0, left = 0; v < TILE_VECTORS; v++, left += LANE_ELEMENTS) {
      lanes square[LANE_ELEMENTS];
      load_square(square, from + top * source->row_stride + left * source->column_stride, source->column_stride,
                  source->row_stride, clamp(columns - left, 0, LANE_ELEMENTS), min(t.order - top, LANE_ELEMENTS));
      UNROLL
      for (int i = 0; i < LANE_ELEMENTS; i++)
        rows[row_as_stored(t, top + i)].at[v] = SOLVES ? scale_lanes(factor, square[i]) : square[i];
    }
  }
}

SHARED void store_strip(const strip_row *rows, triangle t, number factor, global target_element *to,
                        const matrix_layout *target, int columns) {
  for (int top = 0; top < t.order; top += LANE_ELEMENTS) {
    NO_UNROLL
    for (int v = 0, left = 0; left < columns; v++, left += LANE_ELEMENTS) {
      lanes square[LANE_ELEMENTS];
      UNROLL
      for (int i = 0; i < LANE_ELEMENTS; i++) {
        lanes result = rows[row_as_stored(t, top + i)].at[v];
        square[i] = SOLVES ? result : scale_lanes(factor, result);
      }
      store_square(square, to + top * target->row_stride + left * target->column_stride, target->column_stride,
                   target->row_stride, min(columns - left, LANE_ELEMENTS), min(t.order - top, LANE_ELEMENTS));
    }
  }
}

kernel GROUP_OF(1) void KERNEL(DIAGONAL_PARAMETERS) {
  band_column packed[BAND_START(ORDER)];
  /* The last square of an upper triangle that ends within one lies before the strip. */
  strip_row padded_rows[LANE_ELEMENTS + ORDER], *rows = padded_rows + LANE_ELEMENTS;
  long strips = (source.columns + STRIP_COLUMNS - 1) / STRIP_COLUMNS, blocks = (a.rows + ORDER - 1) / ORDER;
  long core = get_group_id(0), cores = get_num_groups(0), jobs = members * blocks * strips;
  for (long job = jobs * core / cores, end = jobs * (core + 1) / cores; job < end;) {
    long member = job / strips / blocks, top = job / strips % blocks * ORDER;
    triangle t = triangle_at(a_buffer, a, member, top);
    number factor = SCALAR_VALUE(alpha, member);
    if (!is_zero(factor))
      pack_triangle(packed, t);
    for (int i = t.order; i % BAND; i++)
      rows[i] = (strip_row){0};
    for (long left = job % strips * STRIP_COLUMNS; left < source.columns && job < end; left += STRIP_COLUMNS, job++) {
      int columns = min(source.columns - left, (long)STRIP_COLUMNS);
      load_strip(rows, t, scales ? factor : make_number(1, 0),
                 source_buffer + matrix_start(source, member) + top * source.row_stride + left * source.column_stride,
                 &source, is_zero(factor) ? 0 : columns);
      apply_triangle(rows, packed, is_zero(factor) ? 0 : t.order);
      store_strip(rows, t, factor,
                  target_buffer + matrix_start(target, member) + top * target.row_stride + left * target.column_stride,
                  &target, columns);
    }
  }
}
