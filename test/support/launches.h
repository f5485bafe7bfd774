/* What the library ran during a test. A fallback gives the right result by another path, so it would hide a kernel that
 * does not build. The fixture therefore fails a test that meets one without having allowed it. */
#pragma once
#include <stdint.h>

/* Lets the running test meet fallbacks. */
void allow_fallbacks(void);

/* Starts the two counts below afresh, as each test does. */
void forget_launches(void);

/* The launches of kernels whose names contain this text, such as "sgemm_tile" or "_wgmma". */
int launches_of(const char *text);

int64_t fallbacks_met(void);

/* Fails unless there was such a launch, and then lists the kernels that did run. */
void assert_launched(const char *text);

/* For the fixture, at the start of a test and after its calls. */
void watch_launches(void);
void assert_no_unasked_fallback(void);
