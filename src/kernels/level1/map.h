/* The map family: routines in which element i of the outputs depends only on element i of the operands.
 *
 * y is the output. x is an input, which swaps and rotations also write, and w is a second input. A routine's kernel
 * includes this file and defines make_operation() and apply(). */
#pragma once
#include "kernels/level1/walk.h"

#define MOST_IN_FLIGHT 4
#define LONGEST_ROUND (IS_CPU ? 4 : ELEMENTS_IN_FLIGHT)

enum { X = 1, W = 2, Y = 4 };

/* What to do with one batch member. */
typedef struct {
  int reads, writes; /* sets of X, W and Y */
  bool idle;         /* the outputs stay as they are */
  number alpha, beta, gamma, delta;
} operation;

/* An operand that is not read is -0, which adds nothing to any sum. */
typedef struct {
  vec x, w, y;
} values;

INLINE operation make_operation(number alpha, number beta, cursor parameters);
INLINE values apply(operation k, values v);

/* A round: issues `count` loads of each operand, `step` elements apart, and then maps and stores them. On a GPU, a
 * load that would pass `end` repeats the first instead, since the compiler waits for each load under a condition. */
INLINE void map_round(operation k, cursor x, cursor w, cursor y, long first, long end, int step, int count,
                      bool as_vector) {
  const vec unread = -(real)0;
  int left = IS_CPU ? INT_MAX : end - first;
  values v[LONGEST_ROUND];
  UNROLL
  for (int d = 0; d < LONGEST_ROUND; d++) {
    long i = first + (d * step < left ? d * step : 0);
    v[d].x = d < count && k.reads & X ? read_input(x, i, as_vector) : unread;
    v[d].w = d < count && k.reads & W ? read_input(w, i, as_vector) : unread;
    v[d].y = d < count && k.reads & Y ? read_output(y, i, as_vector) : unread;
  }
  UNROLL
  for (int d = 0; d < LONGEST_ROUND; d++) {
    bool inside = d < count && d * step < left;
    v[d] =
        apply(k, (values){conjugate_vector_if(x.conjugate, v[d].x), conjugate_vector_if(w.conjugate, v[d].w), v[d].y});
    if (inside && k.writes & Y)
      write_output(y, first + d * step, as_vector, v[d].y);
    if (inside && k.writes & X && !IS_CPU)
      write_output(x, first + d * step, as_vector, v[d].x);
  }
  /* A CPU joins stores to one cache line only if they follow each other. */
  UNROLL
  for (int d = 0; d < LONGEST_ROUND; d++)
    if (d < count && k.writes & X && IS_CPU)
      write_output(x, first + d * step, as_vector, v[d].x);
}

/* On a GPU, a body in vector accesses is a single round of loads. A loop there would cost more registers than all the
 * rest. */
INLINE void map_body(operation k, cursor x, cursor w, cursor y, chunk_bounds b, assignment p, bool as_vector) {
  int width = as_vector ? VECTOR_ELEMENTS : 1, count = as_vector ? VECTORS_IN_FLIGHT : ELEMENTS_IN_FLIGHT;
  long i = b.body + p.rank * width;
  NO_UNROLL
  for (; IS_CPU && i + LONGEST_ROUND * width <= b.tail; i += LONGEST_ROUND * width)
    map_round(k, x, w, y, i, b.tail, width, LONGEST_ROUND, as_vector);
  NO_UNROLL
  for (; i < b.tail; i += count * p.team * width) {
    map_round(k, x, w, y, i, b.tail, p.team * width, count, as_vector);
    if (!IS_CPU && count * width == DEPTH * VECTOR_ELEMENTS)
      break;
  }
}

INLINE void map_chunk(operation k, cursor x, cursor w, cursor y, partition d, assignment p) {
  int head = head_of(y, d);
  bool are_aligned = (!(k.reads & X) || loads_in_vectors(x, head)) && (!(k.reads & W) || loads_in_vectors(w, head));
  /* Gathering pays only for 16-bit types. The others are as fast an element at a time. */
  bool can_fill_vectors = ALIGNED && IS_16_BIT && !(k.writes & X) && x.stride == 1 && (!(k.reads & W) || w.stride == 1);
  bool in_vectors = loads_in_vectors(y, head) && (are_aligned || can_fill_vectors);
  chunk_bounds b = bounds_of(d, p.chunk, head, in_vectors);
  if (in_vectors && are_aligned)
    map_body(k, x, w, y, b, p, true);
  else if (in_vectors)
    map_body(k, gathered(x), gathered(w), y, b, p, true);
  else
    map_body(k, x, w, y, b, p, false);
  NO_UNROLL
  for (int n = p.rank; n < edge_count(b); n += p.team)
    map_round(k, x, w, y, edge_element(b, n), edge_element(b, n) + 1, 1, 1, false);
}

/* With LISTED, `table` holds a map_item for each member, from the byte that the parameters' offset gives. Otherwise it
 * is the buffer of the parameters. */
kernel GROUP_OF(GROUP_SIZE) void KERNEL(global void *x_buffer, global void *w_buffer, global void *y_buffer,
                                        global void *table, global void *scratch, SCALAR(alpha), SCALAR(beta),
                                        map_layout layout) {
  assignment p = own_assignment(layout.partition, layout.partition.chunks, scratch);
  for (long member = p.first_member; member < p.end_member; member++) {
    cursor x = cursor_of(x_buffer, layout.x, member), y = cursor_of(y_buffer, layout.y, member);
#ifdef LISTED
    map_item item = ((global const map_item *)((global const char *)table + layout.parameters.offset))[member];
    x.start += item.x_offset;
    y.start += item.y_offset;
    number alpha = from_host(item.alpha);
#else
    number alpha = SCALAR_VALUE(alpha, member);
#endif
    operation k = make_operation(alpha, SCALAR_VALUE(beta, member), cursor_of(table, layout.parameters, member));
    if (!k.idle)
      map_chunk(k, x, cursor_of(w_buffer, layout.w, member), y, layout.partition, p);
    if (!IS_CPU)
      break;
  }
}
