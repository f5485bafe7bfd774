/* What the life cycle of a routine needs of its recorded launches. */
#pragma once
#include "routine.h"

/* Enqueues the recorded launches in order, if the call has not failed, and forgets them. */
void submit_launches(routine *r);

/* Makes the next command wait for this one. The routine takes over the event, which may be null on an in-order queue.
 */
void follow_command(routine *r, cl_event event);
