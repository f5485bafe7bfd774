/* Throwaway folders and files for the tests of the disk cache. */
#pragma once
#include "os/tools.h"
#include "runtime/disk_cache.h"

typedef struct {
  char text[OS_PATH_SIZE];
} path;

path path_in(const char *folder, const char *name);

/* Makes a folder that is deleted at exit. Once per program. */
const char *make_temporary_folder(void);

/* Turns the disk cache on, in this folder, for this program and its children. Before the library's first call. */
void use_disk_cache(const char *folder);

/* Counts this user's files whose names have an ending, and gives one of them. */
int find_files(const char *folder, const char *ending, path *one);

path only_entry(const char *folder);

void write_file(const char *name, const void *data, size_t size);
size_t read_file(const char *name, void *data, size_t capacity);

extern const byte_span some_binary;

/* Whether a cache has an entry for the key, which must then hold some_binary. */
bool holds(const char *folder, const char *key);
