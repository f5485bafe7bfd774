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

label_words label_text(cost_label label) {
  label_words words;
  const int *size = label.size;
  if (labels_packing(&label))
    snprintf(words.text, sizeof words.text, *label.table ? "%s %s packing" : "%s", label.engine, label.table);
  else
    snprintf(words.text, sizeof words.text, "%s %s %dx%dx%d/%dx%d", label.engine, label.table, size[0], size[1],
             size[2], size[3], size[4]);
  return words;
}

static void print_cost(FILE *file, const char *label, const char *const *names, const int *values) {
  fprintf(file, "\n[costs %s]\n", label);
  for (int i = 0; names[i]; i++)
    fprintf(file, "%s = %d\n", names[i], values[i]);
}

void print_costs(FILE *file, const measured_costs *costs) {
  if (costs->device.launch)
    print_cost(file, "device", device_cost_names,
               (int[MOST_COST_VALUES]){costs->device.launch, costs->device.gigabytes_per_second});
  for (const labelled_cost *c = costs->entries; c < costs->entries + costs->count; c++)
    print_cost(file, label_text(c->label).text, names_of_values(&c->label), c->values);
}

/* Of all the costs if it has any, and else of one section of tuned values. */
typedef struct {
  const measured_costs *costs;
  tuning_key key;
  const parameter_values *values;
  char *old; /* the profile's text, or null if there is no file */
} change;

/* Copies the old text without the lines of the sections that change, but for their comments. Tuned values take their
 * section's place. Returns whether such a section was there. */
static bool copy_replacing(FILE *file, const change *c) {
  bool inside = false, found = false;
  for (const char *text = c->old; *text; text = next_line(text)) {
    int length = (int)strcspn(text, "\r\n"), code_length = (int)strcspn(text, "#\r\n");
    tuning_key opened;
    bool opens = parse_section(text, &opened), is_blank = (int)strspn(text, " \t") >= length;
    if (opens || opens_costs(text))
      inside = opens ? same_key(opened, c->key) : c->costs != NULL;
    if (opens && inside && c->values)
      print_section(file, &(tuning){c->key, *c->values});
    /* Each section of costs brings its own blank line. */
    if (is_blank ? !c->costs || !opens_costs(next_line(text)) : !inside)
      fprintf(file, "%.*s\n", length, text);
    else if (code_length < length)
      fprintf(file, "%.*s\n", length - code_length, text + code_length);
    found |= inside;
  }
  return found;
}

static void write_profile(FILE *file, void *wanted) {
  const change *c = wanted;
  bool has_heading = false;
  for (const char *line = c->old ? c->old : ""; *line; line = next_line(line))
    has_heading |= !is_blank_line(line);
  bool found = c->old && copy_replacing(file, c);
  if (!has_heading)
    fputs(PROFILE_HEADING "\n", file);
  if (c->costs)
    print_costs(file, c->costs);
  if (!found && c->values) {
    fputc('\n', file);
    print_section(file, &(tuning){c->key, *c->values});
  }
}

static void store(const char *folder, const device *d, change wanted) {
  char path[OS_PATH_SIZE];
  profile_path(path, folder, d);
  size_t size;
  wanted.old = read_or_quit(path, &size);
  quit_on_error(os_rewrite_file(path, write_profile, &wanted), "cannot write", path);
  free(wanted.old);
}

void store_tuning(const char *folder, const device *d, tuning_key key, const parameter_values *values) {
  store(folder, d, (change){.key = key, .values = values});
}

void store_costs(const char *folder, const device *d, const measured_costs *costs) {
  store(folder, d, (change){.costs = costs});
}
