#include "settings.h"
#include "os/integer.h"
#include "os/size.h"
#include "os/text.h"
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SEPARATORS "," WHITE_SPACE

enum { LONGEST_VALUE = 1024 };

typedef struct {
  const char *word;
  unsigned value;
} choice;

static const choice switches[] = {
    {"disk-cache", FEATURE_DISK_CACHE},
    {"images", FEATURE_IMAGES},
    {"split-f16", FEATURE_F16_SPLIT},
    {"split-mixed", FEATURE_MIXED_SPLIT},
    {"residues", FEATURE_RESIDUES},
    {"split", EMULATED_PRECISIONS},
    {"thin", FEATURE_THIN},
    {"wgmma", FEATURE_WGMMA},
    {"mma", FEATURE_MMA},
    {"waiting", FEATURE_WAITING},
    {"register-panels", FEATURE_REGISTER_PANELS},
    {"parallel-builds", FEATURE_PARALLEL_BUILDS},
    {"side-queue", FEATURE_SIDE_QUEUE},
    {"all", ~(unsigned)FEATURE_LARGE_TILES},
    {NULL, 0},
};

static const choice log_topics[] = {{"builds", 1U << LOG_BUILDS}, {"calls", 1U << LOG_CALLS}, {NULL, 0}};

const char *feature_name(feature f) {
  for (const choice *c = switches; c->word; c++)
    if (c->value & f)
      return c->word;
  return "large tiles";
}

static void complain(settings *s, const char *name, const char *value, const char *expected) {
  snprintf(s->complaint, sizeof s->complaint, "%s has \"%.100s\"; it takes %s", name, value, expected);
}

static void complain_of_word(settings *s, const char *name, const char *word, const choice *choices, const char *kind) {
  char expected[256];
  size_t used = (size_t)snprintf(expected, sizeof expected, "%s%s", kind, choices->word);
  for (const choice *c = choices + 1; c->word && used < sizeof expected; c++)
    used += (size_t)snprintf(expected + used, sizeof expected - used, "%s%s", c[1].word ? ", " : " or ", c->word);
  complain(s, name, word, expected);
}

/* The union of the choices that a variable lists. */
static unsigned read_list(settings *s, const char *name, const choice *choices, const char *kind) {
  char text[LONGEST_VALUE], *rest;
  trimmed_variable(name, text, sizeof text);
  unsigned chosen = 0;
  for (char *word = strtok_r(text, SEPARATORS, &rest); word; word = strtok_r(NULL, SEPARATORS, &rest)) {
    const choice *c = choices;
    while (c->word && !equals_any_case(c->word, word))
      c++;
    if (!c->word)
      complain_of_word(s, name, word, choices, kind);
    chosen |= c->value;
  }
  return chosen;
}

/* -1 if there is none. */
static int64_t read_size(settings *s, const char *name) {
  char text[LONGEST_VALUE];
  int64_t size = parse_size(trimmed_variable(name, text, sizeof text));
  if (*text && size < 0)
    complain(s, name, text, "a whole number of bytes with an optional unit, such as 256M");
  return size;
}

/* A variable's folder, or else kiln in one of the user's. It is made absolute, in case the program changes folder. */
static void read_folder(settings *s, char folder[OS_PATH_SIZE], const char *name, os_folder_kind usual) {
  char given[OS_PATH_SIZE], base[OS_PATH_SIZE], joined[2 * OS_PATH_SIZE];
  trimmed_variable(name, given, sizeof given);
  os_user_folder(*given ? OS_HOME : usual, base);
  bool is_in_home = *given == '~' && strchr("/\\", given[1]);
  if (*given && !is_in_home)
    snprintf(joined, sizeof joined, "%s", given);
  else if (*base)
    snprintf(joined, sizeof joined, "%s%s", base, is_in_home ? given + 1 : "/kiln");
  else
    return;
  if (os_absolute_path(joined, folder) == ENAMETOOLONG || strlen(folder) == OS_PATH_SIZE - 1)
    complain(s, name, joined, "a shorter path");
}

static const device_class *read_class(settings *s, const char *name) {
  char text[LONGEST_VALUE];
  const device_class *named = device_class_named(trimmed_variable(name, text, sizeof text));
  if (*text && !named)
    complain(s, name, text, "a class of docs/devices.md, such as amd-rdna or unknown");
  return named;
}

settings read_settings(void) {
  settings s = {0};
  s.disabled = read_list(&s, "KILN_DISABLE", switches, "a comma list of ");
  s.scratch_limit = read_size(&s, "KILN_SCRATCH_LIMIT");
  s.given_class = read_class(&s, "KILN_DEVICE_CLASS");
  read_folder(&s, s.cache_folder, "KILN_CACHE_DIR", OS_CACHES);
  read_folder(&s, s.profile_folder, "KILN_PROFILE_DIR", OS_CONFIGURATION);
  unsigned topics = read_list(&s, "KILN_LOG", log_topics, "");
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

/* Calls in progress may still be reading earlier settings, so none is ever changed or freed. */
typedef struct revision {
  settings values;
  const struct revision *earlier;
} revision;

static revision from_environment;
static _Atomic(const revision *) latest = &from_environment;

static void read_environment(void) { from_environment.values = read_settings(); }

const settings *current_settings(void) {
  static os_once once = OS_ONCE_INIT;
  os_call_once(&once, read_environment);
  return &atomic_load(&latest)->values;
}

static int change_folder(char folder[OS_PATH_SIZE], const char *given) {
  if (given && !*given)
    *folder = '\0';
  return given && *given ? os_absolute_path(given, folder) : 0;
}

int set_folders(const char *cache_folder, const char *profile_folder) {
  static os_mutex lock = OS_MUTEX_INIT;
  revision *next = malloc(sizeof *next);
  if (!next)
    return ENOMEM;
  os_lock(&lock);
  const settings *now = current_settings();
  *next = (revision){*now, latest};
  int error = change_folder(next->values.cache_folder, cache_folder);
  if (!error)
    error = change_folder(next->values.profile_folder, profile_folder);
  if (!error && (strcmp(now->cache_folder, next->values.cache_folder) != 0 ||
                 strcmp(now->profile_folder, next->values.profile_folder) != 0))
    latest = next;
  else
    free(next);
  os_unlock(&lock);
  return error;
}
