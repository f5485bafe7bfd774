#include "settings.h"
#include "os/integer.h"
#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define SEPARATORS ", \t\r\n"

enum { LONGEST_VALUE = 1024 };

typedef struct {
  const char *word;
  unsigned value;
} choice;

static const choice switches[] = {
    {"disk-cache", FEATURE_DISK_CACHE},
    {"images", FEATURE_IMAGES},
    {"split", FEATURE_SPLIT},
    {"wgmma", FEATURE_WGMMA},
    {"mma", FEATURE_MMA},
    {"all", FEATURE_DISK_CACHE | FEATURE_IMAGES | FEATURE_SPLIT | FEATURE_WGMMA | FEATURE_MMA},
    {NULL, 0},
};

static const choice log_topics[] = {{"builds", 1U << LOG_BUILDS}, {"calls", 1U << LOG_CALLS}, {NULL, 0}};

const char *feature_name(feature f) {
  for (const choice *c = switches; c->word; c++)
    if (c->value == f)
      return c->word;
  return "large tiles";
}

const char *trimmed_variable(const char *name, char *buffer, size_t size) {
  const char *value = secure_getenv(name);
  snprintf(buffer, size, "%s", value ? value + strspn(value, " \t\r\n") : "");
  for (size_t end = strlen(buffer); end > 0 && isspace((unsigned char)buffer[end - 1]); end--)
    buffer[end - 1] = '\0';
  return buffer;
}

static void complain(settings *s, const char *name, const char *value, const char *expected) {
  snprintf(s->complaint, sizeof s->complaint, "%s has \"%.100s\"; it takes %s", name, value, expected);
}

/* The union of the choices that a variable lists. */
static unsigned read_list(settings *s, const char *name, const choice *choices, const char *expected) {
  char text[LONGEST_VALUE], *rest;
  trimmed_variable(name, text, sizeof text);
  unsigned chosen = 0;
  for (char *word = strtok_r(text, SEPARATORS, &rest); word; word = strtok_r(NULL, SEPARATORS, &rest)) {
    const choice *c = choices;
    while (c->word && strcasecmp(c->word, word) != 0)
      c++;
    if (!c->word)
      complain(s, name, word, expected);
    chosen |= c->value;
  }
  return chosen;
}

/* A whole number of bytes, with an optional binary unit as in 256M, 256 MB or 256MiB; -1 if there is none. */
static int64_t read_size(settings *s, const char *name) {
  static const char prefixes[] = "KMGT";
  char text[LONGEST_VALUE], *unit;
  if (!*trimmed_variable(name, text, sizeof text))
    return -1;
  int64_t size = strtoll(text, &unit, 10);
  unit += strspn(unit, " \t");
  const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
  if (prefix) {
    size = saturating_product(size, INT64_C(1024) << (10 * (prefix - prefixes)));
    unit += 1 + (toupper((unsigned char)unit[1]) == 'I');
  }
  if (isdigit((unsigned char)text[0]) && (!*unit || strcasecmp(unit, "B") == 0))
    return size;
  complain(s, name, text, "a whole number of bytes with an optional unit, such as 256M");
  return -1;
}

/* A variable's folder, or else kiln under one of the XDG folders. It is made absolute, so that it stays put. */
static void read_folder(settings *s, char folder[PATH_MAX], const char *name, const char *xdg_name,
                        const char *in_home) {
  char given[PATH_MAX], home[PATH_MAX], base[PATH_MAX];
  trimmed_variable(name, given, sizeof given);
  trimmed_variable("HOME", home, sizeof home);
  int length = 0;
  if (*given == '/')
    length = snprintf(folder, PATH_MAX, "%s", given);
  else if (*home && *given == '~' && (given[1] == '/' || !given[1]))
    length = snprintf(folder, PATH_MAX, "%s%s", home, given + 1);
  else if (*given)
    length = getcwd(base, sizeof base) ? snprintf(folder, PATH_MAX, "%s/%s", base, given) : 0;
  else if (*trimmed_variable(xdg_name, base, sizeof base) == '/')
    length = snprintf(folder, PATH_MAX, "%s/kiln", base);
  else if (*home == '/')
    length = snprintf(folder, PATH_MAX, "%s/%s/kiln", home, in_home);
  if (length >= PATH_MAX - 1)
    complain(s, name, folder, "a shorter path");
}

settings read_settings(void) {
  settings s = {0};
  s.disabled = read_list(&s, "KILN_DISABLE", switches, "a comma list of disk-cache, images, split, wgmma, mma or all");
  s.scratch_limit = read_size(&s, "KILN_SCRATCH_LIMIT");
  read_folder(&s, s.cache_folder, "KILN_CACHE_DIR", "XDG_CACHE_HOME", ".cache");
  read_folder(&s, s.profile_folder, "KILN_PROFILE_DIR", "XDG_CONFIG_HOME", ".config");
  unsigned topics = read_list(&s, "KILN_LOG", log_topics, "builds or calls");
  /* Whoever set KILN_LOG to something else wants a log too, and reads there what is wrong. */
  char given[LONGEST_VALUE];
  if (*trimmed_variable("KILN_LOG", given, sizeof given))
    s.log = topics & 1U << LOG_CALLS ? LOG_CALLS : LOG_BUILDS;
  return s;
}

device_setting read_device_setting(void) {
  device_setting s;
  char *end;
  long number = strtol(trimmed_variable("KILN_DEVICE", s.text, sizeof s.text), &end, 10);
  s.index = *s.text && !*end && number >= 0 && number < MAX_DEVICES ? (int)number : -1;
  return s;
}

static settings process_settings;
static void read_process_settings(void) { process_settings = read_settings(); }

const settings *current_settings(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_process_settings);
  return &process_settings;
}
