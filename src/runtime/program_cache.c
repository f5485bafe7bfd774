#include "program_cache.h"
#include "statistics.h"
#include <stdlib.h>
#include <string.h>

typedef enum { UNBUILT, BUILDING, SETTLED } build_state;

enum { SPARE_KERNELS = 8 };

struct cached_program {
  cached_program *next;
  program description;
  build_state state;
  build_result result;
  _Atomic(kernel_object *) spare_kernels[SPARE_KERNELS];
};

void program_cache_init(program_cache *cache, cl_context context, cl_device_id id, const device *d) {
  *cache = (program_cache){
      .context = context, .id = id, .device = d, .lock = OS_MUTEX_INIT, .build_ended = OS_CONDITION_INIT};
}

static void destroy_kernel(kernel_object *kernel) {
  clReleaseKernel(kernel->handle);
  free(kernel);
}

void program_cache_destroy(program_cache *cache) {
  for (int b = 0; b < PROGRAM_BUCKETS; b++)
    for (cached_program *entry = cache->buckets[b], *next; entry; entry = next) {
      next = entry->next;
      for (int k = 0; k < SPARE_KERNELS; k++)
        if (entry->spare_kernels[k])
          destroy_kernel(entry->spare_kernels[k]);
      if (entry->result.handle)
        clReleaseProgram(entry->result.handle);
      free(entry->result.log);
      free(entry);
    }
}

/* A word at a time, since every launch pays for it. The options are padded with zeros. */
static unsigned bucket_of(const program *p) {
  uint64_t hash = 0, word;
  for (size_t i = 0; i < p->options_length; i += sizeof word) {
    memcpy(&word, p->options + i, sizeof word);
    hash = ((hash >> 32 | hash << 32) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
  }
  return (unsigned)(hash >> 48) % PROGRAM_BUCKETS;
}

static bool is_same_program(const program *a, const program *b) {
  return a->source == b->source && a->options_length == b->options_length &&
         memcmp(a->options, b->options, a->options_length) == 0;
}

static cached_program *find_or_add(cached_program **bucket, const program *p) {
  for (cached_program *entry = *bucket; entry; entry = entry->next)
    if (is_same_program(&entry->description, p))
      return entry;
  cached_program *entry = calloc(1, sizeof *entry);
  if (entry) {
    entry->next = *bucket;
    entry->description = *p;
    *bucket = entry;
  }
  return entry;
}

/* Called, and returns, with the lock held. The compiler's refusal is remembered, so that a fallback does not pay for
 * it on every call. Any other error may pass, and the next call tries again. */
static void build_entry(program_cache *cache, cached_program *entry, const launch_shape *shape) {
  entry->state = BUILDING;
  os_unlock(&cache->lock);
  build_result result = build_program(cache->context, cache->id, cache->device, &entry->description, shape);
  cache->program_count += result.handle != NULL;
  bool settled = result.handle || result.error == CL_BUILD_PROGRAM_FAILURE;
  if (!settled) {
    free(result.log);
    result.log = NULL;
  }
  os_lock(&cache->lock);
  entry->result = result;
  entry->state = settled ? SETTLED : UNBUILT;
  os_wake_all(&cache->build_ended);
}

cached_program *program_cache_get(program_cache *cache, const program *p, const launch_shape *shape,
                                  build_result *failure) {
  build_result result = {.error = CL_OUT_OF_HOST_MEMORY};
  cached_program **bucket = &cache->buckets[bucket_of(p)];
  os_lock(&cache->lock);
  cached_program *entry = find_or_add(bucket, p);
  if (entry) {
    while (entry->state == BUILDING)
      os_wait(&cache->build_ended, &cache->lock);
    if (entry->state == UNBUILT)
      build_entry(cache, entry, shape);
    else if (entry->result.handle)
      statistics.memory_hits++;
    result = entry->result;
  }
  os_unlock(&cache->lock);
  *failure = result;
  return result.handle ? entry : NULL;
}

const program *description_of(const cached_program *entry) { return &entry->description; }

static kernel_object *create_kernel(const cached_program *entry, cl_int *error) {
  kernel_object *kernel = calloc(1, sizeof *kernel);
  *error = CL_OUT_OF_HOST_MEMORY;
  if (kernel)
    kernel->handle = clCreateKernel(entry->result.handle, entry->description.name, error);
  if (kernel && kernel->handle)
    return kernel;
  free(kernel);
  return NULL;
}

kernel_object *borrow_kernel(cached_program *entry, cl_int *error) {
  *error = CL_SUCCESS;
  for (int k = 0; k < SPARE_KERNELS; k++) {
    kernel_object *kernel = entry->spare_kernels[k] ? atomic_exchange(&entry->spare_kernels[k], NULL) : NULL;
    if (kernel)
      return kernel;
  }
  return create_kernel(entry, error);
}

void return_kernel(cached_program *entry, kernel_object *kernel) {
  for (int k = 0; k < SPARE_KERNELS; k++) {
    kernel_object *vacant = NULL;
    if (atomic_compare_exchange_strong(&entry->spare_kernels[k], &vacant, kernel))
      return;
  }
  destroy_kernel(kernel);
}
