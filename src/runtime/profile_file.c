/* Finds and loads a device's profile. */
#include "device.h"
#include "log.h"
#include "os/text.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Only a name's letters and digits go into the path. */
void profile_path(char path[OS_PATH_SIZE], const char *folder, const device *d) {
  char name[sizeof d->name];
  size_t length = 0;
  for (const char *c = d->name; *c; c++)
    if (strchr("abcdefghijklmnopqrstuvwxyz0123456789", lower_case(*c)))
      name[length++] = lower_case(*c);
    else if (length > 0 && name[length - 1] != '-')
      name[length++] = '-';
  length -= length > 0 && name[length - 1] == '-';
  snprintf(path, OS_PATH_SIZE, "%s/%.*s.profile", folder, (int)length, name);
}

char *read_profile_text(const char *path, size_t *size) { return os_read_file(path, OS_READ, MAX_PROFILE_BYTES, size); }

bool load_profile(const char *folder, device *d) {
  char path[OS_PATH_SIZE];
  profile_path(path, folder, d);
  size_t size;
  char *text = read_profile_text(path, &size);
  int error = text ? 0 : errno;
  profile_fault fault;
  if (text && parse_profile(text, size, d, &d->profile, &fault))
    log_line(LOG_BUILDS, "using the profile %s", path);
  else if (error != ENOENT)
    log_line(LOG_BUILDS, "setting aside the profile %s: %s", path, text ? fault.text : strerror(error));
  free(text);
  return error != ENOMEM;
}
