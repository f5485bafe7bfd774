#include "store.h"
#include "runtime/disk_cache.h"
#include "runtime/type.h"
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Null if there is no such file. */
static char *read_or_quit(const char *path, size_t *size) {
  char *text = read_profile_text(path, size);
  if (!text && errno != ENOENT)
    err(EXIT_FAILURE, "cannot read %s", path);
  return text;
}

void open_store(const char *folder, device *d) {
  char path[PATH_MAX];
  profile_path(path, folder, d);
  size_t size;
  char *text = read_or_quit(path, &size);
  profile_fault fault;
  if (text && !parse_profile(text, size, d, &d->profile, &fault))
    errx(EXIT_FAILURE, "%s, %s. Mend or remove that file first", path, fault.text);
  free(text);
  make_folders(path);
  if (access(folder, W_OK) != 0)
    err(EXIT_FAILURE, "cannot write to %s", folder);
}

void print_section(FILE *file, const tuning *t) {
  const tunable_family *family = t->key.family;
  fprintf(file, "[%s %s %s]\n", family->name, type_name(t->key.type), family->classes[t->key.shape_class].name);
  for (int i = 0; i < parameter_count(family); i++)
    fprintf(file, "%s = %d\n", family->parameters[i].name, t->values.of[i]);
}

/* Copies a text with one section's lines left out, but for their comments. The replacement, if any, takes their place.
 * Returns whether the section was there. */
static bool copy_replacing(FILE *file, const char *text, tuning_key key, const parameter_values *values) {
  bool inside = false, found = false;
  while (*text) {
    int length = (int)strcspn(text, "\r\n"), code_length = (int)strcspn(text, "#\r\n");
    tuning_key opened;
    bool opens = parse_section(text, &opened), is_blank = (int)strspn(text, " \t") >= length;
    inside = opens ? same_key(opened, key) : inside;
    if (opens && inside && values)
      print_section(file, &(tuning){key, *values});
    if (!inside || is_blank)
      fprintf(file, "%.*s\n", length, text);
    else if (code_length < length)
      fprintf(file, "%.*s\n", length - code_length, text + code_length);
    found |= inside;
    text = next_line(text);
  }
  return found;
}

static void write_profile(FILE *file, const char *old, tuning_key key, const parameter_values *values) {
  bool has_heading = false;
  for (const char *line = old ? old : ""; *line; line = next_line(line))
    has_heading |= !is_blank_line(line);
  bool found = old && copy_replacing(file, old, key, values);
  if (!has_heading)
    fputs(PROFILE_HEADING "\n", file);
  if (!found && values) {
    fputc('\n', file);
    print_section(file, &(tuning){key, *values});
  }
}

void store_tuning(const char *folder, const device *d, tuning_key key, const parameter_values *values) {
  char named[PATH_MAX], real[PATH_MAX], draft[PATH_MAX + 16];
  profile_path(named, folder, d);
  const char *path = realpath(named, real) ? real : named; /* a link stays a link */
  snprintf(draft, sizeof draft, "%s.%ld", path, (long)getpid());
  size_t size;
  char *old = read_or_quit(path, &size);
  FILE *file = fopen(draft, "wx");
  if (!file)
    err(EXIT_FAILURE, "cannot write %s", draft);
  struct stat facts;
  if (stat(path, &facts) == 0)
    fchmod(fileno(file), facts.st_mode);
  write_profile(file, old, key, values);
  free(old);
  if (fflush(file) != 0 || ferror(file) || fsync(fileno(file)) != 0 || fclose(file) != 0 || rename(draft, path) != 0) {
    int error = errno;
    unlink(draft);
    errx(EXIT_FAILURE, "cannot write %s: %s", path, strerror(error));
  }
}
