#include "target.h"
#include "saver.h"
#include "scratch.h"
#include <stdlib.h>

enum { MAX_IDLE_CONTEXTS = 8 };

static os_mutex lock = OS_MUTEX_INIT;
static target *targets; /* the most recently used first */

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
  *result = t;
  return CL_SUCCESS;
}

static void destroy_targets(target *list) {
  for (target *next; list; list = next) {
    next = list->next;
    saver_flush(list->context);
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

/* Unlinks the idle targets outside the most recently used contexts, and returns them as a list. */
static target *unlink_surplus(void) {
  cl_context kept[MAX_IDLE_CONTEXTS];
  int kept_count = 0;
  target *surplus = NULL;
  for (target **link = &targets; *link;) {
    target *t = *link;
    int place = 0;
    while (place < kept_count && kept[place] != t->context)
      place++;
    if (place == kept_count && kept_count < MAX_IDLE_CONTEXTS)
      kept[kept_count++] = t->context;
    if (place < MAX_IDLE_CONTEXTS || t->users > 0) {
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
  else
    error = create_target(context, id, &t);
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
  target *surplus = unlink_surplus();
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
  /* The saver may hold programs of targets that are long gone. */
  saver_flush(context);
}
