#include "target.h"
#include "release_later.h"
#include "scratch.h"
#include <stdlib.h>

/* An application may hold only a queue, which some drivers do not count as a reference to its context. So the latest
 * ALWAYS_KEPT targets stay whatever the counts say. Other drivers count references that Kiln cannot account for, so
 * that a context never looks unused. MOST_TARGETS bounds that leak. */
enum { ALWAYS_KEPT = 8, MOST_TARGETS = 128, CALLS_BETWEEN_SWEEPS = 4096 };

static os_mutex lock = OS_MUTEX_INIT;
static target *targets; /* the most recently used first */
static int calls_until_sweep;

static cl_int create_target(cl_context context, cl_device_id id, target **result) {
  target *t = calloc(1, sizeof *t);
  if (!t)
    return CL_OUT_OF_HOST_MEMORY;
  cl_int error = describe_device(id, &t->device);
  if (error == CL_SUCCESS)
    error = clRetainContext(context);
  if (error != CL_SUCCESS) {
    free(t);
    return error;
  }
  t->context = context;
  t->id = id;
  program_cache_init(&t->programs, context, id, &t->device);
  t->precedents.lock = (os_mutex)OS_MUTEX_INIT;
  *result = t;
  return CL_SUCCESS;
}

static void destroy_targets(target *list) {
  for (target *next; list; list = next) {
    next = list->next;
    release_what_is_due();
    scratch_forget(list->context, list->id);
    program_cache_destroy(&list->programs);
    clReleaseContext(list->context);
    free(list);
  }
}

static void push(target **list, target *t) {
  t->next = *list;
  *list = t;
}

static int reference_count(cl_context context) {
  cl_uint count = 0;
  clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL);
  return (int)count;
}

/* Some drivers count each of a context's programs, buffers and queues as a reference to it. Making one shows that. */
static bool counts_objects(cl_context context, int count_before) {
  cl_program probe = clCreateProgramWithSource(context, 1, &(const char *){";"}, NULL, NULL);
  if (!probe)
    return false;
  bool counts = reference_count(context) > count_before;
  clReleaseProgram(probe);
  return counts;
}

static bool only_kiln_holds(cl_context context) {
  int count = reference_count(context), references = 0, objects = scratch_objects(context);
  for (const target *t = targets; t; t = t->next)
    if (t->context == context) {
      references++;
      objects += t->programs.program_count;
    }
  return count <= references || (count <= references + objects && counts_objects(context, count));
}

/* Unlinks the idle targets that are not worth keeping, and returns them as a list. */
static target *unlink_surplus(void) {
  calls_until_sweep = CALLS_BETWEEN_SWEEPS;
  target *surplus = NULL;
  int kept = 0;
  for (target **link = &targets; *link;) {
    target *t = *link;
    if (t->users > 0 || kept < ALWAYS_KEPT || (kept < MOST_TARGETS && !only_kiln_holds(t->context))) {
      kept++;
      link = &t->next;
    } else {
      *link = t->next;
      push(&surplus, t);
    }
  }
  return surplus;
}

cl_int target_acquire(cl_context context, cl_device_id id, target **result) {
  cl_int error = CL_SUCCESS;
  os_lock(&lock);
  target **link = &targets;
  while (*link && ((*link)->context != context || (*link)->id != id))
    link = &(*link)->next;
  target *t = *link;
  if (t)
    *link = t->next;
  else {
    error = create_target(context, id, &t);
    calls_until_sweep = 0;
  }
  if (t) {
    t->users++;
    push(&targets, t);
  }
  os_unlock(&lock);
  *result = t;
  return error;
}

void target_release(target *t) {
  os_lock(&lock);
  bool is_orphan = --t->users == 0 && t->forgotten;
  target *surplus = calls_until_sweep-- > 0 ? NULL : unlink_surplus();
  if (is_orphan)
    push(&surplus, t);
  os_unlock(&lock);
  destroy_targets(surplus);
}

void target_forget(cl_context context) {
  target *idle = NULL;
  os_lock(&lock);
  for (target **link = &targets; *link;) {
    target *t = *link;
    if (context && t->context != context) {
      link = &t->next;
      continue;
    }
    *link = t->next;
    t->forgotten = true;
    if (t->users == 0)
      push(&idle, t);
  }
  os_unlock(&lock);
  destroy_targets(idle);
}
