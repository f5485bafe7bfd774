/* What lasts for a run of the tuner: its deadline, and a folder for the files of the processes that it starts. */
#pragma once
#include "kiln.h"

/* Starts the clock. From here on, SIGINT, SIGTERM, SIGHUP and SIGPIPE end the time early. */
void begin_session(double seconds);

double seconds_left(void);

/* It is removed at exit. */
const char *workspace(void);

/* The tuner's own file. */
const char *own_program(void);

/* A queue on the KILN_DEVICE device. All share one context, which is made for the first. Quits if it fails. */
cl_command_queue open_queue(cl_command_queue_properties properties);

/* realloc(), which quits if there is no memory. */
void *resized(void *old, size_t count, size_t size);
