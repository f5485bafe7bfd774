/* The pool of scratch buffers, bounded per device across contexts.
 *
 * A call borrows one block. A returned block goes to the next call on the same in-order queue at once, and to any other
 * queue of its context once its work is complete, so work that can overlap never shares one. Nothing here waits.
 *
 * An event tells when the work is complete, but costs as much as a short kernel. Blocks are therefore small or large. A
 * small one that stays with one in-order queue does without events, and gets a marker only when another queue asks for
 * it. A small call takes a large block only if there is no room for a small one.
 *
 * Every block starts with SCRATCH_COUNTERS 32-bit counters, which are zero between launches: a kernel that counts with
 * one sets it back. The task ranges after them start as zeros, and then keep what kernels leave there. */
#pragma once
#include "device.h"

enum {
  SCRATCH_COUNTERS = 4096,
  SCRATCH_TASK_RANGE_WORDS = 256,
  SCRATCH_HEADER_BYTES = (SCRATCH_COUNTERS + SCRATCH_TASK_RANGE_WORDS) * sizeof(cl_uint),
};

typedef struct {
  cl_context context;
  cl_device_id id;
  cl_command_queue queue;
  bool in_order;
} queue_facts;

typedef struct scratch_block {
  cl_mem buffer;
  bool is_small;
  bool is_new;      /* the borrower has yet to zero the counters */
  bool is_zeroed;   /* that is known to have happened */
  bool needs_event; /* the borrower must return it with one */
  int64_t bytes;
  queue_facts user;            /* the last borrower's queue, retained so that its handle cannot be reused */
  cl_event last_use;           /* or null, for some work on that queue */
  cl_command_queue side_queue; /* or null */
  bool borrowed;
  struct scratch_block *next;
} scratch_block;

/* Lends a block of at least this size, header included. Returns null if the limit or the driver does not allow one.
 * A call that needs a pair is not given a block so large that it leaves no room for the other. */
scratch_block *scratch_borrow(const queue_facts *queue, const device *d, int64_t bytes, bool is_one_of_pair);

/* Gives a borrowed block a side queue with the properties of the borrower's, unless it has one. That queue's work must
 * lie between two commands of the borrower's. Since no other call has it meanwhile, none can hold it up. */
cl_int scratch_add_side_queue(scratch_block *block);

/* Takes a block back, with the event that ends its work, which may be null unless the block needs one. */
void scratch_return(scratch_block *block, cl_event last_use);

/* Releases a borrowed block, whose counters a failure has left in doubt. */
void scratch_discard(scratch_block *block);

/* Releases the blocks of a device in a context, but for those that are borrowed. */
void scratch_forget(cl_context context, cl_device_id id);

/* The buffers and queues that a context's blocks hold. It first lets go of their events that are complete, since
 * drivers differ on whether an event is a reference to its context. */
int scratch_objects(cl_context context);

/* Releases every block whose work is over. */
void scratch_trim(void);
