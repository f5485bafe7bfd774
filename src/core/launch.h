/* What the rest of the core needs of a routine's recorded launches. */
#pragma once
#include "routine.h"

/* Routines plan from the device's description alone, so changing the call's own copy makes every one of them plan with
 * less. Null if there is no memory for it. */
device *own_device(routine *r);

/* What each of the two scratch buffers may take in a pass that has launches aside. The pool rounds sizes up by a
 * quarter at most, so they fit side by side. */
static inline int64_t shared_scratch_budget(const routine *r) { return r->scratch_budget / 5 * 2; }

/* Arguments are only recorded at first, and set as each launch is enqueued, so that the device need not wait for the
 * host to set those of all. Each is a word with its size, or 0 for a buffer, and then the words of its value. */
static inline size_t words_of_argument(size_t size) { return 1 + (size ? (size + 7) / 8 : 1); }

/* Borrows the scratch for a pass's launches. From then on they are enqueued in order, unless the call has failed. */
void begin_submission(routine *r, scratch_needs needs);

/* Enqueues all the recorded launches but the newest, which may turn out to be the last and to need an event. */
void submit_earlier_launches(routine *r);

/* Enqueues the rest, and returns the scratch. */
void end_submission(routine *r);

/* Whether an earlier call on this target was planned alike, and if so what it needed. */
bool has_precedent(routine *r, scratch_needs *needs);

/* Remembers the pass that has just been submitted, if it is worth that. */
void set_precedent(routine *r);

void forget_recorded_launches(routine *r);

/* Lets go of the call's images when its last event is complete. */
void release_images(routine *r);
