#include "program_cache.h"
#include "log.h"
#include <stdlib.h>
#include <string.h>

typedef enum { UNBUILT, BUILDING, SETTLED } build_state;

typedef struct cached_program {
  struct cached_program *next;
  build_state state;
  build_result result;
  const char *source;
  char options[];
} cached_program;

void program_cache_init(program_cache *cache, cl_context context, cl_device_id id, const device *d) {
  *cache = (program_cache){.context = context, .id = id, .device = d};
  pthread_mutex_init(&cache->lock, NULL);
  pthread_cond_init(&cache->build_ended, NULL);
}

void program_cache_destroy(program_cache *cache) {
  for (int b = 0; b < PROGRAM_BUCKETS; b++)
    for (cached_program *entry = cache->buckets[b], *next; entry; entry = next) {
      next = entry->next;
      if (entry->result.handle)
        clReleaseProgram(entry->result.handle);
      free(entry->result.log);
      free(entry);
    }
  pthread_cond_destroy(&cache->build_ended);
  pthread_mutex_destroy(&cache->lock);
}

static unsigned bucket_of(const program *p) {
  unsigned hash = 0;
  for (size_t i = 0; i < p->options_length; i++)
    hash = hash * 33 + (unsigned char)p->options[i];
  return (hash ^ hash >> 16) % PROGRAM_BUCKETS;
}

static cached_program *find_or_add(cached_program **bucket, const program *p) {
  for (cached_program *entry = *bucket; entry; entry = entry->next)
    if (entry->source == p->source && strcmp(entry->options, p->options) == 0)
      return entry;
  cached_program *entry = calloc(1, sizeof *entry + p->options_length + 1);
  if (entry) {
    entry->next = *bucket;
    entry->source = p->source;
    memcpy(entry->options, p->options, p->options_length);
    *bucket = entry;
  }
  return entry;
}

/* Called, and returns, with the lock held. The compiler's refusal is remembered, so that a fallback does not pay for
 * it on every call. Any other error may pass, and the next call tries again. */
static void build_entry(program_cache *cache, cached_program *entry, const program *p) {
  entry->state = BUILDING;
  pthread_mutex_unlock(&cache->lock);
  build_result result = build_program(cache->context, cache->id, cache->device, p);
  bool settled = result.handle || result.error == CL_BUILD_PROGRAM_FAILURE;
  if (!settled) {
    free(result.log);
    result.log = NULL;
  }
  pthread_mutex_lock(&cache->lock);
  entry->result = result;
  entry->state = settled ? SETTLED : UNBUILT;
  pthread_cond_broadcast(&cache->build_ended);
}

build_result program_cache_get(program_cache *cache, const program *p) {
  build_result result = {.error = CL_OUT_OF_HOST_MEMORY};
  cached_program **bucket = &cache->buckets[bucket_of(p)];
  pthread_mutex_lock(&cache->lock);
  cached_program *entry = find_or_add(bucket, p);
  if (entry) {
    while (entry->state == BUILDING)
      pthread_cond_wait(&cache->build_ended, &cache->lock);
    if (entry->state == UNBUILT)
      build_entry(cache, entry, p);
    else
      statistics.memory_hits++;
    result = entry->result;
  }
  pthread_mutex_unlock(&cache->lock);
  return result;
}
