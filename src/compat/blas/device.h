/* The one device of a process, opened at its first use. It takes one call at a time. */
#pragma once
#include "compat/call.h"
#include "os/compiler.h"

enum { MOST_COPIERS = 12, CHUNK_SIZE = 4 << 20, FAILURE_SIZE = 512 };

typedef struct {
  cl_context context;
  cl_command_queue queue, send_queue, fetch_queue;
  cl_mem arena; /* holds all the operands of a call */
  int64_t arena_size;
  int64_t largest_buffer, tile_size; /* the device's limit, and the one for BLAS, which the user can lower */
  char *staging;                     /* pinned host memory: CHUNK_SIZE bytes for each copying thread */
  int copiers;
} host_device;

typedef enum {
  IF_FREE,   /* auto: the caller does not wait, and takes no risk for a device that nobody asked for */
  PREFERRED, /* always */
  ONLY_WAY   /* there is no host */
} device_need;

/* Runs a job on the device, shielding the program from the driver (shield.h). False if either cannot be done. */
bool with_device(device_need need, bool (*job)(host_device *d, void *argument), void *argument);

/* Whether no call with IF_FREE will ever get the device. */
bool is_device_ruled_out(void);

/* Whether it has been opened, in this process or in its parent. */
bool is_device_open(void);

/* A count that grows when a call compiles or loads a program, and so takes longer than it will later. */
uint64_t programs_loaded(void);

bool reserve_arena(host_device *d, int64_t size);

/* Notes why the device did not do this thread's work, and returns false. */
bool device_fails(const char *format, ...) PRINTF_LIKE(1, 2);
const char *device_failure(void);
extern const char BUSY[]; /* one such reason */

/* ranks.c: MPI ranks take turns over the devices with the platform and name of the default one. */
cl_device_id device_for_rank(cl_device_id chosen);
