#include "disk_cache.h"
#include "log.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define ENTRY_ENDING ".kiln"
#define DRAFT_ENDING ".kiln-draft-XXXXXX"

enum { HASH_DIGITS = 16, RANDOM_LETTERS = 6, ABANDONED_AFTER_SECONDS = 600 };

static bool make_path(char path[PATH_MAX], const char *folder, const char *key, const char *ending) {
  return snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%s", folder, hash_key(key), ending) < PATH_MAX;
}

static bool is_own_file(const struct stat *facts) { return S_ISREG(facts->st_mode) && facts->st_uid == geteuid(); }

/* A binary is code, so nobody else may have had a hand in it. */
static bool is_trusted(const struct stat *facts) {
  return is_own_file(facts) && !(facts->st_mode & (S_IWGRP | S_IWOTH)) && facts->st_size <= DISK_CACHE_LIMIT;
}

void *disk_cache_load(const char *folder, const char *key, byte_span *binary) {
  char path[PATH_MAX];
  int file =
      make_path(path, folder, key, ENTRY_ENDING) ? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK) : -1;
  if (file < 0)
    return NULL;
  struct stat facts;
  bool trusted = fstat(file, &facts) == 0 && is_trusted(&facts);
  unsigned char *contents = trusted ? malloc((size_t)facts.st_size + 1) : NULL;
  if (contents && read(file, contents, (size_t)facts.st_size) == facts.st_size &&
      parse_entry((byte_span){contents, (size_t)facts.st_size}, key, binary)) {
    futimens(file, NULL);
  } else {
    log_line(LOG_BUILDS, "ignoring %s, which is %s", path, trusted ? "damaged or stale" : "not this user's alone");
    free(contents);
    contents = NULL;
  }
  close(file);
  return contents;
}

void make_folders(char *path) {
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, S_IRWXU);
    *slash = '/';
  }
}

/* No fsync: what a crash leaves behind fails its checksum. */
static int write_entry(int file, const char *key, byte_span binary) {
  entry_header header = header_for(key, binary);
  struct iovec parts[] = {{&header, sizeof header}, {(void *)key, header.key_size}, {(void *)binary.data, binary.size}};
  ssize_t written = writev(file, parts, 3);
  if (written < 0)
    return errno;
  return (size_t)written == sizeof header + header.key_size + binary.size ? 0 : ENOSPC;
}

int disk_cache_store(const char *folder, const char *key, byte_span binary) {
  char path[PATH_MAX], draft[PATH_MAX];
  if (!make_path(path, folder, key, ENTRY_ENDING) || !make_path(draft, folder, key, DRAFT_ENDING))
    return ENAMETOOLONG;
  make_folders(path);
  int file = mkostemp(draft, O_CLOEXEC);
  if (file < 0)
    return errno;
  int error = write_entry(file, key, binary);
  if (close(file) != 0 || (!error && rename(draft, path) != 0))
    error = errno;
  if (error)
    unlink(draft);
  return error;
}

typedef struct {
  char name[HASH_DIGITS + sizeof DRAFT_ENDING];
  int64_t size;
  struct timespec used;
} listed_file;

typedef struct {
  listed_file *files;
  size_t count, capacity;
  int64_t total_size;
} listing;

static bool is_draft(const char *name) {
  size_t length = strlen(DRAFT_ENDING);
  return strlen(name) == HASH_DIGITS + length &&
         strncmp(name + HASH_DIGITS, DRAFT_ENDING, length - RANDOM_LETTERS) == 0;
}

static bool is_own_name(const char *name) {
  return strspn(name, "0123456789abcdef") == HASH_DIGITS &&
         (strcmp(name + HASH_DIGITS, ENTRY_ENDING) == 0 || is_draft(name));
}

static bool add_to_listing(listing *l, const char *name, const struct stat *facts) {
  if (l->count == l->capacity) {
    listed_file *larger = realloc(l->files, (2 * l->capacity + 64) * sizeof *larger);
    if (!larger)
      return false;
    l->files = larger;
    l->capacity = 2 * l->capacity + 64;
  }
  listed_file *file = &l->files[l->count++];
  *file = (listed_file){.size = facts->st_size, .used = facts->st_mtim};
  memcpy(file->name, name, strlen(name));
  l->total_size += file->size;
  return true;
}

/* Also deletes the drafts of writers that were killed. */
static int list_own_files(DIR *folder, listing *l) {
  for (const struct dirent *found; (found = readdir(folder));) {
    struct stat facts;
    if (!is_own_name(found->d_name) || fstatat(dirfd(folder), found->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0 ||
        !is_own_file(&facts))
      continue;
    if (is_draft(found->d_name) && time(NULL) - facts.st_mtime > ABANDONED_AFTER_SECONDS)
      unlinkat(dirfd(folder), found->d_name, 0);
    else if (!add_to_listing(l, found->d_name, &facts))
      return ENOMEM;
  }
  return 0;
}

static int compare_use(const void *a, const void *b) {
  struct timespec first = ((const listed_file *)a)->used, second = ((const listed_file *)b)->used;
  if (first.tv_sec != second.tv_sec)
    return first.tv_sec < second.tv_sec ? -1 : 1;
  return (int)(first.tv_nsec - second.tv_nsec);
}

int disk_cache_shrink(const char *folder, int64_t limit) {
  DIR *opened = opendir(folder);
  if (!opened)
    return errno == ENOENT ? 0 : errno;
  listing l = {0};
  int error = list_own_files(opened, &l);
  if (l.files && l.total_size > limit)
    qsort(l.files, l.count, sizeof *l.files, compare_use);
  for (size_t i = 0; l.files && i < l.count && (l.total_size > limit || limit == 0); i++) {
    if (unlinkat(dirfd(opened), l.files[i].name, 0) != 0 && errno != ENOENT)
      error = errno;
    l.total_size -= l.files[i].size;
  }
  free(l.files);
  closedir(opened);
  return error;
}
