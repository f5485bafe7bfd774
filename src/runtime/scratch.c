#include "scratch.h"
#include "os/integer.h"
#include "os/os.h"
#include "statistics.h"
#include <stdlib.h>

enum { SMALLEST_BLOCK = 1 << 20, LARGEST_SMALL_BLOCK = 16 << 20 };

static bool is_small(const device *d, int64_t bytes) {
  return bytes <= (d->scratch_limit >= 64 * LARGEST_SMALL_BLOCK ? LARGEST_SMALL_BLOCK : SMALLEST_BLOCK);
}

static os_mutex lock = OS_MUTEX_INIT;
static scratch_block *blocks;

/* CL_COMPLETE, a positive status while there is work to come, or a negative one if the work ended in an error. */
static cl_int work_status(scratch_block *block) {
  cl_int status = CL_QUEUED;
  if (!block->last_use && clEnqueueMarkerWithWaitList(block->user.queue, 0, NULL, &block->last_use) == CL_SUCCESS)
    clFlush(block->user.queue);
  if (block->last_use)
    clGetEventInfo(block->last_use, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  return status;
}

static void release_queues(scratch_block *block) {
  if (block->user.queue)
    clReleaseCommandQueue(block->user.queue);
  if (block->side_queue)
    clReleaseCommandQueue(block->side_queue);
  block->side_queue = NULL;
}

/* The driver keeps the memory until the work that uses it is complete. */
static void release_block(scratch_block **link) {
  scratch_block *block = *link;
  *link = block->next;
  statistics.scratch_bytes -= (uint64_t)block->bytes;
  if (block->last_use)
    clReleaseEvent(block->last_use);
  release_queues(block);
  clReleaseMemObject(block->buffer);
  free(block);
}

/* Work that ended in an error may have left counters that are not zero, so its block is not lent again. */
static bool can_lend(scratch_block *block, const queue_facts *q) {
  if (block->borrowed || block->user.context != q->context || block->user.id != q->id)
    return false;
  bool follows_user = q->in_order && block->user.queue == q->queue;
  if (follows_user && block->is_zeroed)
    return true;
  cl_int status = work_status(block);
  block->is_zeroed |= status == CL_COMPLETE;
  if (follows_user)
    return status >= CL_COMPLETE;
  /* Reading a status is no synchronisation point, so it would not show the last writes to other commands. */
  return status == CL_COMPLETE && clWaitForEvents(1, &block->last_use) == CL_SUCCESS;
}

static scratch_block *smallest_fit(const queue_facts *q, int64_t bytes, int64_t most_bytes, bool only_small) {
  scratch_block *best = NULL;
  for (scratch_block *block = blocks; block; block = block->next)
    if (block->bytes >= bytes && block->bytes <= most_bytes && (block->is_small || !only_small) &&
        (!best || block->bytes < best->bytes) && can_lend(block, q))
      best = block;
  return best;
}

/* A block without an event is small or idle, so it can go at once: the driver keeps it while any work needs it. */
static bool can_trim(scratch_block *block) { return !block->last_use || work_status(block) <= CL_COMPLETE; }

/* When a block must be added, an idle one of the same context and kind was too small. The new one replaces it. */
static bool is_superseded(scratch_block *block, const queue_facts *q, bool by_small) {
  return block->user.context == q->context && block->is_small == by_small && work_status(block) <= CL_COMPLETE;
}

static int64_t free_room(const queue_facts *q, const device *d) {
  int64_t room = d->scratch_limit;
  for (const scratch_block *block = blocks; block; block = block->next)
    room -= block->user.id == q->id ? block->bytes : 0;
  return room;
}

/* Releases what a new block supersedes, and any other finished block until it fits. Returns the bytes that are left. */
static int64_t make_room(const queue_facts *q, const device *d, int64_t bytes) {
  int64_t room = free_room(q, d);
  for (scratch_block **link = &blocks; *link;) {
    scratch_block *block = *link;
    if (block->user.id == q->id && !block->borrowed &&
        (room < bytes ? can_trim(block) : is_superseded(block, q, is_small(d, bytes)))) {
      room += block->bytes;
      release_block(link);
    } else {
      link = &(*link)->next;
    }
  }
  return room;
}

/* Sizes are rounded up by at most a quarter, so that a run of growing problems does not allocate on every call. */
static int64_t generous_size(int64_t bytes) {
  int64_t step = SMALLEST_BLOCK;
  while (step * 8 <= bytes)
    step *= 2;
  return round_up(bytes, step);
}

static scratch_block *add_block(const queue_facts *q, const device *d, int64_t bytes) {
  int64_t room = min64(make_room(q, d, bytes), min64(d->max_allocation, PTRDIFF_MAX));
  scratch_block *block = room >= bytes ? calloc(1, sizeof *block) : NULL;
  if (!block)
    return NULL;
  block->bytes = min64(generous_size(bytes), room);
  /* Without this flag PoCL allocates at first use, and aborts if it cannot. */
  cl_mem_flags at_once = d->is_cpu ? CL_MEM_ALLOC_HOST_PTR : 0;
  block->buffer = clCreateBuffer(q->context, CL_MEM_READ_WRITE | at_once, (size_t)block->bytes, NULL, NULL);
  if (!block->buffer) {
    free(block);
    return NULL;
  }
  statistics.scratch_bytes += (uint64_t)block->bytes;
  block->is_small = is_small(d, bytes);
  block->is_new = true;
  block->user = (queue_facts){.context = q->context, .id = q->id};
  block->next = blocks;
  blocks = block;
  return block;
}

static bool hand_over(scratch_block *block, const queue_facts *q) {
  if (block->user.queue != q->queue) {
    if (clRetainCommandQueue(q->queue) != CL_SUCCESS)
      return false;
    release_queues(block);
    block->user = *q;
  }
  return true;
}

scratch_block *scratch_borrow(const queue_facts *queue, const device *d, int64_t bytes, bool is_one_of_pair) {
  os_lock(&lock);
  bool wants_small = is_small(d, bytes) && free_room(queue, d) >= generous_size(bytes);
  int64_t most_bytes = is_one_of_pair ? max64(d->scratch_limit / 2, generous_size(bytes)) : INT64_MAX;
  scratch_block *block = smallest_fit(queue, bytes, most_bytes, wants_small);
  if (!block)
    block = add_block(queue, d, bytes);
  if (block) {
    block->borrowed = true;
    block->needs_event = !queue->in_order || !block->is_zeroed || !block->is_small || block->user.queue != queue->queue;
  }
  bool handed_over = block && hand_over(block, queue);
  os_unlock(&lock);
  if (block && !handed_over)
    scratch_discard(block);
  return handed_over ? block : NULL;
}

cl_int scratch_add_side_queue(scratch_block *block) {
  if (block->side_queue)
    return CL_SUCCESS;
  const queue_facts *q = &block->user;
  cl_command_queue_properties properties;
  cl_int error = clGetCommandQueueInfo(q->queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
  cl_command_queue queue = error ? NULL : clCreateCommandQueue(q->context, q->id, properties, &error);
  os_lock(&lock);
  block->side_queue = queue;
  os_unlock(&lock);
  return error;
}

void scratch_discard(scratch_block *block) {
  os_lock(&lock);
  scratch_block **link = &blocks;
  while (*link != block)
    link = &(*link)->next;
  release_block(link);
  os_unlock(&lock);
}

void scratch_return(scratch_block *block, cl_event last_use) {
  if (last_use && clRetainEvent(last_use) != CL_SUCCESS) {
    scratch_discard(block);
    return;
  }
  os_lock(&lock);
  if (block->last_use)
    clReleaseEvent(block->last_use);
  block->last_use = last_use;
  block->borrowed = block->is_new = false;
  os_unlock(&lock);
}

/* Releases the blocks that are not borrowed: those of one target, or with no context all whose work is over. */
static void release_idle(cl_context context, cl_device_id id) {
  os_lock(&lock);
  for (scratch_block **link = &blocks; *link;) {
    scratch_block *block = *link;
    if (!block->borrowed && (context ? block->user.context == context && block->user.id == id : can_trim(block)))
      release_block(link);
    else
      link = &(*link)->next;
  }
  os_unlock(&lock);
}

static bool is_first_of_its_queue(const scratch_block *block) {
  const scratch_block *first = blocks;
  while (first->user.queue != block->user.queue)
    first = first->next;
  return first == block;
}

int scratch_objects(cl_context context) {
  int objects = 0;
  os_lock(&lock);
  for (scratch_block *block = blocks; block; block = block->next) {
    if (block->user.context != context)
      continue;
    objects += 1 + is_first_of_its_queue(block) + (block->side_queue != NULL);
    if (!block->borrowed && block->last_use && work_status(block) == CL_COMPLETE) {
      clReleaseEvent(block->last_use);
      block->last_use = NULL;
      block->is_zeroed = true;
    }
  }
  os_unlock(&lock);
  return objects;
}

void scratch_forget(cl_context context, cl_device_id id) { release_idle(context, id); }
void scratch_trim(void) { release_idle(NULL, NULL); }
