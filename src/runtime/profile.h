/* A device's tuned values, and the text that holds them:
 *
 *   kiln profile 1
 *   [gemm_tile f32 large]
 *   rows = 128    # a parameter that is left out has its default
 *   [costs tile f32 64x64x16/8x4]
 *   step = 397    # and so on; a section of costs has all of its values
 *
 * Case, white space, blank lines and comments do not matter. */
#pragma once
#include "measured_costs.h"
#include "os/os.h"
#include "tunable.h"
#include <limits.h>
#include <stddef.h>

#define PROFILE_HEADING "kiln profile 1"

enum { MAX_TUNINGS = 192, MAX_PROFILE_BYTES = 1 << 18 };

/* What one section of a profile is for. */
typedef struct {
  const tunable_family *family;
  kiln_type type;
  int shape_class;
} tuning_key;

typedef struct {
  tuning_key key;
  parameter_values values;
} tuning;

typedef struct {
  int count;
  tuning tunings[MAX_TUNINGS];
  measured_costs costs;
} profile;

/* Why a profile cannot be used, with the line. */
typedef struct {
  char text[160];
} profile_fault;

/* Null if the profile has none. */
const parameter_values *find_tuning(const profile *p, tuning_key key);

/* Whether the values are in range and go together. */
bool tuning_is_sound(const tuning *t);

/* Reads a whole text, which has a zero byte after it, or else leaves the profile empty and returns false. */
bool parse_profile(const char *text, size_t size, const struct device *d, profile *result, profile_fault *fault);

/* For a writer that keeps a file's other lines: the start of the next line, whether a line is blank but for a comment,
 * and whether it opens a section of tuned values or of costs. */
const char *next_line(const char *line);
bool is_blank_line(const char *line);
bool parse_section(const char *line, tuning_key *key);
bool opens_costs(const char *line);

static inline bool same_key(tuning_key a, tuning_key b) {
  return a.family == b.family && a.type == b.type && a.shape_class == b.shape_class;
}

/* The name of a device's profile in a folder. */
void profile_path(char path[OS_PATH_SIZE], const char *folder, const struct device *d);

/* A profile's text for the caller to free, with a zero byte after it. Null, with errno set, if it cannot be read. */
char *read_profile_text(const char *path, size_t *size);

/* Fills in the device's profile from its file, if there is one. A faulty file is set aside whole, with a line in the
 * log. Returns false only if memory ran out. */
bool load_profile(const char *folder, struct device *d);
