/* Messages among the groups that share a panel. With HAS_TEAM the host launches no more groups than there are compute
 * units, so all are resident and each may wait for the others.
 *
 * A word holds 32 bits of a message and a tag, and is written and read whole. A reader spins until it sees the tag of
 * the round that it is in. So no fence is needed, and what is awaited never depends on the data. The host zeroes the
 * mailboxes once, and tags then rise from 1 through all the panels of a call.
 *
 * Rounds alternate between two sets of mailboxes. That is enough, because a group posts in a round only after it has
 * heard from every group in the round before, and so after all have finished reading the one before that. */
#pragma once
#include "kernels/common/warp.h"
#include "kernels/lapack/mail_layout.h"
#include "kernels/lapack/tile.h"

#define NUMBER_WORDS ((int)sizeof(number) / 4)

#if HAS_TEAM
#define MAIL_PARAMETERS , global ulong *scratch, int groups, long mail_offset
#define JOIN_TEAM() join_team(scratch + mail_offset, groups)
#else
#define MAIL_PARAMETERS
#define JOIN_TEAM() join_team(0, 1)
#endif

/* The groups that share one batch member's panel, each with a tile of it. */
typedef struct {
  long member;
  int size, rank;
  global ulong *mail;
} team;

INLINE team join_team(global ulong *mail, int size) {
  uint group = get_group_id(0), member = group / size;
  mail += member * MAIL_WORDS(size, TILE_COLUMNS, (int)sizeof(number));
#if NVIDIA_SM
  __asm__ volatile("" : "+l"(mail)); /* or else the compiler would work it out again for each message */
#endif
  return (team){member, size, group % size, mail};
}

#define MAILBOX_STRIDE (MAIL_SETS * MAILBOX_WORDS(TILE_COLUMNS, (int)sizeof(number)))

/* The rank after the last gives the room beyond the groups' own mailboxes. */
INLINE global ulong *mailbox(team t, int rank, uint tag) {
  return t.mail + (rank * MAIL_SETS + tag % MAIL_SETS) * MAILBOX_WORDS(TILE_COLUMNS, (int)sizeof(number));
}

INLINE global ulong *number_in(team t, int rank, uint tag, int index) {
  return mailbox(t, rank, tag) + index * NUMBER_WORDS;
}

INLINE uint tag_of(ulong word) { return word >> 32; }

/* These move one word, or two from an even place, though not necessarily both at once. A load under a predicate, unlike
 * one in a branch, lets the next load start before it has returned. */
#if NVIDIA_SM >= 70
INLINE void put_words(global ulong *address, const ulong *words, int count) {
  if (count == 1)
    __asm__ volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(address), "l"(words[0]) : "memory");
  else
    __asm__ volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(address), "l"(words[0]), "l"(words[1])
                     : "memory");
}

INLINE void get_words_if(bool condition, global const ulong *address, ulong *words, int count) {
  if (count == 1)
    __asm__ volatile("{ .reg .pred p; setp.ne.s32 p, %2, 0; @p ld.relaxed.gpu.global.u64 %0, [%1]; }"
                     : "+l"(words[0])
                     : "l"(address), "r"((int)condition));
  else
    __asm__ volatile("{ .reg .pred p; setp.ne.s32 p, %3, 0; @p ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2]; }"
                     : "+l"(words[0]), "+l"(words[1])
                     : "l"(address), "r"((int)condition));
}
#else
INLINE void put_words(volatile global ulong *address, const ulong *words, int count) {
  for (int w = 0; w < count; w++)
    address[w] = words[w];
}

INLINE void get_words_if(bool condition, volatile global const ulong *address, ulong *words, int count) {
  for (int w = 0; condition && w < count; w++)
    words[w] = address[w];
}
#endif

#define FOR_PAIRS_OF_WORDS(w, n, count)                                                                                \
  UNROLL                                                                                                               \
  for (int w = 0, n = min(count, 2); (w) < (count); (w) += 2, (n) = min((count) - (w), 2))

INLINE void post_words(global ulong *address, const ulong *words, const int count) {
  FOR_PAIRS_OF_WORDS(w, n, count) { put_words(address + w, words + w, n); }
}

INLINE bool have_arrived(const ulong *words, const int count, uint tag) {
  bool all = true;
  // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): a lane that collects a letter has requested it
  FOR_COUNT(w, count) { all &= tag_of(words[w]) == tag; }
  return all;
}

INLINE void look_for_words(ulong *words, const int count, global const ulong *address, uint tag) {
  bool is_missing = !have_arrived(words, count, tag);
  FOR_PAIRS_OF_WORDS(w, n, count) { get_words_if(is_missing, address + w, words + w, n); }
}

typedef union {
  number value;
  uint parts[NUMBER_WORDS];
} number_bits;

INLINE void to_words(ulong *words, uint tag, number value) {
  number_bits bits = {value};
  FOR_COUNT(w, NUMBER_WORDS) { words[w] = upsample(tag, bits.parts[w]); }
}

INLINE number from_words(const ulong *words) {
  number_bits bits;
  FOR_COUNT(w, NUMBER_WORDS) { bits.parts[w] = (uint)words[w]; }
  return bits.value;
}

INLINE void post_number(global ulong *address, uint tag, number value) {
  ulong words[NUMBER_WORDS];
  to_words(words, tag, value);
  post_words(address, words, NUMBER_WORDS);
}

/* A number on its way, as far as it has arrived. */
typedef struct {
  ulong words[NUMBER_WORDS];
} letter;

/* Where some numbers of one round will arrive. A reader has room for a constant count of up to 16, of which it may want
 * fewer. */
typedef struct {
  global const ulong *first;
  int stride, wanted;
  uint tag;
} letters;

/* A letter that is not wanted counts as a zero that has arrived. */
INLINE void expect_letter(letter *l, bool is_wanted, uint tag) {
  FOR_COUNT(w, NUMBER_WORDS) { l->words[w] = upsample(is_wanted ? 0 : tag, 0U); }
}

INLINE bool has_arrived(const letter *l, uint tag) { return have_arrived(l->words, NUMBER_WORDS, tag); }

INLINE void look_for(letter *l, global const ulong *address, uint tag) {
  look_for_words(l->words, NUMBER_WORDS, address, tag);
}

INLINE void look_for_all(letter *l, int count, letters from) {
  FOR_CONSTANTS(i, 0, count, 16, look_for(l + i, from.first + i * from.stride, from.tag));
}

/* Starts the first loads, whose latencies overlap with each other and with any work before collect_letters(). */
INLINE void request_letters(letter *l, int count, letters from) {
  FOR_CONSTANTS(i, 0, count, 16, expect_letter(l + i, i < from.wanted, from.tag));
  look_for_all(l, count, from);
}

/* Lanes that left the loop one by one would take long to meet again. */
INLINE void collect_letters(letter *l, int count, letters from) {
  for (;;) {
    bool all = true;
    FOR_CONSTANTS(i, 0, count, 16, all &= has_arrived(l + i, from.tag));
    if (lanes_agree(active_lanes(), all))
      return;
    look_for_all(l, count, from);
  }
}

INLINE number number_of(const letter *l) { return from_words(l->words); }

/* A CPU runs a group's work-items one after another, so all must have posted before any waits. */
INLINE void finish_posting(void) {
  if (!NVIDIA_SM)
    sync_local();
}
