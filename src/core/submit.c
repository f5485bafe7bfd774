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

static scratch_block *borrow_scratch(routine *r) {
  scratch_block *block = scratch_borrow(&r->queue, r->device, r->scratch_peak);
  if (block && (!block->is_new || zero_counters(r, block->buffer)))
    return block;
  if (block)
    scratch_discard(block);
  routine_fail(r, KILN_OUT_OF_MEMORY, KILN_OPERAND_NONE, "%" PRId64 " bytes of scratch are not to be had",
               r->scratch_peak);
  r->scratch_failed = true;
  return NULL;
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

static void enqueue_part(routine *r, const launch *l, size_t offset, bool needs_event) {
  size_t size = l->global_size - offset < l->part_size ? l->global_size - offset : l->part_size;
  /* A driver may hand the device several launches as one job, which a watchdog times as a whole. */
  if (offset > 0)
    clFlush(r->queue.queue);
  bool is_timed = is_timing();
  cl_event event = NULL;
  cl_int error =
      clEnqueueNDRangeKernel(r->queue.queue, l->kernel->handle, 1, offset ? &offset : NULL, &size, &l->group_size,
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

static void enqueue(routine *r, const launch *l, const scratch_block *scratch, bool needs_event) {
  for (cl_uint index = 0; scratch && l->scratch_arguments >> index; index++)
    if (l->scratch_arguments >> index & 1)
      set_buffer_argument(r, l->kernel, index, scratch->buffer);
  if (routine_ok(r))
    log_line(LOG_CALLS, "%s: %zu groups of %zu, %s", r->name, l->global_size / l->group_size, l->group_size,
             description_of(l->program)->options);
  for (size_t offset = 0; offset < l->global_size && routine_ok(r); offset += l->part_size)
    enqueue_part(r, l, offset, needs_event);
}

void submit_launches(routine *r) {
  scratch_block *scratch = routine_ok(r) && r->launch_count > 0 && r->scratch_peak > 0 ? borrow_scratch(r) : NULL;
  if (scratch && r->upload.data)
    write_upload(r, scratch->buffer);
  bool last_needs_event = r->done || (scratch && scratch->needs_event);
  /* If a launch fails, the one before it is the last, and the images are released on its event. */
  bool all_need_events = !r->queue.in_order || r->image_count > 0;
  for (int i = 0; i < r->launch_count; i++)
    enqueue(r, &r->launches[i], scratch, all_need_events || (i == r->launch_count - 1 && last_needs_event));
  if (scratch && routine_ok(r))
    scratch_return(scratch, r->last_event);
  else if (scratch)
    scratch_discard(scratch);
}
