/* Looks after each new program until its first launch is complete, and then saves it to the disk cache.
 *
 * PoCL finishes compiling at a program's first launch. Only a binary read after that is quick to load, and
 * reading it costs another compile. So a thread of the library's own does it, once calls have paused. The thread ends
 * when no program is waiting.
 *
 * Exit waits a short while for first launches, so that no compiler is at work while it is torn down, and then saves
 * what is left. */
#pragma once
#include "kiln.h"

/* Takes over the key, which is null if the program need not be saved. */
void saver_adopt(cl_context context, cl_device_id id, cl_program handle, char *key);

void saver_note_first_launch(cl_program handle, cl_event launch);

/* Saves and lets go of the programs of a context, or of all for null, but for those whose first launch is under way. */
void saver_flush(cl_context context);

/* Makes sure that no program that is waiting now is saved. */
void saver_discard(void);
