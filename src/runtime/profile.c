/* The reader of a profile's text. */
#include "profile.h"
#include "os/compiler.h"
#include "os/text.h"
#include "type.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MOST_WORDS = 6, LONGEST_WORD = 32 };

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
  unsigned assigned; /* a bit for each parameter of the open section */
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

static bool end_section(reader *r) {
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

static bool read_section(reader *r, const words *w) {
  tuning_key key;
  if (!end_section(r))
    return false;
  if (!is_section(w, &key))
    return refuse(r, r->line, "a section is [family type class], with a known family, type and class of shapes");
  if (find_tuning(r->profile, key))
    return refuse(r, r->line, "the section is there twice");
  if (r->profile->count == MAX_TUNINGS)
    return refuse(r, r->line, "there are more than %d sections", MAX_TUNINGS);
  r->profile->tunings[r->profile->count++] = (tuning){key, key.family->defaults(r->device, key.type, key.shape_class)};
  r->section_line = r->line;
  r->assigned = 0;
  return true;
}

static bool read_assignment(reader *r, const words *w) {
  tuning *t = open_section(r);
  if (!t || w->count != 3 || !is_word(w->at[1], "="))
    return refuse(r, r->line, "expected a [section], or name = number within one");
  int index = 0;
  while (index < MAX_PARAMETERS && !is_word(w->at[0], t->key.family->parameters[index].name))
    index++;
  if (index == MAX_PARAMETERS)
    return refuse(r, r->line, "%s has no parameter %s", t->key.family->name, w->at[0]);
  if (r->assigned >> index & 1)
    return refuse(r, r->line, "%s is there twice", w->at[0]);
  const parameter *p = &t->key.family->parameters[index];
  char *end;
  long value = strtol(w->at[2], &end, 10);
  if (*end || !is_in_range(p, value)) {
    char kind[32] = "a power of two";
    if (p->step)
      snprintf(kind, sizeof kind, "a multiple of %d", p->step);
    return refuse(r, r->line, "%s is %s; it takes %s from %d to %d", p->name, w->at[2], kind, p->least, p->most);
  }
  t->values.of[index] = (int)value;
  r->assigned |= 1U << index;
  return true;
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
  result->count = 0;
  bool parsed =
      strlen(text) == size ? read_lines(&r, text) : refuse(&r, 1, "this is not UTF-8 text; it has zero bytes");
  if (!parsed)
    result->count = 0;
  return parsed;
}
