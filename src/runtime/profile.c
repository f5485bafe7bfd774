/* The reader of a profile's text. */
#include "profile.h"
#include "os/compiler.h"
#include "os/integer.h"
#include "os/text.h"
#include "type.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MOST_WORDS = 7, LONGEST_WORD = 32 };

/* A line's words, each of [ ] and = being one. Too many words, or too long a one, leave a line that matches nothing. */
typedef struct {
  int count;
  char at[MOST_WORDS][LONGEST_WORD];
} words;

static words split_line(const char *line) {
  words w = {0};
  if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
    line += strlen(BYTE_ORDER_MARK);
  for (line += strspn(line, " \t"); *line && !strchr("#\r\n", *line) && w.count < MOST_WORDS;
       line += strspn(line, " \t")) {
    size_t length = strchr("[]=", *line) ? 1 : strcspn(line, "[]=# \t\r\n");
    snprintf(w.at[w.count++], LONGEST_WORD, "%.*s", length < LONGEST_WORD ? (int)length : 3,
             length < LONGEST_WORD ? line : "...");
    line += length;
  }
  return w;
}

static bool is_word(const char *word, const char *name) { return name && equals_any_case(word, name); }

static bool is_section(const words *w, tuning_key *key) {
  if (w->count != 5 || !is_word(w->at[0], "[") || !is_word(w->at[4], "]"))
    return false;
  for (const tunable_family *const *family = tunable_families; *family; family++)
    for (kiln_type type = KILN_F16; type <= KILN_C64 && is_word(w->at[1], (*family)->name); type++)
      for (int c = 0; c < MAX_SHAPE_CLASSES && is_word(w->at[2], type_name(type)); c++)
        if (is_word(w->at[3], (*family)->classes[c].name)) {
          *key = (tuning_key){*family, type, c};
          return true;
        }
  return false;
}

static bool is_costs(const words *w) { return is_word(w->at[0], "[") && is_word(w->at[1], "costs"); }

static bool read_name(const char *word, char *name, size_t size) {
  for (size_t i = 0; word[i] && i + 1 < size; i++)
    name[i] = lower_case(word[i]);
  return strlen(word) < size;
}

/* Reads 128x128x8/16x8. */
static bool read_sizes(const char *word, int sizes[LABEL_SIZES]) {
  enum { LARGEST = 1 << 16 };
  for (int i = 0; i < LABEL_SIZES; i++) {
    char *end;
    long size = strtol(word, &end, 10);
    if (size < 1 || size > LARGEST || lower_case(*end) != "xx/x"[i])
      return false;
    sizes[i] = (int)size;
    word = end + 1;
  }
  return true;
}

/* Any engine, table and tiling will do. Releases change their tilings, and must still open an older profile. */
static bool read_label(const words *w, cost_label *label) {
  return w->count == 6 && is_word(w->at[5], "]") && read_name(w->at[2], label->engine, sizeof label->engine) &&
         read_name(w->at[3], label->table, sizeof label->table) &&
         (is_word(w->at[4], "packing") || read_sizes(w->at[4], label->size));
}

const char *next_line(const char *line) {
  line += strcspn(line, "\r\n");
  line += *line == '\r';
  return line + (*line == '\n');
}

bool is_blank_line(const char *line) { return split_line(line).count == 0; }

bool parse_section(const char *line, tuning_key *key) {
  words w = split_line(line);
  return is_section(&w, key);
}

bool opens_costs(const char *line) {
  words w = split_line(line);
  return is_costs(&w);
}

const parameter_values *find_tuning(const profile *p, tuning_key key) {
  for (const tuning *t = p->tunings; t < p->tunings + p->count; t++)
    if (same_key(t->key, key))
      return &t->values;
  return NULL;
}

static bool is_in_range(const parameter *p, long value) {
  return value >= p->least && value <= p->most && (p->step ? value % p->step : value & (value - 1)) == 0;
}

static const char *objection_to(const tuning *t) {
  return t->key.family->objection ? t->key.family->objection(t->key.type, &t->values) : NULL;
}

bool tuning_is_sound(const tuning *t) {
  const parameter *parameters = t->key.family->parameters;
  for (int i = 0; i < parameter_count(t->key.family); i++)
    if (!is_in_range(&parameters[i], t->values.of[i]))
      return false;
  return !objection_to(t);
}

typedef struct {
  const struct device *device;
  profile *profile;
  profile_fault *fault;
  int line, section_line;
  bool has_heading;
  unsigned assigned;             /* a bit for each parameter of the open section */
  const char *const *cost_names; /* of the open section's values, if it is one of costs */
  labelled_cost cost;
} reader;

PRINTF_LIKE(3, 4) static bool refuse(reader *r, int line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int used = snprintf(r->fault->text, sizeof r->fault->text, "line %d: ", line);
  vsnprintf(r->fault->text + used, sizeof r->fault->text - (size_t)used, format, arguments);
  va_end(arguments);
  return false;
}

static tuning *open_section(reader *r) {
  return r->profile->count ? &r->profile->tunings[r->profile->count - 1] : NULL;
}

static bool end_costs(reader *r) {
  for (int i = 0; r->cost_names[i]; i++)
    if (!(r->assigned >> i & 1))
      return refuse(r, r->section_line, "the section lacks %s", r->cost_names[i]);
  if (r->cost_names == device_cost_names)
    set_device_cost(&r->profile->costs, (device_cost){r->cost.values[0], r->cost.values[1]});
  else if (!set_cost(&r->profile->costs, &r->cost))
    return refuse(r, r->section_line, "there are more than %d sections of costs", MAX_COSTS);
  return true;
}

static bool end_section(reader *r) {
  if (r->cost_names)
    return end_costs(r);
  const tuning *t = open_section(r);
  if (!t || tuning_is_sound(t))
    return true;
  return refuse(r, r->section_line, "%s",
                objection_to(t) ? objection_to(t) : "this device has no default for a parameter");
}

static bool read_heading(reader *r, const words *w) {
  if (w->count != 3 || !is_word(w->at[0], "kiln") || !is_word(w->at[1], "profile"))
    return refuse(r, r->line, "a profile starts with \"%s\"", PROFILE_HEADING);
  r->has_heading = true;
  return is_word(w->at[2], "1") || refuse(r, r->line, "this Kiln reads version 1, not %s", w->at[2]);
}

static bool begin_costs(reader *r, const words *w) {
  const measured_costs *costs = &r->profile->costs;
  r->cost = (labelled_cost){0};
  bool is_device = w->count == 4 && is_word(w->at[2], "device") && is_word(w->at[3], "]");
  if (!is_device && !read_label(w, &r->cost.label))
    return refuse(
        r, r->line,
        "a section of costs is like [costs device], [costs mma f64 packing] or [costs mma f64 64x64x16/32x32]");
  if (is_device ? costs->device.launch > 0 : find_cost(costs->entries, costs->count, &r->cost.label) != NULL)
    return refuse(r, r->line, "the section is there twice");
  r->cost_names = is_device ? device_cost_names : names_of_values(&r->cost.label);
  return true;
}

static bool read_section(reader *r, const words *w) {
  tuning_key key;
  if (!end_section(r))
    return false;
  r->section_line = r->line;
  r->assigned = 0;
  r->cost_names = NULL;
  if (is_costs(w))
    return begin_costs(r, w);
  if (!is_section(w, &key))
    return refuse(r, r->line, "a section is [family type class], with a known family, type and class of shapes");
  if (find_tuning(r->profile, key))
    return refuse(r, r->line, "the section is there twice");
  if (r->profile->count == MAX_TUNINGS)
    return refuse(r, r->line, "there are more than %d sections", MAX_TUNINGS);
  r->profile->tunings[r->profile->count++] = (tuning){key, key.family->defaults(r->device, key.type, key.shape_class)};
  return true;
}

static bool assign(reader *r, const words *w, const parameter *p, int index, int *values) {
  if (r->assigned >> index & 1)
    return refuse(r, r->line, "%s is there twice", w->at[0]);
  char *end;
  long value = strtol(w->at[2], &end, 10);
  if (*end || !is_in_range(p, value)) {
    char kind[32];
    snprintf(kind, sizeof kind, "a multiple of %d", p->step);
    return refuse(r, r->line, "%s is %s; it takes %s from %d to %d", p->name, w->at[2],
                  (const char *[]){"a power of two", "a whole number", kind}[min64(p->step, 2)], p->least, p->most);
  }
  values[index] = (int)value;
  r->assigned |= 1U << index;
  return true;
}

/* The model divides by a step's time and by the memory's speed. */
static bool read_cost(reader *r, const words *w) {
  for (int i = 0; r->cost_names[i]; i++)
    if (is_word(w->at[0], r->cost_names[i])) {
      int least = i == 0 || r->cost_names == device_cost_names;
      return assign(r, w, &(parameter){r->cost_names[i], least, LARGEST_COST, 1}, i, r->cost.values);
    }
  return refuse(r, r->line, "the section has no cost %s", w->at[0]);
}

static bool read_assignment(reader *r, const words *w) {
  tuning *t = open_section(r);
  if ((!t && !r->cost_names) || w->count != 3 || !is_word(w->at[1], "="))
    return refuse(r, r->line, "expected a [section], or name = number within one");
  if (r->cost_names)
    return read_cost(r, w);
  const parameter *parameters = t->key.family->parameters;
  for (int i = 0; i < MAX_PARAMETERS; i++)
    if (is_word(w->at[0], parameters[i].name))
      return assign(r, w, &parameters[i], i, t->values.of);
  return refuse(r, r->line, "%s has no parameter %s", t->key.family->name, w->at[0]);
}

static bool read_lines(reader *r, const char *text) {
  for (r->line = 1; *text; r->line++, text = next_line(text)) {
    words w = split_line(text);
    bool (*read)(reader *, const words *) = is_word(w.at[0], "[") ? read_section : read_assignment;
    if (w.count > 0 && !(r->has_heading ? read : read_heading)(r, &w))
      return false;
  }
  return end_section(r);
}

bool parse_profile(const char *text, size_t size, const struct device *d, profile *result, profile_fault *fault) {
  reader r = {.device = d, .profile = result, .fault = fault};
  *result = (profile){0};
  bool parsed =
      strlen(text) == size ? read_lines(&r, text) : refuse(&r, 1, "this is not UTF-8 text; it has zero bytes");
  if (!parsed)
    *result = (profile){0};
  return parsed;
}
