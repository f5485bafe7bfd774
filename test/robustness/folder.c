#include "folder.h"
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

static path temporary;

path path_in(const char *folder, const char *name) {
  path p;
  if (snprintf(p.text, sizeof p.text, "%s/%s", folder, name) >= (int)sizeof p.text)
    abort();
  return p;
}

static int remove_one(const char *name, const struct stat *facts, int kind, struct FTW *place) {
  (void)facts, (void)kind, (void)place;
  return remove(name);
}

static void remove_temporary_folder(void) { nftw(temporary.text, remove_one, 16, FTW_DEPTH | FTW_PHYS); }

const char *make_temporary_folder(void) {
  temporary = path_in(getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp", "kiln-test-XXXXXX");
  if (!mkdtemp(temporary.text))
    abort();
  atexit(remove_temporary_folder);
  return temporary.text;
}

void use_disk_cache(const char *folder) {
  setenv("KILN_TEST_USES_DISK", "1", 1);
  setenv("KILN_CACHE_DIR", folder, 1);
  unsetenv("KILN_DISABLE");
}

int find_files(const char *folder, const char *pattern, path *first) {
  glob_t found = {0};
  glob(path_in(folder, pattern).text, 0, NULL, &found);
  int count = (int)found.gl_pathc;
  if (first && count > 0)
    snprintf(first->text, sizeof first->text, "%s", found.gl_pathv[0]);
  globfree(&found);
  return count;
}
