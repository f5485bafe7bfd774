#include "launch.h"
#include "operand.h"
#include "runtime/log.h"
#include "runtime/statistics.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void routine_fail(routine *r, kiln_reason reason, kiln_operand name, const char *format, ...) {
  if (!routine_ok(r))
    return;
  va_list arguments;
  va_start(arguments, format);
  failure_describe(&r->failure, r->name, r->output_touched ? KILN_OUTPUT_UNDEFINED : reason, name, format, arguments);
  va_end(arguments);
}

void routine_fail_in_driver(routine *r, cl_int error, const char *opencl_call) {
  routine_fail(r, reason_for(error), KILN_OPERAND_NONE, "%s gave OpenCL error %d%s", opencl_call, error,
               r->output_touched ? " after part of the work was enqueued, so the output is undefined" : "");
}

void *routine_allocate(routine *r, int64_t count, size_t size) {
  void *memory = calloc((size_t)count, size);
  if (!memory)
    routine_fail(r, KILN_OUT_OF_MEMORY, KILN_OPERAND_NONE, "there is no host memory for %" PRId64 " times %zu bytes",
                 count, size);
  return memory;
}

static void read_queue(routine *r, cl_command_queue queue) {
  queue_facts *q = &r->queue;
  cl_command_queue_properties properties = 0;
  if (!queue)
    routine_fail(r, KILN_INVALID_HANDLE, KILN_OPERAND_QUEUE, "is null");
  else if (clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &q->context, NULL) ||
           clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &q->id, NULL) ||
           clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL))
    routine_fail(r, KILN_INVALID_HANDLE, KILN_OPERAND_QUEUE, "is not a valid command queue");
  q->queue = queue;
  q->in_order = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

static void read_wait_list(routine *r, cl_uint count, const cl_event *events) {
  if (count > 0 && !events) {
    routine_fail(r, KILN_INVALID_HANDLE, KILN_OPERAND_WAIT_LIST, "is null, but wait_count is %u", count);
    return;
  }
  for (cl_uint i = 0; i < count && routine_ok(r); i++) {
    cl_context context;
    if (!events[i] || clGetEventInfo(events[i], CL_EVENT_CONTEXT, sizeof(cl_context), &context, NULL))
      routine_fail(r, KILN_INVALID_HANDLE, KILN_OPERAND_WAIT_LIST, "has no valid event at index %u", i);
    else if (context != r->queue.context)
      routine_fail(r, KILN_WRONG_CONTEXT, KILN_OPERAND_WAIT_LIST, "has an event of another context at index %u", i);
  }
  r->wait_count = count;
  r->wait_list = count ? events : NULL;
}

void routine_begin(routine *r, const char *name, kiln_type type, cl_command_queue queue, cl_uint wait_count,
                   const cl_event *wait_list, cl_event *done) {
  memset(r, 0, offsetof(routine, inline_launches));
  r->failure.status = KILN_SUCCESS;
  r->name = name;
  r->type = r->output_type = type;
  r->done = done;
  r->launches = r->inline_launches;
  r->launch_capacity = INLINE_LAUNCHES;
  r->words = r->inline_words;
  r->word_capacity = INLINE_WORDS;

  const char *complaint = current_settings()->complaint;
  if (*complaint)
    routine_fail(r, KILN_INVALID_VALUE, KILN_OPERAND_NONE, "%s", complaint);
  read_queue(r, queue);
  read_wait_list(r, wait_count, wait_list);
  if (routine_ok(r) &&
      routine_check(r, target_acquire(r->queue.context, r->queue.id, &r->target), "reading the device")) {
    r->device = &r->target->device;
    r->features = r->device->features;
    r->scratch_budget = min64(r->device->scratch_limit, r->device->max_allocation);
  }
}

device *own_device(routine *r) {
  if (!r->own_device && (r->own_device = malloc(sizeof *r->own_device))) {
    *r->own_device = *r->device;
    r->device = r->own_device;
  }
  return r->own_device;
}

static bool lower_limits(routine *r) {
  device *d = own_device(r);
  if (!d)
    return false;
  if (r->spills)
    d->arch.register_budget /= 2;
  else
    d->max_group_size = r->failed_group_limit;
  log_line(LOG_BUILDS, "%s; falling back to groups of %d with %d registers each", r->failure.sentence,
           d->max_group_size, d->arch.register_budget);
  return true;
}

/* Gives up what the failed pass relied on, and returns whether there was any such thing. */
static bool fall_back(routine *r) {
  if (r->output_touched)
    return false;
  if (r->scratch_failed && r->scratch_budget > 0) {
    r->scratch_budget = min64(r->scratch_budget, r->scratch_peak.bytes) / 2;
    log_line(LOG_BUILDS, "%s; falling back to at most %" PRId64, r->failure.sentence, r->scratch_budget);
  } else if (r->spills || (r->failed_group_limit > 0 && r->failed_group_limit < r->device->max_group_size)) {
    if (!lower_limits(r))
      return false;
  } else if (routine_can(r, r->failed_feature)) {
    r->features &= ~(unsigned)r->failed_feature;
    log_line(LOG_BUILDS, "%s; falling back to a path without %s", r->failure.sentence, feature_name(r->failed_feature));
  } else {
    return false;
  }
  statistics.fallbacks++;
  r->has_fallen_back = true;
  r->failure.status = KILN_SUCCESS;
  return true;
}

/* Returns whether another pass is needed. */
static bool finish_pass(routine *r) {
  routine_join(r);
  bool lacks_programs = routine_ok(r) && r->missing.count > 0;
  if (lacks_programs) {
    program_cache_build(&r->target->programs, &r->missing);
  } else if (r->submission.has_begun) {
    end_submission(r);
  } else if (r->launch_count > 0) {
    begin_submission(r, r->scratch_peak);
    end_submission(r);
    set_precedent(r);
  }
  forget_recorded_launches(r);
  r->lists_missing_programs = false;
  return lacks_programs || (!routine_ok(r) && fall_back(r));
}

static void start_pass(routine *r) {
  r->missing.count = 0;
  r->scratch_used = SCRATCH_HEADER_BYTES;
  r->scratch_peak = (scratch_needs){0};
  r->side = (side_plan){0};
  r->upload.data = NULL;
  r->scratch_failed = false;
  r->failed_feature = FEATURE_NONE;
  r->failed_group_limit = 0;
  r->spills = false;
}

bool routine_attempt(routine *r) {
  if (r->planning) {
    r->planning = finish_pass(r);
    start_pass(r);
    return r->planning;
  }
  check_reading(r);
  r->planning = routine_ok(r) && r->has_work;
  start_pass(r);
  scratch_needs needs;
  if (r->planning && has_precedent(r, &needs))
    begin_submission(r, needs);
  else
    r->lists_missing_programs = r->planning && routine_can(r, FEATURE_PARALLEL_BUILDS) && !needs_dry_runs(r->device);
  return r->planning;
}

/* Any of the operands may be the wrong one, so the sentence gives the shapes of the others too. */
static void add_other_shapes(routine *r) {
  failure *f = &r->failure;
  int listed = 0;
  for (const given_shape *s = r->shapes; s < r->shapes + r->shape_count; s++) {
    if (s->name == kiln_status_operand(f->status))
      continue;
    failure_append(f, "%s%s %s %" PRId64, listed++ ? ", " : " (", operand_name(s->name), s->is_vector ? "has" : "is",
                   s->rows);
    if (s->is_vector)
      failure_append(f, s->rows == 1 ? " element" : " elements");
    else
      failure_append(f, " by %" PRId64, s->columns);
    if (s->batch_counts[0] != 1 || s->batch_counts[1] != 1)
      failure_append(f, " in a batch of %" PRId64, s->batch_counts[0]);
    if (s->batch_counts[1] != 1)
      failure_append(f, " by %" PRId64, s->batch_counts[1]);
  }
  if (listed)
    failure_append(f, ")");
}

kiln_status routine_end(routine *r) {
  /* With nothing enqueued, a marker stands for the work: it gives the event, and keeps the wait list's order. */
  bool needs_marker = !r->last_event && (r->done || r->wait_count > 0);
  if (routine_ok(r) && needs_marker)
    routine_check(r, clEnqueueMarkerWithWaitList(r->queue.queue, r->wait_count, r->wait_list, &r->last_event),
                  "clEnqueueMarkerWithWaitList");
  release_images(r);
  if (r->done && routine_ok(r))
    *r->done = r->last_event;
  else if (r->last_event)
    clReleaseEvent(r->last_event);
  if (r->upload.buffer)
    clReleaseMemObject(r->upload.buffer);
  if (r->launches != r->inline_launches)
    free(r->launches);
  if (r->words != r->inline_words)
    free(r->words);
  free(r->own_device);
  if (r->target)
    target_release(r->target);
  if (routine_ok(r))
    return KILN_SUCCESS;
  if (kiln_status_reason(r->failure.status) == KILN_SIZE_MISMATCH)
    add_other_shapes(r);
  return failure_report(&r->failure);
}
