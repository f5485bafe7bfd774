/* A target is a device within a context, with its description and its programs.
 *
 * A target retains its context, so neither handle can be reused while the target is listed. OpenCL does not say when an
 * application is done with a context, so Kiln looks at the context's reference count now and then, and lets go of
 * those that only it still holds. A wrong guess costs no more than building the programs again. */
#pragma once
#include "precedents.h"
#include "program_cache.h"

typedef struct target {
  struct target *next; /* this and the next two are guarded by the list's lock */
  int users;
  bool forgotten; /* no longer listed; its last user destroys it */
  cl_context context;
  cl_device_id id;
  device device;
  program_cache programs;
  precedents precedents;
} target;

/* Finds or makes a target, and holds it until target_release(). */
cl_int target_acquire(cl_context context, cl_device_id id, target **result);
void target_release(target *t);

/* Destroys the targets of a context, or of all for null. One that is in use goes when its calls end. */
void target_forget(cl_context context);
