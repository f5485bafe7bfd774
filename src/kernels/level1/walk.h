/* The walk over a batch of vectors that the map and reduce families share.
 *
 * A piece of a vector is a body that is walked in whole lanes, between a head and a tail that are walked an element at
 * a time. The head ends at a cache line of one operand, so any offset runs at full speed. On a GPU, whose wide loads
 * must be aligned, an input that is out of step with that operand fills its lanes one by one. So do the strided inputs
 * of a CPU's reductions, whose arithmetic costs more than their loads. Other strided operands go by elements.
 *
 * A routine's arithmetic is written once, on lanes: a single element is repeated across them. */
#pragma once
#define ALIGNED (!IS_CPU)
#include "kernels/common/task_ranges.h"
#include "kernels/common/vectors.h"
#include "kernels/common/views.h"
#include "kernels/level1/walk_layout.h"

#define LINE_ELEMENTS (128 / (int)sizeof(element))

/* What a work-item works on. Its group takes one piece of a block of members. */
typedef struct {
  long first_member, end_member;
  int block, piece, rank, team;
} post;

INLINE post post_of(division d, uint pieces, global void *scratch) {
  uint group = take_task(scratch, d.task_ranges);
  uint block = pieces == 1 ? group : d.members <= d.members_per_group ? 0 : group / pieces;
  int item = IS_CPU ? 0 : get_local_id(0), team = IS_CPU ? 1 : 1 << d.team_log2;
  long member = (long)block * d.members_per_group + (item >> d.team_log2);
  long end = min(d.members, member + (IS_CPU ? d.members_per_group : 1));
  return (post){member, end, block, group - block * pieces, item & (team - 1), team};
}

/* One batch member of an operand. */
typedef struct {
  global void *buffer;
  long start, stride;
  bool conjugate, out_of_step;
} cursor;

INLINE cursor cursor_of(global void *buffer, vector_layout layout, long member) {
  return (cursor){buffer, vector_start(layout, member), layout.stride, layout.flags & LAYOUT_CONJUGATE, false};
}

INLINE cursor out_of_step(cursor c) {
  c.out_of_step = true;
  return c;
}

/* A head costs a round of loads, which a short vector does not repay. In a batch, other members hide much of it. */
INLINE int head_of(cursor c, division d) {
  int unit = d.length >= 4096 ? LINE_ELEMENTS : d.length >= 256 && d.members > 1 ? VECTOR_ELEMENTS : 1;
  return c.stride == 1 ? -c.start & (unit - 1) : 0;
}

INLINE bool loads_in_vectors(cursor c, int head) {
  return c.stride == 1 && (!ALIGNED || ((c.start + head) & (VECTOR_ELEMENTS - 1)) == 0);
}

/* The head is from `first` to `body`, and the tail from `tail` to `end`. */
typedef struct {
  long first, body, tail, end;
} piece_bounds;

INLINE piece_bounds bounds_of(division d, int piece, int head, bool in_vectors) {
  long body = min(head + piece * d.span, d.length), end = min(body + d.span, d.length);
  return (piece_bounds){piece ? body : 0, body, in_vectors ? body + ((end - body) & -VECTOR_ELEMENTS) : end, end};
}

/* The elements of the head and then of the tail. */
INLINE int edge_count(piece_bounds b) { return (int)(b.body - b.first) + (int)(b.end - b.tail); }
INLINE long edge_element(piece_bounds b, int n) {
  return b.first + n < b.body ? b.first + n : b.first + n + (b.tail - b.body);
}

INLINE number first_number(vec v) { return make_number(v.s0, v.s1); }

/* Each of these takes the lanes that start at element i if `wide`, and else element i alone. */
INLINE vec read_input(cursor c, long i, bool wide) {
  global const element *start = (global const element *)c.buffer + c.start;
  if (wide && c.out_of_step)
    return IS_CPU ? gather_vector(start + i * c.stride, c.stride) : gather_vector(start + i, 1);
  return wide ? load_vector(start + i) : repeat(load(start + i * c.stride));
}

INLINE vec read_output(cursor c, long i, bool wide) {
  global const output_element *start = (global const output_element *)c.buffer + c.start;
  return wide ? load_output_vector(start + i) : repeat(load_output(start + i * c.stride));
}

INLINE void write_output(cursor c, long i, bool wide, vec v) {
  global output_element *start = (global output_element *)c.buffer + c.start;
  if (wide)
    store_output_vector(start + i, v);
  else
    store_output(start + i * c.stride, first_number(v));
}

/* A GPU work-item issues this many loads of each operand before it uses one, to keep the memory busy. */
#define VECTORS_IN_FLIGHT (IS_CPU ? 1 : DEPTH)
#define ELEMENTS_IN_FLIGHT                                                                                             \
  (IS_CPU ? 1 : DEPTH * VECTOR_ELEMENTS < MOST_IN_FLIGHT ? DEPTH * VECTOR_ELEMENTS : MOST_IN_FLIGHT)
