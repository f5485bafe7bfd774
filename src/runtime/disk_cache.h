/* A folder of program binaries, shared by any number of processes without locks.
 *
 * An entry is named by the hash of its key. It is written under a temporary name and then renamed, so a reader sees a
 * whole entry or none. Every failure here costs only a build. */
#pragma once
#include "cache_entry.h"
#include "os/os.h"

enum { DISK_CACHE_LIMIT = 256 << 20 };

/* Reads an entry and marks it as used. Returns the memory that holds the binary, for the caller to free, or null. */
void *disk_cache_load(const char *folder, const char *key, byte_span *binary);

/* Writes an entry, creating the folder if need be. Returns 0 or an errno. */
int disk_cache_store(const char *folder, const char *key, byte_span binary);

/* Deletes this user's entries, the least recently used first, until they fit the limit. Returns 0 or an errno. */
int disk_cache_shrink(const char *folder, int64_t limit);
