/* y = alpha A x + beta y on a GPU, for any structure.
 *
 * Some workers share each output, taking its terms by turns, and add up their shares in local memory. Work-items that
 * are neighbours read neighbouring places of a line: the workers of one output if the sum runs along the line, and
 * those of neighbouring outputs if it runs across. Each keeps IN_FLIGHT loads of PIECE elements in flight. A PIECE
 * above 1 is 16 aligned bytes of a dense matrix. */
// lint-options: -DTYPE=1 -DOUTPUT_TYPE=3 -DACROSS=0 -DALONG=1 -DBANDED=0 -DPACKED=0 -DFENCED=1 -DGROUP_SIZE=64 -DPIECE=8 -DIN_FLIGHT=4 -DENDING=2
// lint-options: -DTYPE=5 -DOUTPUT_TYPE=5 -DACROSS=1 -DALONG=1 -DBANDED=1 -DPACKED=1 -DFENCED=0 -DGROUP_SIZE=64 -DPIECE=1 -DIN_FLIGHT=4 -DENDING=0
#include "level2/matrix_vector.h"
#include "level2/pieces.h"

#define OWN_OUTPUTS (ACROSS ? PIECE : 1)

/* A work-item's place in its group. */
typedef struct {
  int output, worker;
  int first_abreast; /* the first output of the neighbours that walk in step with it */
} seat;

INLINE seat own_seat(int log_workers, int log_abreast) {
  int id = get_local_id(0), first = id >> (log_abreast + log_workers) << log_abreast;
  return (seat){(first + (id & ((1 << log_abreast) - 1))) * OWN_OUTPUTS, id >> log_abreast & ((1 << log_workers) - 1),
                first * OWN_OUTPUTS};
}

/* The turns that a worker takes before it reaches `end`, if it starts at `first` and moves on by 2^log_pace. */
INLINE int turns_until(long end, long first, int log_pace) {
  return (max(end - first, 0L) + (1 << log_pace) - 1) >> log_pace;
}

/* Adds a worker's terms of the PIECE places from i. It idles through the lines that only its neighbours need. */
INLINE void sum_across(operands p, span terms, long i, long first_abreast, int worker, int log_workers, number *sums) {
  span own = overlap(terms, lines_through(p.lines, only(i)));
  long j = max(terms.first, lines_through(p.lines, only(first_abreast)).first) + worker, workers = 1 << log_workers;
  int idle = BANDED ? turns_until(own.first, j, log_workers) : 0, turns = turns_until(own.end, j, log_workers);
  global const element *a = p.a + place_offset(p.lines, i, j), *x = p.x + j * p.x_stride;
  long a_pace = place_offset(p.lines, 0, j + workers) - place_offset(p.lines, 0, j), x_pace = workers * p.x_stride;
  NO_UNROLL
  for (int turn = 0; turn < turns; turn += IN_FLIGHT) {
    piece pieces[IN_FLIGHT];
    element factors[IN_FLIGHT];
    UNROLL
    for (int u = 0; u < IN_FLIGHT; u++, x += x_pace) {
      bool wanted = turn + u >= idle && turn + u < turns;
      pieces[u] = load_piece_if(wanted, a);
      factors[u] = wanted ? *x : (element)0;
      a += a_pace;
      a_pace += PACKED ? p.lines.curve * workers * workers : 0;
    }
    UNROLL
    for (int u = 0; u < IN_FLIGHT; u++) {
      number factor = conjugate_if(p.conjugates_x, from_element(factors[u]));
      UNROLL
      for (int e = 0; e < PIECE; e++)
        sums[e] = multiply_add(piece_number(pieces[u], e), factor, sums[e]);
    }
  }
}

/* A worker's terms of line j. */
INLINE number sum_along(operands p, span terms, long j, int worker, int log_workers) {
  span own = overlap(terms, places_in(p.lines, only(j)));
  long i = own.first + worker * PIECE, pace = PIECE << log_workers;
  int turns = turns_until(own.end, i, log_workers + 31 - clz(PIECE));
  global const element *a = p.a + place_offset(p.lines, i, j), *x = p.x + i * p.x_stride;
  long a_pace = pace * p.lines.step, x_pace = pace * p.x_stride;
  bool conjugates_a = MIRRORED && p.lines.flags & LAYOUT_HERMITIAN;
  number sum = 0;
  NO_UNROLL
  for (int turn = 0; turn < turns; turn += IN_FLIGHT) {
    piece pieces[IN_FLIGHT], factors[IN_FLIGHT];
    UNROLL
    for (int u = 0; u < IN_FLIGHT; u++, a += a_pace, x += x_pace) {
      pieces[u] = load_piece_if(turn + u < turns, a);
      factors[u] = load_piece_if(turn + u < turns, x);
    }
    UNROLL
    for (int u = 0; u < IN_FLIGHT; u++) {
      UNROLL
      for (int e = 0; e < PIECE; e++)
        sum = multiply_add(piece_number(pieces[u], e),
                           conjugate_if(p.conjugates_x != conjugates_a, piece_number(factors[u], e)), sum);
    }
  }
  return conjugate_if(conjugates_a, sum);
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

/* Leaves the sums of a slice of a block at the start of `shares`. */
INLINE void sum_block(operands p, product_plan plan, span outputs, long slice, local number *shares) {
  span terms = slice_of_terms(p, plan, outputs, slice, (ALONG ? PIECE : 1) << plan.log_workers);
  int block = plan.block;
#if ACROSS
  seat s = own_seat(plan.log_workers, plan.log_abreast);
  number sums[PIECE] = {0};
  long i = outputs.first + s.output;
  if (i < outputs.end)
    sum_across(p, terms, i, outputs.first + s.first_abreast, s.worker, plan.log_workers, sums);
  if (needs_diagonal(p) && i < outputs.end && slice == 0 && s.worker == 0)
    sums[0] += diagonal_term(p, i);
  UNROLL
  for (int e = 0; e < PIECE; e++)
    shares[s.worker * block + s.output + e] = sums[e];
#endif
#if ALONG
  seat t = own_seat(plan.log_workers, 0);
  long j = outputs.first + t.output;
  number sum = j < outputs.end ? sum_along(p, terms, j, t.worker, plan.log_workers) : (number)0;
  if (!MIRRORED && needs_diagonal(p) && j < outputs.end && slice == 0 && t.worker == 0)
    sum += diagonal_term(p, j);
  shares[MIRRORED * GROUP_SIZE + t.worker * block + t.output] = sum;
#endif
  add_rows(shares, GROUP_SIZE * (OWN_OUTPUTS + MIRRORED), block);
}

INLINE number sum_slots(operands p, product_plan plan, long i, int first, int pace) {
  number sum = 0;
  int slots = filled_slots(p, plan, i);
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
  for (; i + GROUP_SIZE < outputs.end; i += GROUP_SIZE)
    write_output(p, i, sum_slots(p, plan, i, 0, 1));
  shares[id] = i < outputs.end ? sum_slots(p, plan, i, id >> log_width, GROUP_SIZE >> log_width) : (number)0;
  add_rows(shares, GROUP_SIZE, 1 << log_width);
  if (id >> log_width == 0 && i < outputs.end)
    write_output(p, i, shares[id]);
}

kernel GROUP_OF(GROUP_SIZE) void KERNEL(MATRIX_VECTOR_PARAMETERS) {
  local number shares[GROUP_SIZE * (OWN_OUTPUTS + MIRRORED)];
  local int verdict;
  product_plan plan = layout.plan;
  plan.ending = ENDING;
  if (ENDING <= WRITE_IN_TURN)
    plan.slices = 1;
  task t = own_task(plan);
  operands p = OPERANDS(t.member);
  span outputs;
  do {
    outputs = block_of(block_at(plan, p.lines, t.block), plan.block, p.outputs);
    if (ENDING == COLLECT_SLOTS)
      break;
    sum_block(p, plan, outputs, t.slice, shares);
    NO_UNROLL
    for (int i = get_local_id(0); i < (int)(outputs.end - outputs.first); i += GROUP_SIZE) {
      if (ENDING <= WRITE_IN_TURN)
        write_output(p, outputs.first + i, shares[i]);
      else
        *slot_of(p, t.slice, outputs.first + i) = shares[i];
    }
    if (ENDING == WRITE_IN_TURN)
      barrier(CLK_LOCAL_MEM_FENCE);
  } while (ENDING == WRITE_IN_TURN && ++t.block < plan.blocks);
  if (ENDING == LAST_OF_BLOCK || ENDING == LAST_OF_MEMBER)
    collect(p, plan, outputs_to_collect(p, plan, t, outputs, scratch, &verdict), shares);
  if (ENDING == COLLECT_SLOTS)
    collect(p, plan, outputs, shares);
}
