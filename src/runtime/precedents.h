/* A target's last few long calls. A call that has a precedent will plan just as that did, so its programs are known to
 * exist and the size of its scratch is known before it plans. */
#pragma once
#include "kiln.h"
#include "os/os.h"

enum { MOST_KEY_VIEWS = 4, MOST_PRECEDENTS = 8 };

/* All that a plan depends on besides the target. It has no padding, so that two compare as bytes. */
typedef struct {
  char routine[14];
  bool in_order, is_misaligned;
  kiln_matrix views[MOST_KEY_VIEWS]; /* without their buffers */
} call_key;

/* The scratch of a call's launches, and of those that it puts aside. */
typedef struct {
  int64_t bytes, side_bytes;
} scratch_needs;

typedef struct {
  os_mutex lock;
  unsigned added;
  struct {
    call_key key;
    scratch_needs needs;
  } recent[MOST_PRECEDENTS];
} precedents;

bool find_precedent(precedents *p, const call_key *key, scratch_needs *needs);

/* Takes the place of the oldest. */
void add_precedent(precedents *p, const call_key *key, scratch_needs needs);
