/* y = alpha A x + beta y on a GPU, for any structure.
 *
 * Some workers share each output, taking its terms by turns, and add up their shares in local memory. Work-items that
 * are neighbours read neighbouring places of a line: the workers of one output if the sum runs along the line, and
 * those of neighbouring outputs if it runs across. Each issues a round of IN_FLIGHT accesses before it uses any.
 * An ACCESS_LENGTH above 1 needs a dense matrix, as does taking several LINES at once. */
// lint-options: -DTYPE=1 -DOUTPUT_TYPE=3 -DACROSS=0 -DALONG=1 -DBANDED=0 -DPACKED=0 -DGROUP_SIZE=64 -DACCESS_LENGTH=8 -DIN_FLIGHT=4 -DLINES=2 -DEPILOGUE=2 -DIMAGES=1
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DACROSS=1 -DALONG=1 -DBANDED=1 -DPACKED=1 -DGROUP_SIZE=64 -DACCESS_LENGTH=1 -DIN_FLIGHT=4 -DLINES=1 -DEPILOGUE=0
#include "kernels/level2/access.h"
#include "kernels/level2/matrix_vector.h"

#define OWN_OUTPUTS (ACROSS ? ACCESS_LENGTH : LINES)
#define TURNS (IN_FLIGHT / LINES) /* in one round of loads */
#define IMAGE_PARAMETERS IMAGE_PARAMETER(a_image) IMAGE_PARAMETER(x_image)
#define IMAGE_ARGUMENTS IMAGE_ARGUMENT(a_image) IMAGE_ARGUMENT(x_image)

/* What a work-item does within its group. */
typedef struct {
  int output, worker;
  int first_adjacent; /* the first output of the neighbours that read the same lines at the same time */
} lane;

INLINE lane own_lane(int log_workers, int log_adjacent) {
  int id = get_local_id(0), first = id >> (log_adjacent + log_workers) << log_adjacent;
  return (lane){(first + (id & ((1 << log_adjacent) - 1))) * OWN_OUTPUTS, id >> log_adjacent & ((1 << log_workers) - 1),
                first * OWN_OUTPUTS};
}

/* The turns that a worker takes before it reaches `end`, if it starts at `first` and moves on by 2^log_pace. */
INLINE int turns_until(long end, long first, int log_pace) {
  return (max(end - first, 0L) + (1 << log_pace) - 1) >> log_pace;
}

/* A worker's way through A and x. It loads nothing before turn `idle`, or from turn `end`. */
typedef struct {
  global const element *a[LINES], *x;
  long a_pace, x_pace;
  int idle, end;
} walk;

INLINE void move_on(walk *w) {
  UNROLL
  for (int l = 0; l < LINES; l++)
    w->a[l] = advanced(w->a[l], w->a_pace);
  w->x = advanced(w->x, w->x_pace);
}

/* A whole round of a dense matrix needs no masks, and `is_whole` is a constant. */
INLINE void take_round_across(operands p, walk *w, int turn, const bool is_whole, long curve,
                              number *sums IMAGE_PARAMETERS) {
  access loaded[TURNS];
  element factors[TURNS];
  UNROLL
  for (int u = 0; u < TURNS; u++) {
    bool wanted = is_whole || (turn + u >= w->idle && turn + u < w->end);
    loaded[u] = load_access_if(wanted, p.a_buffer, w->a[0] IMAGE_ARGUMENT(a_image));
    factors[u] = load_element_if(wanted, w->x);
    move_on(w);
    w->a_pace += curve;
  }
  UNROLL
  for (int u = 0; u < TURNS; u++) {
    number factor = conjugate_if(p.conjugates_x, from_element(factors[u]));
    UNROLL
    for (int e = 0; e < ACCESS_LENGTH; e++)
      sums[e] = multiply_add(number_in(loaded[u], e), factor, sums[e]);
  }
}

/* Adds a worker's terms of the ACCESS_LENGTH places from i. It keeps in step with its neighbours, and loads
 * nothing from the lines that only they need. */
INLINE void sum_across(operands p, span terms, long i, long first_adjacent, int worker, int log_workers,
                       number *sums IMAGE_PARAMETERS) {
  span own = overlap(terms, lines_through(p.lines, only(i)));
  long j = max(terms.first, lines_through(p.lines, only(first_adjacent)).first) + worker, workers = 1 << log_workers;
  walk w = {{p.a + place_offset(p.lines, i, j)},
            p.x + j * p.x_stride,
            distance_to_line(p.lines, j, workers),
            workers * p.x_stride,
            BANDED ? turns_until(own.first, j, log_workers) : 0,
            turns_until(own.end, j, log_workers)};
  int turn = 0;
  NO_UNROLL
  for (; !BANDED && turn + TURNS <= w.end; turn += TURNS)
    take_round_across(p, &w, turn, true, 0, sums IMAGE_ARGUMENTS);
  NO_UNROLL
  for (; turn < w.end; turn += TURNS)
    take_round_across(p, &w, turn, false, PACKED ? p.lines.curve * workers * workers : 0, sums IMAGE_ARGUMENTS);
}

INLINE void take_round_along(operands p, walk *w, int turn, const bool is_whole, bool conjugates_x,
                             number *sums IMAGE_PARAMETERS) {
  access loaded[TURNS][LINES], factors[TURNS];
  UNROLL
  for (int u = 0; u < TURNS; u++) {
    bool wanted = is_whole || turn + u < w->end;
    UNROLL
    for (int l = 0; l < LINES; l++)
      loaded[u][l] = load_access_if(wanted, p.a_buffer, w->a[l] IMAGE_ARGUMENT(a_image));
    factors[u] = load_access_if(wanted, p.x_buffer, w->x IMAGE_ARGUMENT(x_image));
    move_on(w);
  }
  UNROLL
  for (int k = 0; k < TURNS * ACCESS_LENGTH; k++) {
    number factor = conjugate_if(conjugates_x, number_in(factors[k / ACCESS_LENGTH], k % ACCESS_LENGTH));
    UNROLL
    for (int l = 0; l < LINES; l++)
      sums[l] = multiply_add(number_in(loaded[k / ACCESS_LENGTH][l], k % ACCESS_LENGTH), factor, sums[l]);
  }
}

/* A worker's terms of the LINES lines from j, which share their loads of x. The last line stands in for any past it. */
INLINE void sum_along(operands p, span terms, long j, int worker, int log_workers, number *sums IMAGE_PARAMETERS) {
  span own = overlap(terms, places_in(p.lines, only(j)));
  long i = own.first + worker * ACCESS_LENGTH, pace = ACCESS_LENGTH << log_workers;
  walk w = {{p.a + place_offset(p.lines, i, j)},
            p.x + i * p.x_stride,
            pace * p.lines.step,
            pace * p.x_stride,
            0,
            turns_until(own.end, i, log_workers + 31 - clz(ACCESS_LENGTH))};
  UNROLL
  for (int l = 1; l < LINES; l++)
    w.a[l] = w.a[l - 1] + (j + l < p.outputs ? p.lines.stride : 0);
  bool conjugates_a = MIRRORED && p.lines.flags & LAYOUT_HERMITIAN;
  int turn = 0;
  NO_UNROLL
  for (; !BANDED && turn + TURNS <= w.end; turn += TURNS)
    take_round_along(p, &w, turn, true, p.conjugates_x, sums IMAGE_ARGUMENTS);
  NO_UNROLL
  for (; turn < w.end; turn += TURNS)
    take_round_along(p, &w, turn, false, p.conjugates_x != conjugates_a, sums IMAGE_ARGUMENTS);
  sums[0] = conjugate_if(conjugates_a, sums[0]);
}

/* Adds the shares from `rest` to `total` to the first `rest`. */
INLINE void fold(local number *shares, int total, int rest) {
  NO_UNROLL
  for (int i = get_local_id(0); i < rest && rest < total; i += GROUP_SIZE) {
    number sum = 0;
#pragma unroll 4
    for (int other = i; other < total; other += 2 * rest)
      sum += shares[other] + shares[other + rest];
    shares[i] = sum;
  }
}

/* Adds up `total` shares in rows of `width`, both powers of two, into the first row. Work-item i may then read its
 * shares i, i + GROUP_SIZE and so on. By then the group has read all that it needs of x. */
INLINE void add_rows(local number *shares, int total, int width) {
  int rest = max(total / 16, width);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  fold(shares, total, rest);
  barrier(CLK_LOCAL_MEM_FENCE);
  fold(shares, rest, width);
}

/* Leaves a work-item's shares of a split of a block in a row for its worker. */
INLINE void take_shares(operands p, product_plan plan, span outputs, long split, const bool across,
                        local number *shares IMAGE_PARAMETERS) {
  span terms = terms_of_split(p, plan, outputs, split, 1 << plan.log_workers);
  lane s = own_lane(plan.log_workers, across ? plan.log_adjacent : 0);
  long i = outputs.first + s.output;
  number sums[OWN_OUTPUTS] = {0};
  if (i < outputs.end) {
    if (across)
      sum_across(p, terms, i, outputs.first + s.first_adjacent, s.worker, plan.log_workers, sums IMAGE_ARGUMENTS);
    else
      sum_along(p, terms, i, s.worker, plan.log_workers, sums IMAGE_ARGUMENTS);
    if (across == ACROSS && needs_diagonal(p) && split == 0 && s.worker == 0)
      sums[0] += diagonal_term(p, i);
  }
  UNROLL
  for (int e = 0; e < OWN_OUTPUTS; e++)
    shares[s.worker * (int)plan.block + s.output + e] = sums[e];
}

/* Leaves the sums of a split of a block at the start of `shares`. */
INLINE void sum_block(operands p, product_plan plan, span outputs, long split, local number *shares IMAGE_PARAMETERS) {
  take_shares(p, plan, outputs, split, ACROSS, shares IMAGE_ARGUMENTS);
  if (MIRRORED)
    take_shares(p, plan, outputs, split, false, shares + GROUP_SIZE IMAGE_ARGUMENTS);
  add_rows(shares, GROUP_SIZE * (OWN_OUTPUTS + MIRRORED), plan.block);
}

INLINE number sum_slots(operands p, product_plan plan, long i, int first, int pace) {
  number sum = 0;
  int slots = filled_slots(p, plan, i);
  NO_UNROLL
  for (int slot = first; slot < slots; slot += 8 * pace) {
    number parts[8];
    UNROLL
    for (int u = 0; u < 8; u++)
      parts[u] = slot + u * pace < slots ? *slot_of(p, slot + u * pace, i) : (number)0;
    sum += ((parts[0] + parts[1]) + (parts[2] + parts[3])) + ((parts[4] + parts[5]) + (parts[6] + parts[7]));
  }
  return sum;
}

/* Adds up the slots of these outputs and writes them. If there are few, several work-items share each. */
INLINE void collect(operands p, product_plan plan, span outputs, local number *shares) {
  int log_width = 32 - clz((int)clamp(outputs.end - outputs.first, 1L, (long)GROUP_SIZE) - 1), id = get_local_id(0);
  long i = outputs.first + (id & ((1 << log_width) - 1));
  NO_UNROLL
  for (; i + GROUP_SIZE < outputs.end; i += GROUP_SIZE)
    write_output(p, i, sum_slots(p, plan, i, 0, 1));
  shares[id] = i < outputs.end ? sum_slots(p, plan, i, id >> log_width, GROUP_SIZE >> log_width) : (number)0;
  add_rows(shares, GROUP_SIZE, 1 << log_width);
  if (id >> log_width == 0 && i < outputs.end)
    write_output(p, i, shares[id]);
}

kernel STREAMING_GROUP_OF(GROUP_SIZE) void KERNEL(MATRIX_VECTOR_PARAMETERS IMAGE_PARAMETERS) {
  local number shares[GROUP_SIZE * (OWN_OUTPUTS + MIRRORED)];
  local int verdict;
  product_plan plan = layout.plan;
  plan.epilogue = EPILOGUE;
  if (EPILOGUE <= WRITE_IN_TURN)
    plan.splits = 1;
  task t = own_task(plan, scratch);
  operands p = OPERANDS(t.member);
  span outputs;
  do {
    outputs = block_of(block_at(plan, p.lines, t.block), plan.block, p.outputs);
    if (EPILOGUE == COLLECT_SLOTS)
      break;
    sum_block(p, plan, outputs, t.split, shares IMAGE_ARGUMENTS);
    NO_UNROLL
    for (int i = get_local_id(0); i < (int)(outputs.end - outputs.first); i += GROUP_SIZE) {
      if (EPILOGUE <= WRITE_IN_TURN)
        write_output(p, outputs.first + i, shares[i]);
      else
        *slot_of(p, t.split, outputs.first + i) = shares[i];
    }
    if (EPILOGUE == WRITE_IN_TURN)
      barrier(CLK_LOCAL_MEM_FENCE);
  } while (EPILOGUE == WRITE_IN_TURN && ++t.block < plan.blocks);
  if (EPILOGUE == LAST_OF_BLOCK || EPILOGUE == LAST_OF_MEMBER)
    collect(p, plan, outputs_to_collect(p, plan, t, outputs, scratch, &verdict), shares);
  if (EPILOGUE == COLLECT_SLOTS)
    collect(p, plan, outputs, shares);
}
