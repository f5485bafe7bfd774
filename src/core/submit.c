/* Enqueues the launches that a pass has recorded, with their scratch. */
#include "launch.h"
#include "runtime/log.h"
#include "runtime/release_later.h"
#include "runtime/statistics.h"
#include "timing.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Makes the next command wait for this one, and takes over its event, which may be null on an in-order queue. */
static void follow_command(routine *r, cl_event event) {
  if (r->last_event)
    clReleaseEvent(r->last_event);
  r->last_event = event;
  r->wait_count = event && !r->queue.in_order;
  r->wait_list = r->wait_count ? &r->last_event : NULL;
}

/* A GPU's driver allocates a buffer at its first use, so zeroing the counters also shows whether the memory exists. */
static bool zero_counters(routine *r, cl_mem buffer) {
  static const cl_uint zero = 0;
  cl_event event;
  if (clEnqueueFillBuffer(r->queue.queue, buffer, &zero, sizeof zero, 0, SCRATCH_HEADER_BYTES, r->wait_count,
                          r->wait_list, &event) != CL_SUCCESS)
    return false;
  follow_command(r, event);
  return true;
}

static scratch_block *borrow_scratch(routine *r, int64_t bytes) {
  if (!routine_ok(r) || bytes == 0)
    return NULL;
  scratch_block *block = scratch_borrow(&r->queue, r->device, bytes, r->submission.needs.side_bytes > 0);
  if (block && (!block->is_new || zero_counters(r, block->buffer)))
    return block;
  if (block)
    scratch_discard(block);
  routine_fail(r, KILN_OUT_OF_MEMORY, KILN_OPERAND_NONE, "%" PRId64 " bytes of scratch are not to be had", bytes);
  return NULL;
}

static void return_scratch(routine *r, scratch_block *block) {
  if (block && routine_ok(r))
    scratch_return(block, r->last_event);
  else if (block)
    scratch_discard(block);
}

/* Makes what follows on one in-order queue wait for all that another holds. Between two such points both queues write
 * to the same buffer, though never to the same element. OpenCL leaves that to the driver, so FEATURE_SIDE_QUEUE is only
 * for those that are known to allow it. */
static void order_queues(routine *r, cl_command_queue earlier, cl_command_queue later) {
  cl_event end, barrier;
  if (!routine_check(r, clEnqueueMarkerWithWaitList(earlier, r->wait_count, r->wait_list, &end),
                     "clEnqueueMarkerWithWaitList"))
    return;
  clFlush(earlier);
  if (routine_check(r, clEnqueueBarrierWithWaitList(later, 1, &end, &barrier), "clEnqueueBarrierWithWaitList"))
    follow_command(r, barrier);
  clReleaseEvent(end);
}

static void CL_CALLBACK free_copy(cl_event event, cl_int status, void *copy) {
  (void)event, (void)status;
  free(copy);
}

/* The driver may read the source at any time until the write is complete, so it gets a copy. */
static void write_upload(routine *r, cl_mem scratch) {
  const upload *u = &r->upload;
  void *copy = routine_allocate(r, 1, u->bytes);
  if (!copy)
    return;
  memcpy(copy, u->data, u->bytes);
  cl_event event;
  cl_int error = clEnqueueWriteBuffer(r->queue.queue, scratch, CL_FALSE, u->scratch_offset, u->bytes, copy,
                                      r->wait_count, r->wait_list, &event);
  if (!routine_check(r, error, "clEnqueueWriteBuffer")) {
    free(copy);
    return;
  }
  follow_command(r, event);
  release_after(event, free_copy, copy);
}

static void enqueue_part(routine *r, const launch *l, cl_command_queue queue, size_t offset, bool needs_event) {
  size_t size = l->global_size - offset < l->part_size ? l->global_size - offset : l->part_size;
  /* A driver may hand the device several launches as one job, which a watchdog times as a whole. */
  if (offset > 0)
    clFlush(queue);
  bool is_timed = is_timing();
  cl_event event = NULL;
  cl_int error = clEnqueueNDRangeKernel(queue, l->kernel->handle, 1, offset ? &offset : NULL, &size, &l->group_size,
                                        r->wait_count, r->wait_list, needs_event || is_timed ? &event : NULL);
  if (!routine_check(r, error, "clEnqueueNDRangeKernel")) {
    r->failed_feature = l->relies_on;
    return;
  }
  follow_command(r, event);
  r->output_touched |= l->touches_output;
  statistics.launches++;
  if (is_timed)
    time_launch(description_of(l->program)->name, event);
  if (launch_observer)
    launch_observer(description_of(l->program)->name, description_of(l->program)->options);
}

/* Skips setting a null buffer that the kernel has already, which is a good part of a small call's time. Any other
 * buffer is set every time, since the same handle may now stand for a new one. */
static cl_int set_buffer(kernel_object *kernel, cl_uint index, cl_mem buffer) {
  uint64_t bit = UINT64_C(1) << index;
  if (!buffer && kernel->null_arguments & bit)
    return CL_SUCCESS;
  cl_int error = clSetKernelArg(kernel->handle, index, sizeof(cl_mem), &buffer);
  kernel->null_arguments = !buffer && !error ? kernel->null_arguments | bit : kernel->null_arguments & ~bit;
  return error;
}

static cl_int set_arguments(const routine *r, const launch *l, cl_mem scratch) {
  cl_int error = CL_SUCCESS;
  const uint64_t *word = r->words + l->first_word;
  for (cl_uint index = 0; word < r->words + l->end_word && !error; index++) {
    size_t size = (size_t)*word;
    if (size) {
      error = clSetKernelArg(l->kernel->handle, index, size, word + 1);
    } else {
      cl_mem buffer;
      memcpy(&buffer, word + 1, sizeof(cl_mem));
      error = set_buffer(l->kernel, index, buffer == SCRATCH ? scratch : buffer);
    }
    word += words_of_argument(size);
  }
  return error;
}

static void enqueue(routine *r, const launch *l, const scratch_block *scratch, bool needs_event) {
  if (routine_ok(r))
    routine_check(r, set_arguments(r, l, scratch ? scratch->buffer : NULL), "clSetKernelArg");
  if (routine_ok(r))
    log_line(LOG_CALLS, "%s: %zu groups of %zu, %s", r->name, l->global_size / l->group_size, l->group_size,
             description_of(l->program)->options);
  for (size_t offset = 0; offset < l->global_size && routine_ok(r); offset += l->part_size)
    enqueue_part(r, l, l->is_aside ? r->submission.side_queue : r->queue.queue, offset, needs_event);
}

void begin_submission(routine *r, scratch_needs needs) {
  submission *s = &r->submission;
  *s = (submission){.has_begun = true, .needs = needs};
  if (!routine_ok(r))
    return;
  s->scratch = borrow_scratch(r, needs.bytes);
  r->scratch_failed = !routine_ok(r);
  s->side = borrow_scratch(r, needs.side_bytes);
  if (s->side && routine_check(r, scratch_add_side_queue(s->side), "clCreateCommandQueue"))
    s->side_queue = s->side->side_queue;
  if (!routine_ok(r) && !r->scratch_failed)
    r->failed_feature = FEATURE_SIDE_QUEUE;
  if (s->scratch && r->upload.data && routine_ok(r))
    write_upload(r, s->scratch->buffer);
}

static void join_queues(routine *r) {
  if (r->submission.is_forked)
    order_queues(r, r->submission.side_queue, r->queue.queue);
  r->submission.is_forked = false;
}

static void submit_next_launch(routine *r, bool needs_event) {
  submission *s = &r->submission;
  const launch *l = &r->launches[s->sent++];
  if (l->joins)
    join_queues(r);
  if (l->is_aside && !s->is_forked)
    order_queues(r, r->queue.queue, s->side_queue);
  s->is_forked |= l->is_aside;
  /* If a launch fails, the one before it is the last, and the images are released on its event. */
  enqueue(r, l, l->is_aside ? s->side : s->scratch, needs_event || !r->queue.in_order || r->image_count > 0);
}

void submit_earlier_launches(routine *r) {
  scratch_needs borrowed = r->submission.needs;
  if (r->scratch_peak.bytes > borrowed.bytes || r->scratch_peak.side_bytes > borrowed.side_bytes)
    routine_fail(r, KILN_OUT_OF_MEMORY, KILN_OPERAND_NONE, "the call needs more scratch than an identical one did");
  while (r->submission.sent + 1 < r->launch_count && routine_ok(r))
    submit_next_launch(r, false);
}

void end_submission(routine *r) {
  submission *s = &r->submission;
  submit_earlier_launches(r);
  if (s->sent < r->launch_count && routine_ok(r))
    submit_next_launch(r, r->done || s->side || (s->scratch && s->scratch->needs_event));
  join_queues(r);
  return_scratch(r, s->scratch);
  return_scratch(r, s->side);
  s->has_begun = false;
}
