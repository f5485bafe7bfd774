/* The diagonal blocks of TRMM and TRSM on a CPU. A core packs a block, and applies it to one strip of columns after
 * another. Vectors run along the strip's rows, so each lane does plain substitution on a column of its own. */
// lint-options: -DTYPE=1 -DOUTPUT_TYPE=1 -DSOURCE_TYPE=3 -DLANES=8 -DTILE_VECTORS=2 -DSOLVES=1
// lint-options: -DTYPE=6 -DOUTPUT_TYPE=6 -DLANES=8 -DTILE_VECTORS=4 -DSOLVES=0
#include "level3/cpu_tile.h"
#include "level3/diagonal.h"

/* Rows whose sums are in registers together. */
#define BAND TILE_COLUMNS
#define GROUP_ROWS (8 * BAND)
#define STRIP_COLUMNS TILE_ROWS

/* A column of one band of the triangle. The bands follow each other, each as wide as its last row. */
typedef struct {
  number at[BAND];
} band_column;

#define BAND_START(first) ((first) * ((first) + BAND) / (2 * BAND))

typedef struct {
  lanes at[TILE_VECTORS];
} strip_row;

INLINE void pack_columns(global band_column *band, triangle t, int first, int begin, int end) {
  int p = begin;
  PLAIN_LOOP
  for (; p < (first + BAND <= t.order ? min(end, first) : 0); p++) {
    UNROLL
    for (int i = 0; i < BAND; i++)
      band[p].at[i] = stored_at(t, first + i, p);
  }
  PLAIN_LOOP
  for (; p < min(end, t.order); p++) {
    band[p] = (band_column){0};
    PLAIN_LOOP
    for (int row = max(first, p); row < min(first + BAND, t.order); row++)
      band[p].at[row - first] = triangle_element(t, row, p);
  }
}

/* Packs every so many groups of bands, along its rows or down a few columns at a time, as the triangle lies. */
SHARED void pack_triangle(global band_column *packed, const triangle *source, int share, int shares) {
  triangle t = *source;
  for (int top = share * GROUP_ROWS; top < t.order; top += shares * GROUP_ROWS) {
    int bottom = min(top + GROUP_ROWS, t.order), width = abs(t.column_stride) == 1 ? bottom + BAND : BAND;
    for (int left = 0; left < bottom; left += width)
      for (int first = max(top, left); first < bottom; first += BAND)
        pack_columns(packed + BAND_START(first), t, first, left, min(left + width, first + BAND));
  }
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

/* The micro-kernel sums the terms of the rows above the band. The band's own triangle follows in registers. */
INLINE void apply_band(global strip_row *rows, global const band_column *band, int first, int order, stream ahead) {
  panel above = {(global const number *)rows, 1, STRIP_COLUMNS}, factors = {band->at, 1, BAND};
  tile sums = multiply_tile(TILE_VECTORS, above, factors, BAND, first, ahead);
  UNROLL
  for (int p = 0; p < BAND; p++) {
    if (first + p >= order)
      continue;
    band_column column = band[first + p];
    UNROLL
    for (int v = 0; v < TILE_VECTORS; v++) {
      lanes x = rows[first + p].at[v];
      if (SOLVES)
        x = divide_lanes(x - sums.at[p][v], column.at[p]);
      rows[first + p].at[v] = SOLVES ? x : scale_add_lanes(column.at[p], x, sums.at[p][v]);
      UNROLL
      for (int i = 0; i < BAND; i++)
        if (i > p)
          sums.at[i][v] = multiply_add_lanes(column.at[i], x, sums.at[i][v]);
    }
  }
}

/* A product goes up from the last band, so that the rows that each band needs are still unchanged. Meanwhile the
 * longest bands prefetch the next strip: a column each, or all of it if it lies by rows. */
SHARED void apply_triangle(global strip_row *rows, global const band_column *packed, int order,
                           global const source_element *next, const matrix_layout *source) {
  int bands = (order + BAND - 1) / BAND, runs = source->row_stride == 1 ? STRIP_COLUMNS : 1;
  NO_UNROLL
  for (int turn = 0; turn < bands; turn++) {
    int run = SOLVES ? bands - 1 - turn : turn, first = (bands - 1 - run) * BAND;
    stream ahead = {(global const char *)(next + run * source->column_stride), source->row_stride * sizeof *next};
    apply_band(rows, packed + BAND_START(first), first, order,
               run < runs ? ahead : (stream){(global const char *)rows, 0});
  }
}

/* The first row and the vector of a strip's next square, in the order in which the matrix lies. */
INLINE int2 square_after(int2 at, int order, long row_stride) {
  if (row_stride == 1)
    return at.x + LANE_ELEMENTS < order ? at + (int2)(LANE_ELEMENTS, 0) : (int2)(0, at.y + 1);
  return at.y + 1 < TILE_VECTORS ? at + (int2)(0, 1) : (int2)(at.x + LANE_ELEMENTS, 0);
}

#define FOR_EACH_SQUARE(at, order, row_stride)                                                                         \
  for (int2 at = 0; (at).x < (order) && (at).y < TILE_VECTORS; (at) = square_after(at, order, row_stride))

/* A strip is kept as rows, so its squares are those of the matrix's transpose. */
SHARED void load_strip(global strip_row *rows, triangle t, number factor, global const source_element *from,
                       long row_stride, long column_stride, int columns) {
  FOR_EACH_SQUARE(at, t.order, row_stride) {
    int left = at.y * LANE_ELEMENTS;
    lanes square[LANE_ELEMENTS];
    load_square(square, from + at.x * row_stride + left * column_stride, column_stride, row_stride,
                clamp(columns - left, 0, LANE_ELEMENTS), min(t.order - at.x, LANE_ELEMENTS));
    UNROLL
    for (int i = 0; i < LANE_ELEMENTS; i++)
      rows[row_as_stored(t, at.x + i)].at[at.y] = SOLVES ? scale_lanes(factor, square[i]) : square[i];
  }
}

SHARED void store_strip(global const strip_row *rows, triangle t, number factor, global target_element *to,
                        long row_stride, long column_stride, int columns) {
  FOR_EACH_SQUARE(at, t.order, row_stride) {
    int left = at.y * LANE_ELEMENTS;
    if (left >= columns)
      continue;
    lanes square[LANE_ELEMENTS];
    UNROLL
    for (int i = 0; i < LANE_ELEMENTS; i++) {
      lanes result = rows[row_as_stored(t, at.x + i)].at[at.y];
      square[i] = SOLVES ? result : scale_lanes(factor, result);
    }
    store_square(square, to + at.x * row_stride + left * column_stride, column_stride, row_stride,
                 min(columns - left, LANE_ELEMENTS), min(t.order - at.x, LANE_ELEMENTS));
  }
}

kernel GROUP_OF(1) void KERNEL(DIAGONAL_PARAMETERS, global number *scratch, diagonal_work work) {
  long strips = (source.columns + STRIP_COLUMNS - 1) / STRIP_COLUMNS, blocks = (a.rows + work.order - 1) / work.order;
  long core = get_group_id(0), cores = get_num_groups(0);
  long jobs = work.only_packs ? cores : work.members * blocks * strips;
  global band_column *packed = (global band_column *)(scratch + work.packed_offset + core * work.packed_stride);
  /* When a triangle ends within a square, the rest of that square lies after the strip, or before an upper one's. */
  global strip_row *rows = (global strip_row *)(scratch + work.strip_offset + core * work.strip_stride) + LANE_ELEMENTS;

  for (long job = jobs * core / cores, end = jobs * (core + 1) / cores; job < end;) {
    long block = work.only_packs ? 0 : job / strips, member = block / blocks, top = block % blocks * work.order;
    triangle t = triangle_at(a_buffer, a, member, top, work.order);
    number factor = SCALAR_VALUE(alpha, member), scaling = scales ? factor : make_number(1, 0);
    if (!is_zero(factor) && (work.only_packs || work.packed_stride))
      pack_triangle(packed, &t, work.only_packs ? core : 0, work.only_packs ? cores : 1);
    if (work.only_packs)
      return;

    global const source_element *from = source_buffer + matrix_start(source, member) + top * source.row_stride;
    global target_element *to = target_buffer + matrix_start(target, member) + top * target.row_stride;
    for (long left = job % strips * STRIP_COLUMNS; left < source.columns && job < end; left += STRIP_COLUMNS, job++) {
      int columns = min(source.columns - left, (long)STRIP_COLUMNS);
      load_strip(rows, t, scaling, from + left * source.column_stride, source.row_stride, source.column_stride,
                 is_zero(factor) ? 0 : columns);
      apply_triangle(rows, packed, is_zero(factor) ? 0 : t.order, from + (left + STRIP_COLUMNS) * source.column_stride,
                     &source);
      store_strip(rows, t, scaling, to + left * target.column_stride, target.row_stride, target.column_stride, columns);
    }
  }
}
