#include "store.h"
#include "../quit.h"
#include "os/tools.h"
#include "runtime/type.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Null if there is no such file. */
static char *read_or_quit(const char *path, size_t *size) {
  char *text = read_profile_text(path, size);
  if (!text && errno != ENOENT)
    quit_on_error(errno, "cannot read", path);
  return text;
}

void open_store(const char *folder, device *d) {
  char path[OS_PATH_SIZE];
  profile_path(path, folder, d);
  size_t size;
  char *text = read_or_quit(path, &size);
  profile_fault fault;
  if (text && !parse_profile(text, size, d, &d->profile, &fault))
    quit(EXIT_FAILURE, "%s, %s. Mend or remove that file first", path, fault.text);
  free(text);
  make_folders(path);
  char probe[OS_PATH_SIZE + 32];
  snprintf(probe, sizeof probe, "%s.%.0f", path, seconds_now() * 1e6);
  FILE *file = os_open_file(probe, OS_CREATE_PRIVATE);
  quit_on_error(file ? 0 : errno, "cannot write to", folder);
  fclose(file);
  os_remove_file(probe);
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

typedef struct {
  char *old; /* the profile's text, or null if there is no file */
  tuning_key key;
  const parameter_values *values;
} change;

static void write_profile(FILE *file, void *wanted) {
  const change *c = wanted;
  bool has_heading = false;
  for (const char *line = c->old ? c->old : ""; *line; line = next_line(line))
    has_heading |= !is_blank_line(line);
  bool found = c->old && copy_replacing(file, c->old, c->key, c->values);
  if (!has_heading)
    fputs(PROFILE_HEADING "\n", file);
  if (!found && c->values) {
    fputc('\n', file);
    print_section(file, &(tuning){c->key, *c->values});
  }
}

void store_tuning(const char *folder, const device *d, tuning_key key, const parameter_values *values) {
  char path[OS_PATH_SIZE];
  profile_path(path, folder, d);
  size_t size;
  change wanted = {read_or_quit(path, &size), key, values};
  quit_on_error(os_rewrite_file(path, write_profile, &wanted), "cannot write", path);
  free(wanted.old);
}
