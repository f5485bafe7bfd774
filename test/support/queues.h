/* Queues and events for the tests that hold work back. */
#pragma once
#include "fixture.h"

/* A queue in the fixture's context. Skips the test if the device does not offer these properties. */
cl_command_queue make_queue(cl_command_queue_properties properties);

cl_int status_of(cl_event event);

/* Completes a user event, and releases it. */
void open_gate(cl_event gate);
