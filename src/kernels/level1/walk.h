/* How the map and reduce kernels walk over a batch of vectors.
 *
 * Each vector is cut into chunks. The body of a chunk moves in vector accesses, and its head and tail an element at a
 * time. The head ends at a cache line of one operand, so any offset runs at full speed.
 *
 * An input that cannot be loaded with vector accesses may be gathered into a vec element by element. A GPU does that
 * for an input that is aligned differently from the first operand, and a CPU for the strided inputs of a reduction,
 * whose arithmetic costs more than its loads. Otherwise the whole chunk moves an element at a time.
 *
 * A routine's arithmetic is written once, on a vec. A single element is repeated across one. */
#pragma once
#define ALIGNED (!IS_CPU)
#include "kernels/common/task_ranges.h"
#include "kernels/common/vectors.h"
#include "kernels/common/views.h"
#include "kernels/level1/walk_layout.h"

#define LINE_ELEMENTS (128 / (int)sizeof(element))

/* A work-item's share. Its group takes one chunk of each of a block of batch members. A team of work-items shares a
 * member, and `rank` is the work-item's number in its team. */
typedef struct {
  long first_member, end_member;
  int block, chunk, rank, team;
} assignment;

INLINE assignment own_assignment(partition d, uint chunks, global void *scratch) {
  uint group = take_task(scratch, d.task_ranges);
  uint block = chunks == 1 ? group : d.members <= d.members_per_group ? 0 : group / chunks;
  int item = IS_CPU ? 0 : get_local_id(0), team = IS_CPU ? 1 : 1 << d.team_log2;
  long member = (long)block * d.members_per_group + (item >> d.team_log2);
  long end = min(d.members, member + (IS_CPU ? d.members_per_group : 1));
  return (assignment){member, end, block, group - block * chunks, item & (team - 1), team};
}

/* One batch member of an operand. */
typedef struct {
  global void *buffer;
  long start, stride;
  bool conjugate, gathered;
} cursor;

INLINE cursor cursor_of(global void *buffer, vector_layout layout, long member) {
  return (cursor){buffer, vector_start(layout, member), layout.stride, layout.flags & LAYOUT_CONJUGATE, false};
}

INLINE cursor gathered(cursor c) {
  c.gathered = true;
  return c;
}

/* The length of the head. It costs a wait for memory, which a short vector does not repay unless other batch members
 * fill that time. */
INLINE int head_of(cursor c, partition d) {
  int unit = d.length >= 4096 ? LINE_ELEMENTS : d.length >= 256 && d.members > 1 ? VECTOR_ELEMENTS : 1;
  return c.stride == 1 ? -c.start & (unit - 1) : 0;
}

INLINE bool loads_in_vectors(cursor c, int head) {
  return c.stride == 1 && (!ALIGNED || ((c.start + head) & (VECTOR_ELEMENTS - 1)) == 0);
}

/* The head is from `first` to `body`, and the tail from `tail` to `end`. */
typedef struct {
  long first, body, tail, end;
} chunk_bounds;

INLINE chunk_bounds bounds_of(partition d, int chunk, int head, bool in_vectors) {
  long body = min(head + chunk * d.chunk_length, d.length), end = min(body + d.chunk_length, d.length);
  return (chunk_bounds){chunk ? body : 0, body, in_vectors ? body + ((end - body) & -VECTOR_ELEMENTS) : end, end};
}

/* The elements of the head and then of the tail. */
INLINE int edge_count(chunk_bounds b) { return (int)(b.body - b.first) + (int)(b.end - b.tail); }
INLINE long edge_element(chunk_bounds b, int n) {
  return b.first + n < b.body ? b.first + n : b.first + n + (b.tail - b.body);
}

INLINE number first_number(vec v) { return make_number(v.s0, v.s1); }

/* Each of these takes the vec that starts at element i if `as_vector` is set, and else element i alone. */
INLINE vec read_input(cursor c, long i, bool as_vector) {
  global const element *start = (global const element *)c.buffer + c.start;
  if (as_vector && c.gathered)
    return IS_CPU ? gather_vector(start + i * c.stride, c.stride) : gather_vector(start + i, 1);
  return as_vector ? load_vector(start + i) : repeat(load(start + i * c.stride));
}

INLINE vec read_output(cursor c, long i, bool as_vector) {
  global const output_element *start = (global const output_element *)c.buffer + c.start;
  return as_vector ? load_output_vector(start + i) : repeat(load_output(start + i * c.stride));
}

INLINE void write_output(cursor c, long i, bool as_vector, vec v) {
  global output_element *start = (global output_element *)c.buffer + c.start;
  if (as_vector)
    store_output_vector(start + i, v);
  else
    store_output(start + i * c.stride, first_number(v));
}

/* A GPU work-item issues this many loads of each operand before it uses one, to keep the memory busy. */
#define VECTORS_IN_FLIGHT (IS_CPU ? 1 : DEPTH)
#define ELEMENTS_IN_FLIGHT                                                                                             \
  (IS_CPU ? 1 : DEPTH * VECTOR_ELEMENTS < MOST_IN_FLIGHT ? DEPTH * VECTOR_ELEMENTS : MOST_IN_FLIGHT)
