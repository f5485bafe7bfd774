/* Throwaway folders for the tests of the disk cache. */
#pragma once
#include <limits.h>

typedef struct {
  char text[PATH_MAX];
} path;

path path_in(const char *folder, const char *name);

/* Makes a folder that is deleted at exit. Once per program. */
const char *make_temporary_folder(void);

/* Turns the disk cache on, in this folder, for this program and its children. Before the library's first call. */
void use_disk_cache(const char *folder);

/* Counts the files whose names match a pattern, and gives the first. */
int find_files(const char *folder, const char *pattern, path *first);
