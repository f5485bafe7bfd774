/* Finds and loads a device's profile. */
#include "device.h"
#include "log.h"
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Only a name's letters and digits go into the path. */
void profile_path(char path[PATH_MAX], const char *folder, const device *d) {
  char name[sizeof d->name];
  size_t length = 0;
  for (const char *c = d->name; *c; c++)
    if (isascii(*c) && isalnum(*c))
      name[length++] = (char)(isupper(*c) ? *c - 'A' + 'a' : *c);
    else if (length > 0 && name[length - 1] != '-')
      name[length++] = '-';
  length -= length > 0 && name[length - 1] == '-';
  snprintf(path, PATH_MAX, "%s/%.*s.profile", folder, (int)length, name);
}

char *read_profile_text(const char *path, size_t *size) {
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0)
    return NULL;
  char *text = malloc(MAX_PROFILE_BYTES + 1);
  ssize_t length = text ? read(file, text, MAX_PROFILE_BYTES + 1) : -1;
  int error = !text ? ENOMEM : length < 0 ? errno : EFBIG;
  close(file);
  if (length < 0 || length > MAX_PROFILE_BYTES) {
    free(text);
    errno = error;
    return NULL;
  }
  text[length] = '\0';
  *size = (size_t)length;
  return text;
}

bool load_profile(const char *folder, device *d) {
  char path[PATH_MAX];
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
