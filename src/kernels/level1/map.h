/* The map family: routines in which element i of the outputs depends only on element i of the operands.
 *
 * y is the output. x is an input, which swaps and rotations also write, and w is a second input. A routine's kernel
 * includes this file and defines make_recipe() and apply(). */
#pragma once
#include "level1/walk.h"

enum { X = 1, W = 2, Y = 4 };

/* What to do with one batch member. */
typedef struct {
  int reads, writes; /* sets of X, W and Y */
  bool idle;
  number alpha, beta, gamma, delta;
} recipe;

/* An operand that is not read is -0, which adds nothing to any sum. */
typedef struct {
  lanes x, w, y;
} values;

INLINE recipe make_recipe(number alpha, number beta, cursor parameters);
INLINE values apply(recipe k, values v);

INLINE void map_range(recipe k, cursor x, cursor w, cursor y, long first, long end, post p, bool wide) {
  int width = wide ? LANE_ELEMENTS : 1, step = p.team * width;
  const lanes unread = -(real)0;
  NO_UNROLL
  for (long base = first + p.rank * width; base < end; base += IN_FLIGHT(wide) * step) {
    values v[MOST_IN_FLIGHT];
    UNROLL
    for (int d = 0; d < IN_FLIGHT(wide); d++) {
      long i = base + d * step;
      v[d].x = i < end && k.reads & X ? read_input(x, i, wide) : unread;
      v[d].w = i < end && k.reads & W ? read_input(w, i, wide) : unread;
      v[d].y = i < end && k.reads & Y ? read_output(y, i, wide) : unread;
    }
    UNROLL
    for (int d = 0; d < IN_FLIGHT(wide); d++) {
      long i = base + d * step;
      values result =
          apply(k, (values){conjugate_lanes_if(x.conjugate, v[d].x), conjugate_lanes_if(w.conjugate, v[d].w), v[d].y});
      if (i < end && k.writes & Y)
        write_output(y, i, wide, result.y);
      if (i < end && k.writes & X)
        write_output(x, i, wide, result.x);
    }
  }
}

INLINE void map_piece(recipe k, cursor x, cursor w, cursor y, division d, post p) {
  int head = head_of(y, d);
  bool in_lanes = loads_in_lanes(y, head) && (!(k.reads & X) || loads_in_lanes(x, head)) &&
                  (!(k.reads & W) || loads_in_lanes(w, head));
  piece_bounds b = bounds_of(d, p.piece, head, in_lanes);
  map_range(k, x, w, y, b.body, b.tail, p, true);
  NO_UNROLL
  for (int is_tail = b.first == b.body; is_tail < 2; is_tail++)
    map_range(k, x, w, y, is_tail ? b.tail : b.first, is_tail ? b.end : b.body, p, false);
}

/* With LISTED, `table` holds a map_item for each member. Otherwise it is the buffer of the parameters. */
kernel GROUP_OF(GROUP_SIZE) void KERNEL(global void *x_buffer, global void *w_buffer, global void *y_buffer,
                                        global void *table, global const void *alpha_times,
                                        global const void *alpha_over, global const void *beta_times,
                                        global const void *beta_over, map_layout layout) {
  post p = post_of(layout.division, get_group_id(0), layout.division.pieces);
  for (long member = p.first_member; member < p.end_member; member++) {
    cursor x = cursor_of(x_buffer, layout.x, member), y = cursor_of(y_buffer, layout.y, member);
#ifdef LISTED
    map_item item = ((global const map_item *)table)[member];
    x.start += item.x_offset;
    y.start += item.y_offset;
    number alpha = from_host(item.alpha);
#else
    number alpha = scalar_value(layout.alpha, alpha_times, alpha_over, member);
#endif
    recipe k = make_recipe(alpha, scalar_value(layout.beta, beta_times, beta_over, member),
                           cursor_of(table, layout.parameters, member));
    if (!k.idle)
      map_piece(k, x, cursor_of(w_buffer, layout.w, member), y, layout.division, p);
    if (!IS_CPU)
      break;
  }
}
