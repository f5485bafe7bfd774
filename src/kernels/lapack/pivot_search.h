/* Finds the pivot of a column within a group, and among the groups of a team. */
#pragma once
#include "kernels/lapack/mail.h"
#include "kernels/lapack/merit.h"
#include "kernels/lapack/pivoting.h"

/* An element of the searched column. */
typedef struct {
  number value ALIGNED_FOR_VECTORS;
  int position; /* where exchanges have left its row, or -1 if that row cannot be the pivot's */
  int place;    /* of the row in its group's tile */
  number next;  /* its neighbour in the next column, once it has won in its group */
} candidate;

INLINE merit merit_of_candidate(candidate c) { return merit_of(c.value, c.position); }

INLINE candidate better_of(candidate a, candidate b) {
  bool wins = is_better(merit_of_candidate(b), merit_of_candidate(a));
  return (candidate){wins ? b.value : a.value, wins ? b.position : a.position, wins ? b.place : a.place,
                     wins ? b.next : a.next};
}

/* All that an elimination needs of the best candidate. */
typedef struct {
  number row[TILE_COLUMNS] ALIGNED_FOR_VECTORS; /* in the order of place_of_column(), and zero up to its own column */
  pivot_inverse inverse;
  number value, next;
  int position;
} finalist;

INLINE void nominate(local finalist *f, candidate c, pivot_inverse inverse) {
  f->value = c.value;
  f->next = c.next;
  f->position = c.position;
  f->inverse = inverse;
}

/* ---- Within a group ---- */

/* The first SEARCHERS work-items share the rows of the searched column. They compete in heats, each of which leaves its
 * winner in local memory. */
#define SEARCHERS (TILE_ROWS < GROUP_SIZE ? TILE_ROWS : GROUP_SIZE)
#define HEAT_SIZE (NVIDIA_SM ? WARP_SIZE : GROUP_SIZE)
#define HEATS ((SEARCHERS + HEAT_SIZE - 1) / HEAT_SIZE)

typedef struct {
  candidate winners[HEATS];
  int greatest[MERIT_WORDS + 1];
} contest;

#if NVIDIA_SM
INLINE bool wins_heat(merit own, local contest *c) { return best_lane_quickly(own) == lane_id(); }
#else
INLINE bool stays_level(bool is_level, int word, local int *greatest) {
  if (is_level)
    atomic_max(greatest, word);
  sync_local();
  return is_level && word == *greatest;
}

/* The work-item's number settles a tie among those that have no candidate. */
INLINE bool wins_heat(merit own, local contest *c) {
  bool is_level = true;
  if (own_id() <= MERIT_WORDS)
    c->greatest[own_id()] = INT_MIN;
  sync_local();
  FOR_CONSTANTS(w, 0, MERIT_WORDS, MERIT_WORDS, is_level = stays_level(is_level, own.words[w], &c->greatest[w]));
  return stays_level(is_level, own_id(), &c->greatest[MERIT_WORDS]);
}
#endif

INLINE candidate winner_of_heat(int heat, local const contest *c) {
  return (candidate){c->winners[heat].value, c->winners[heat].position, c->winners[heat].place};
}

/* The whole group must call it, and the winners can be read after a barrier. Assigning a whole struct would move it out
 * of the registers. */
INLINE void run_heats(candidate own, local contest *c) {
  if (own_id() < HEATS * HEAT_SIZE && wins_heat(merit_of_candidate(own), c)) {
    local candidate *winner = &c->winners[(uint)own_id() / HEAT_SIZE];
    winner->value = own.value;
    winner->position = own.position;
    winner->place = own.place;
  }
}

/* The best of the heats, from the winner of one in each of a warp's lanes. */
INLINE int best_heat(candidate winner) {
  return HEATS > 1 ? (uint)best_lane_quickly(merit_of_candidate(winner)) % HEATS : 0;
}

/* ---- Among the groups of a team ----
 *
 * A group posts its candidate as soon as it has one, and that row later. Everyone reads all the candidates but only the
 * best row, so that the traffic stays small. A candidate comes with its neighbour, so the next search can start while
 * that row is on its way. */

/* A candidate travels as the words of its value, its neighbour and its position. Those of a round lie side by side,
 * after the rows. */
#define MOST_PER_LANE (LARGEST_TEAM / 32)
#define CANDIDATE_WORDS (2 * NUMBER_WORDS + 1)

INLINE global ulong *candidate_in(team t, int rank, uint tag) {
  return mailbox(t, t.size, 0) + (tag % MAIL_SETS * t.size + rank) * ((CANDIDATE_WORDS + 1) / 2 * 2);
}

INLINE void post_candidate(global ulong *address, uint tag, candidate c) {
  ulong words[CANDIDATE_WORDS];
  to_words(words, tag, c.value);
  to_words(words + NUMBER_WORDS, tag, c.next);
  words[CANDIDATE_WORDS - 1] = upsample(tag, (uint)c.position);
  post_words(address, words, CANDIDATE_WORDS);
}

/* A candidate on its way, as far as it has arrived. */
typedef struct {
  ulong words[CANDIDATE_WORDS];
} bid;

/* One from beyond the team counts as having arrived, and cannot win. */
INLINE bid no_bid_yet(team t, int rank, uint tag) {
  bid b;
  FOR_COUNT(w, CANDIDATE_WORDS) { b.words[w] = upsample(rank < t.size ? 0 : tag, UINT_MAX); }
  return b;
}

INLINE void look_for_bid(bid *b, team t, int rank, uint tag) {
  look_for_words(b->words, CANDIDATE_WORDS, candidate_in(t, rank, tag), tag);
}

/* Waits for the candidates of `count` groups that are a warp apart, and returns the best, with its rank as its place.
 * The first has been looked for already, so that its latency could pass during other work. */
INLINE candidate await_candidates(bid early, team t, int first, const int count, uint tag) {
  bid bids[MOST_PER_LANE] = {early};
  FOR_COUNT(i, MOST_PER_LANE - 1) { bids[1 + i] = no_bid_yet(t, first + (1 + i) * WARP_SIZE, tag); }
  for (;;) {
    bool all = true;
    FOR_COUNT(i, MOST_PER_LANE) { all &= i >= count || have_arrived(bids[i].words, CANDIDATE_WORDS, tag); }
    if (warp_agrees(all))
      break;
    FOR_COUNT(i, MOST_PER_LANE) {
      if (i < count)
        look_for_bid(bids + i, t, first + i * WARP_SIZE, tag);
    }
  }
  candidate c[MOST_PER_LANE];
  FOR_COUNT(i, MOST_PER_LANE) {
    const ulong *words = bids[i].words;
    c[i] = (candidate){from_words(words), (int)words[CANDIDATE_WORDS - 1], first + i * WARP_SIZE,
                       from_words(words + NUMBER_WORDS)};
  }
  return count == 1   ? c[0]
         : count == 2 ? better_of(c[0], c[1])
                      : better_of(better_of(c[0], c[1]), better_of(c[2], c[3]));
}

#define LETTERS_PER_LANE ((TILE_COLUMNS + WARP_SIZE - 1) / WARP_SIZE)

/* The pivot's row on its way. */
typedef struct {
  letter row[LETTERS_PER_LANE];
  letters from;
} awaited_row;

/* The last warp has the least else to do, so it reads the mail. */
INLINE bool reads_mail(void) { return own_id() >= GROUP_SIZE - WARP_SIZE; }

/* Stands for a row of zeros. */
INLINE void gather_nothing(awaited_row *a) {
  a->from = (letters){.tag = 1};
  request_letters(a->row, LETTERS_PER_LANE, a->from);
}

/* The pivot, but for its row, can be read after the next barrier. */
INLINE void begin_gathering(awaited_row *a, bid early, team t, uint tag, local finalist *pivot) {
  int lane = lane_id();
  candidate c = t.size <= WARP_SIZE       ? await_candidates(early, t, lane, 1, tag)
                : t.size <= 2 * WARP_SIZE ? await_candidates(early, t, lane, 2, tag)
                                          : await_candidates(early, t, lane, MOST_PER_LANE, tag);
  pivot_inverse inverse = invert_pivot(c.value);
  int best = best_lane_quickly(merit_of_candidate(c));
  if (lane == best)
    nominate(pivot, c, inverse);
  int rank = t.size <= WARP_SIZE ? best : word_from_lane(c.place, best);
  a->from = (letters){number_in(t, rank, tag, lane % TILE_COLUMNS), WARP_SIZE * NUMBER_WORDS, LETTERS_PER_LANE, tag};
  request_letters(a->row, LETTERS_PER_LANE, a->from);
}

/* The row can be read after the next barrier. */
INLINE void end_gathering(awaited_row *a, local finalist *pivot) {
  int lane = lane_id();
  collect_letters(a->row, LETTERS_PER_LANE, a->from);
  FOR_COUNT(i, LETTERS_PER_LANE) {
    if (lane < TILE_COLUMNS)
      pivot->row[lane + i * WARP_SIZE] = number_of(a->row + i);
  }
}
