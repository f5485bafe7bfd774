/* Finds the pivot of a column within a group, and among the groups of a team. A candidate carries its row of a strip of
 * STRIP columns, with the searched column first. */
#pragma once
#include "kernels/lapack/mail.h"
#include "kernels/lapack/merit.h"

typedef struct {
  number row[STRIP] ALIGNED_FOR_VECTORS;
  int position; /* where exchanges have left the row, or -1 if there is no candidate */
} candidate;

/* Assigning a whole struct would move it out of the registers. */
INLINE void store_candidate(local candidate *target, const number *row, int position) {
  FOR_COUNT(k, STRIP) { target->row[k] = row[k]; }
  target->position = position;
}

/* A group's work-items compete in heats, each of which leaves its winner in local memory. A barrier must separate two
 * uses of one contest. */
#define HEAT_SIZE (NVIDIA_SM ? WARP : GROUP_SIZE)

typedef struct {
  candidate winners[GROUP_SIZE / HEAT_SIZE];
  int greatest[MERIT_WORDS + 1];
} contest;

#if NVIDIA_SM
INLINE bool wins_heat(merit own, local contest *c) { return is_best_in_warp(own); }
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

/* All work-items of a heat must call it. The winners can be read after the next barrier. */
INLINE void run_heat(const number *row, int position, local contest *c) {
  if (wins_heat(merit_of(row[0], position), c))
    store_candidate(&c->winners[(uint)own_id() / HEAT_SIZE], row, position);
}

/* The index of the best of some candidates. Whole warps must call it. */
INLINE int best_of(local const candidate *candidates, int count) {
  int lane = (uint)own_id() % WARP, index = min(lane, count - 1);
  if (count == 1)
    return 0;
  merit best = merit_of(candidates[index].row[0], lane < count ? candidates[index].position : -1);
  if (count <= WARP)
    return 31 - clz(best_lane(best));
  NO_UNROLL
  for (int i = lane + WARP; i < count; i += WARP) {
    merit other = merit_of(candidates[i].row[0], candidates[i].position);
    bool wins = is_better(other, best);
    FOR_COUNT(w, MERIT_WORDS) { best.words[w] = wins ? other.words[w] : best.words[w]; }
    index = wins ? i : index;
  }
  return greatest_in_warp(is_best_in_warp(best) ? index : 0);
}

/* A candidate travels as the words of its row and its position, with a work-item for each. */
#define CANDIDATE_WORDS (STRIP * NUMBER_WORDS + 1)

INLINE void post_candidate(team t, uint tag, local const candidate *c) {
  ulong word = upsample(tag, ((local const uint *)c)[min(own_id(), CANDIDATE_WORDS - 1)]);
  if (own_id() < CANDIDATE_WORDS)
    put_words(mailbox(t, t.rank, tag) + own_id(), &word, 1);
}

/* Gathers every group's candidate. They can be read after the next barrier. */
INLINE void gather_candidates(team t, uint tag, local candidate *candidates) {
  enum { SENDERS = GROUP_SIZE / CANDIDATE_WORDS, AT_ONCE = 3 };
  int first = (uint)own_id() / CANDIDATE_WORDS, word = (uint)own_id() % CANDIDATE_WORDS;
  NO_UNROLL
  for (int rank = first < SENDERS ? first : t.size; rank < t.size; rank += AT_ONCE * SENDERS) {
    letter heard[AT_ONCE];
    await_letters(heard, (uint)(t.size - 1 - rank) / SENDERS + 1, AT_ONCE, mailbox(t, rank, tag) + word, SENDERS, 1,
                  tag);
    FOR_COUNT(i, AT_ONCE) {
      if (rank + i * SENDERS < t.size)
        ((local uint *)&candidates[rank + i * SENDERS])[word] = (uint)heard[i].words[0];
    }
  }
}
