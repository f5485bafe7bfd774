/* What the Windows files share: UTF-8 to and from UTF-16, and errors as errno values. */
#pragma once
#include "os.h"
#include <errno.h>
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

typedef struct {
  wchar_t text[OS_PATH_SIZE];
} wide_text;

/* Text that does not fit becomes empty, which names no file. */
static inline wide_text widen(const char *text) {
  wide_text wide;
  if (!MultiByteToWideChar(CP_UTF8, 0, text, -1, wide.text, OS_PATH_SIZE))
    wide.text[0] = L'\0';
  return wide;
}

/* With `/` between folders. */
static inline int path_from_wide(const wchar_t *wide, char path[OS_PATH_SIZE]) {
  if (!WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, OS_PATH_SIZE, NULL, NULL)) {
    *path = '\0';
    return ENAMETOOLONG;
  }
  for (char *letter = path; *letter; letter++)
    if (*letter == '\\')
      *letter = '/';
  return 0;
}

/* The thread's last error. */
static inline int last_errno(void) {
  switch (GetLastError()) {
  case ERROR_FILE_NOT_FOUND:
  case ERROR_PATH_NOT_FOUND: return ENOENT;
  case ERROR_DIRECTORY: return ENOTDIR;
  case ERROR_FILE_EXISTS:
  case ERROR_ALREADY_EXISTS: return EEXIST;
  case ERROR_ACCESS_DENIED:
  case ERROR_SHARING_VIOLATION: return EACCES;
  case ERROR_WRITE_PROTECT: return EROFS;
  case ERROR_DISK_FULL: return ENOSPC;
  case ERROR_NOT_ENOUGH_MEMORY:
  case ERROR_OUTOFMEMORY: return ENOMEM;
  case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
  case ERROR_INVALID_NAME: return EINVAL;
  default: return EIO;
  }
}

/* Calls visit for each name in a folder but `.` and `..`, until it returns something other than 0. */
int windows_list_folder(const char *folder, int (*visit)(const char *path, const WIN32_FIND_DATAW *found, void *data),
                        void *data);
