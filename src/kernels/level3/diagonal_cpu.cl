/* The diagonal blocks of TRMM and TRSM on a CPU. A core packs a block, and applies it to one strip of columns after
 * another. Vectors run along the strip's rows, so each lane does plain substitution on a column of its own. */
// lint-options: -DTYPE=1 -DOUTPUT_TYPE=1 -DSOURCE_TYPE=3 -DVECTOR_WIDTH=8 -DTILE_VECTORS=2 -DSOLVES=1
// lint-options: -DTYPE=6 -DOUTPUT_TYPE=6 -DVECTOR_WIDTH=8 -DTILE_VECTORS=4 -DSOLVES=0
#include "kernels/gemm/cpu/micro_kernel.h"
#include "kernels/gemm/cpu/move.h"
#include "kernels/level3/diagonal.h"

/* Rows whose sums are in registers together. */
#define BAND TILE_COLUMNS
#define GROUP_ROWS (8 * BAND)
#define STRIP_COLUMNS TILE_ROWS

/* A column of one band of the triangle. The bands follow each other, each as wide as its last row. */
typedef struct {
  number at[BAND];
} band_column;

#define BAND_START(first) ((first) * ((first) + BAND) / (2 * BAND))

/* STRIP_COLUMNS adjacent numbers for each row of the triangle. */
typedef struct {
  global number *start;
  long row_stride;
} strip;

INLINE global number *vector_in(strip s, int row, int v) { return s.start + row * s.row_stride + v * VECTOR_ELEMENTS; }

/* ---- Packing the triangle ---- */

/* Given a constant row stride, the compiler moves each column as vectors. */
INLINE void pack_whole_columns(global band_column *band, triangle t, long row_stride, int first, int begin, int end) {
  t.row_stride = row_stride;
  PLAIN_LOOP
  for (int p = begin; p < end; p++) {
    number column[BAND];
    UNROLL
    for (int i = 0; i < BAND; i++)
      column[i] = stored_at(t, first + i, p);
    UNROLL
    for (int i = 0; i < BAND; i++)
      band[p].at[i] = column[i];
  }
}

INLINE void pack_columns(global band_column *band, triangle t, int first, int begin, int end) {
  int whole_end = first + BAND <= t.order ? min(end, first) : begin;
  if (t.row_stride == 1)
    pack_whole_columns(band, t, 1, first, begin, whole_end);
  else if (t.row_stride == -1)
    pack_whole_columns(band, t, -1, first, begin, whole_end);
  else
    pack_whole_columns(band, t, t.row_stride, first, begin, whole_end);
  PLAIN_LOOP
  for (int p = whole_end; p < min(end, t.order); p++) {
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
    int bottom = min(top + GROUP_ROWS, t.order), width = abs(t.column_stride) == 1 ? bottom + BAND : 4 * BAND;
    for (int left = 0; left < bottom; left += width)
      for (int first = max(top, left); first < bottom; first += BAND)
        pack_columns(packed + BAND_START(first), t, first, left, min(left + width, first + BAND));
  }
}

/* ---- Applying it to a strip ---- */

SHARED vec divide_each(vec v, number d) {
  vec_parts parts = {v};
  PLAIN_LOOP
  for (int e = 0; e < VECTOR_ELEMENTS; e++)
    parts.numbers[e] = divide(parts.numbers[e], d);
  return parts.whole;
}

/* divide() of each number, for all at once if they are moderate. */
INLINE vec divide_vector(vec v, number d) {
  if (imaginary_part(d) == 0)
    return v / real_part(d);
  vec sizes = fabs(v) + swap_parts(fabs(v));
  if (RARELY(!is_moderate(d) || any(sizes >= GREATEST_MODERATE || (sizes <= LEAST_MODERATE && sizes != 0))))
    return divide_each(v, d);
  divisor prepared = prepare_divisor(d);
  return scale_vector(prepared.cofactor, v) / prepared.denominator;
}

/* The micro-kernel sums the terms of the rows above the band. The band's own triangle follows in registers. */
INLINE void apply_band(strip s, global const band_column *band, int first, int order, stream ahead) {
  panel above = {s.start, 1, s.row_stride}, factors = {band->at, 1, BAND};
  tile sums = multiply_tile(TILE_VECTORS, above, factors, BAND, first, ahead);
  UNROLL
  for (int p = 0; p < BAND; p++) {
    if (first + p >= order)
      return;
    band_column column = band[first + p];
    UNROLL
    for (int v = 0; v < TILE_VECTORS; v++) {
      vec x = load_numbers(vector_in(s, first + p, v));
      if (SOLVES)
        x = divide_vector(x - sums.at[p][v], column.at[p]);
      store_numbers(vector_in(s, first + p, v), SOLVES ? x : scale_add_vector(column.at[p], x, sums.at[p][v]));
      UNROLL
      for (int i = 0; i < BAND; i++)
        if (i > p)
          sums.at[i][v] = multiply_add_vector(column.at[i], x, sums.at[i][v]);
    }
  }
}

INLINE void scale_strip(strip s, int order, number factor) {
  PLAIN_LOOP
  for (int x = 0; x < (is_one(factor) ? 0 : order * TILE_VECTORS); x++) {
    global number *vector = vector_in(s, x / TILE_VECTORS, x % TILE_VECTORS);
    store_numbers(vector, scale_vector(factor, load_numbers(vector)));
  }
}

/* A product goes up from the last band, so that the rows that each band needs are still unchanged. Meanwhile the
 * longest bands prefetch the next strip: a column each, or all of it if it lies by rows. */
SHARED void apply_triangle(strip s, global const band_column *packed, int order, number factor,
                           global const source_element *next, const matrix_layout *source) {
  int bands = (order + BAND - 1) / BAND, runs = source->row_stride == 1 ? STRIP_COLUMNS : 1;
  if (SOLVES)
    scale_strip(s, order, factor);
  NO_UNROLL
  for (int turn = 0; turn < bands; turn++) {
    int run = SOLVES ? bands - 1 - turn : turn, first = (bands - 1 - run) * BAND;
    stream ahead = {(global const char *)(next + run * source->column_stride), source->row_stride * sizeof *next};
    apply_band(s, packed + BAND_START(first), first, order,
               run < runs ? ahead : (stream){(global const char *)s.start, 0});
  }
  if (!SOLVES)
    scale_strip(s, order, factor);
}

/* ---- Strips of the source and the target ---- */

/* Columns past the last are zero. */
SHARED void load_strip(global number *held, int rows, int columns, global const source_element *from,
                       const matrix_layout *source) {
  PLAIN_LOOP
  for (int x = 0; x < (columns < STRIP_COLUMNS ? rows * STRIP_COLUMNS : 0); x += VECTOR_ELEMENTS)
    store_numbers(held + x, 0);
  move_block((move){{from, source->row_stride, source->column_stride},
                    {held, STRIP_COLUMNS, 1, .is_plain = true},
                    rows,
                    columns,
                    make_number(1, 0)});
}

SHARED void store_strip(global const number *held, int rows, int columns, global target_element *to,
                        const matrix_layout *target) {
  move_block((move){{held, STRIP_COLUMNS, 1, .is_plain = true},
                    {to, target->row_stride, target->column_stride},
                    rows,
                    columns,
                    make_number(1, 0)});
}

/* A strip's rows in the order of the triangle's. */
INLINE strip strip_for(triangle t, global number *start, long row_stride) {
  return (strip){start + row_as_stored(t, 0) * row_stride, t.flags & LAYOUT_UPPER ? -row_stride : row_stride};
}

kernel GROUP_OF(1) void KERNEL(DIAGONAL_PARAMETERS, global number *scratch, diagonal_work work) {
  long strips = (source.columns + STRIP_COLUMNS - 1) / STRIP_COLUMNS, blocks = (a.rows + work.order - 1) / work.order;
  long core = get_group_id(0), cores = get_num_groups(0);
  long jobs = work.only_packs ? cores : work.members * blocks * strips;
  global band_column *packed = (global band_column *)(scratch + work.packed_offset + core * work.packed_stride);
  global number *held = scratch + work.strip_offset + core * work.strip_stride;

  for (long job = jobs * core / cores, end = jobs * (core + 1) / cores; job < end;) {
    long block = work.only_packs ? 0 : job / strips, member = block / blocks, top = block % blocks * work.order;
    triangle t = triangle_at(a_buffer, a, member, top, work.order);
    number factor = SCALAR_VALUE(alpha, member), scaling = scales ? factor : make_number(1, 0);
    bool reads = !is_zero(factor);
    if (reads && (work.only_packs || work.packed_stride))
      pack_triangle(packed, &t, work.only_packs ? core : 0, work.only_packs ? cores : 1);
    if (work.only_packs)
      return;

    global const source_element *from = source_buffer;
    global target_element *to = target_buffer;
    from += matrix_start(source, member) + top * source.row_stride;
    to += matrix_start(target, member) + top * target.row_stride;
    for (long left = job % strips * STRIP_COLUMNS; left < source.columns && job < end; left += STRIP_COLUMNS, job++) {
      int columns = min(source.columns - left, (long)STRIP_COLUMNS);
      bool in_place = work.in_place && reads && columns == STRIP_COLUMNS;
      strip s =
          in_place ? strip_for(t, (global number *)(to + left), target.row_stride) : strip_for(t, held, STRIP_COLUMNS);
      if (!in_place)
        load_strip(held, t.order, reads ? columns : 0, from + left * source.column_stride, &source);
      if (reads)
        apply_triangle(s, packed, t.order, scaling, from + (left + STRIP_COLUMNS) * source.column_stride, &source);
      if (!in_place)
        store_strip(held, t.order, columns, to + left * target.column_stride, &target);
    }
  }
}
