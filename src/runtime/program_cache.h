/* The programs built for one device in one context, by source and options. The options hold the routine's name.
 *
 * A program is built once, outside the lock: the first thread to miss leaves an unfinished entry, and the others wait
 * for it. Entries stay until the cache is destroyed, so a caller may use one without the lock. */
#pragma once
#include "build.h"
#include <stdatomic.h>

enum { PROGRAM_BUCKETS = 256 };

typedef struct cached_program cached_program;

typedef struct {
  cl_context context;
  cl_device_id id;
  const device *device;
  atomic_int program_count; /* that were built */
  os_mutex lock;
  os_condition build_ended;
  cached_program *buckets[PROGRAM_BUCKETS];
} program_cache;

/* Programs that do not fit the list are left for a later lookup to build. */
enum { MOST_MISSING_PROGRAMS = 16 };

typedef struct {
  int count;
  cached_program *entries[MOST_MISSING_PROGRAMS];
} missing_programs;

void program_cache_init(program_cache *cache, cl_context context, cl_device_id id, const device *d);
void program_cache_destroy(program_cache *cache);

/* Finds or builds a program. Returns null after a failure, which it describes. The log stays the cache's.
 * Given a list of missing programs, it builds nothing: one that is not ready goes on the list, and gives null with no
 * error. */
cached_program *program_cache_get(program_cache *cache, const program *p, const launch_shape *shape,
                                  missing_programs *missing, build_result *failure);

/* Builds programs on several threads, which have all ended when this returns. A failure shows at the next lookup. */
void program_cache_build(program_cache *cache, const missing_programs *missing);

const program *description_of(const cached_program *entry);

typedef struct {
  cl_kernel handle;
  int group_limit;         /* the most work-items that a group of this kernel may have */
  int spilled_bytes;       /* by each work-item, or 0 if the driver does not tell */
  uint64_t null_arguments; /* a bit for each argument that was last set to a null buffer */
} kernel_object;

/* Setting arguments is not thread-safe, so each call borrows kernel objects of its own. Null after an error. */
kernel_object *borrow_kernel(cached_program *entry, cl_int *error);
void return_kernel(cached_program *entry, kernel_object *kernel);
