/* Tries candidates. Each runs in a kiln-bench process of its own, with a profile of its own, so one that crashes or
 * hangs the driver costs only that process. */
#pragma once
#include "runtime/device.h"
#include "session.h"

enum { MOST_AT_ONCE = 32 };

/* Finds kiln-bench. Every trial has the costs that the device's profile holds at the time. */
void begin_trials(const device *d);

/* How many candidates can be checked together. */
int checks_at_once(void);

/* Runs up to checks_at_once() candidates on their family's odd sizes, and says which were right. That also leaves their
 * programs in the driver's cache. */
void check_candidates(const tuning *candidates, int count, bool *passed);

/* The seconds of a call on the class's typical shape, with null values standing for the built-in choice. It is 0 if the
 * call was wrong, failed or hung, or the time ran out. */
double time_candidate(tuning_key key, const parameter_values *values);
