/* A target is a device within a context, with its description and its programs.
 *
 * A target retains its context, so neither handle can be reused while the target is listed. OpenCL 1.2 does not say
 * when an application is done with a context, so only the most recently used ones are kept. */
#pragma once
#include "program_cache.h"

typedef struct target {
  cl_context context;
  cl_device_id id;
  device device;
  program_cache programs;
  struct target *next; /* this and the rest are guarded by the list's lock */
  int users;
  bool forgotten; /* no longer listed; its last user destroys it */
} target;

/* Finds or makes a target, and holds it until target_release(). */
cl_int target_acquire(cl_context context, cl_device_id id, target **result);
void target_release(target *t);

/* Destroys the targets of a context, or of all for null. One that is in use goes when its calls end. */
void target_forget(cl_context context);
