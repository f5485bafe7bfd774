/* Lets the data choose between a quick path and a safe one, with no wait on the host.
 *
 * The host enqueues three steps, whatever the data. The first prepares the quick path, and the second checks a
 * certificate that the quick path is accurate on this data. Any work-item of those two may refute it. The third step
 * takes the verdict, and does the safe path's work only if the certificate was refuted.
 *
 * The verdict is one of the scratch counters. Those are zero between calls, which here means certified, and the third
 * step leaves them so again. */
#pragma once
#include "kernels/common/fence.h"

enum { REFUTED_COUNTER, INFORMED_COUNTER };

INLINE void refute(volatile global uint *counters) { counters[REFUTED_COUNTER] = 1; }

/* Within the first two steps this may turn true at any time. It only saves work there: the verdict is the same. */
INLINE bool is_refuted(volatile global const uint *counters) { return counters[REFUTED_COUNTER]; }

/* Called by every work-item of the third step. Returns whether the certificate was refuted. */
INLINE bool take_verdict(volatile global uint *counters) {
  if (!is_refuted(counters))
    return false;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0 && counts_last(counters + INFORMED_COUNTER, get_num_groups(0)))
    counters[REFUTED_COUNTER] = 0;
  return true;
}
