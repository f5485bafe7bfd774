#include "trial.h"
#include "../quit.h"
#include "os/integer.h"
#include "os/tools.h"
#include "runtime/settings.h"
#include "runtime/type.h"
#include "store.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A process counts as hung after this many times the longest good one, but no sooner than the seconds here. */
enum { PATIENCE_FACTOR = 4, LEAST_PATIENCE = 8, FIRST_PATIENCE = 120, MOST_WORDS = 32 };

static const device *tuned_device;
static char bench[OS_PATH_SIZE + 16];
static double longest_good_run;

int checks_at_once(void) { return (int)clamp64(os_core_count(), 1, MOST_AT_ONCE); }

/* Each of the processes that run together has a folder with its profile and its report. */
typedef struct {
  char folder[OS_PATH_SIZE + 16], profile[OS_PATH_SIZE], report[OS_PATH_SIZE + 32];
} slot;

static slot slot_at(int index) {
  slot s;
  snprintf(s.folder, sizeof s.folder, "%s/%d", workspace(), index);
  snprintf(s.report, sizeof s.report, "%s/report.csv", s.folder);
  profile_path(s.profile, s.folder, tuned_device);
  return s;
}

void begin_trials(const device *d) {
  tuned_device = d;
  const char *own = own_program();
  snprintf(bench, sizeof bench, "%.*s/" OS_PROGRAM_FILE("kiln-bench"), (int)(strrchr(own, '/') - own), own);
  FILE *program = os_open_file(bench, OS_READ);
  quit_on_error(program ? 0 : errno, "cannot run", bench);
  fclose(program);
}

/* The values go to every class, so that the small sizes of a check run them too. */
static void write_candidate(const slot *s, tuning_key key, const parameter_values *values) {
  os_make_folder(s->folder);
  os_remove_file(s->profile);
  FILE *file = os_open_file(s->profile, OS_CREATE_PRIVATE);
  quit_on_error(file ? 0 : errno, "cannot write", s->profile);
  fputs(PROFILE_HEADING "\n", file);
  for (key.shape_class = 0; values && key.shape_class < class_count(key.family); key.shape_class++)
    print_section(file, &(tuning){key, *values});
  print_costs(file, &tuned_device->profile.costs);
  quit_on_error(fclose(file) == 0 ? 0 : errno, "cannot write", s->profile);
}

/* Candidates stay out of the user's disk cache. Every path that the user has turned off stays off. */
static void set_environment(const slot *s, const tunable_family *family) {
  char disabled[256];
  int used = snprintf(disabled, sizeof disabled, "disk-cache,%s", family->disable ? family->disable : "");
  for (unsigned f = FEATURE_IMAGES; f != 0 && used < (int)sizeof disabled; f *= 2)
    if (current_settings()->disabled & f)
      used += snprintf(disabled + used, sizeof disabled - (size_t)used, ",%s", feature_name((feature)f));
  os_set_variable("KILN_DISABLE", disabled);
  os_set_variable("KILN_PROFILE_DIR", s->folder);
}

static os_process start_bench(int index, tuning_key key, const parameter_values *values, const char *options,
                              double seconds) {
  slot s = slot_at(index);
  write_candidate(&s, key, values);
  set_environment(&s, key.family);
  char line[256], *rest;
  const char *words[MOST_WORDS] = {bench};
  snprintf(line, sizeof line, "%s -t %c -p none --csv --time %g", options, type_letter(key.type), seconds);
  int count = 1;
  for (char *word = strtok_r(line, " ", &rest); word && count < MOST_WORDS - 1; word = strtok_r(NULL, " ", &rest))
    words[count++] = word;

  os_process process;
  quit_on_error(os_start_process(words, s.report, &process), "cannot run", bench);
  return process;
}

/* Whether the process ended well. One that is stuck in the driver may outlive a kill, so it is not waited for. */
static bool await_bench(os_process process, double started) {
  double patience = longest_good_run > 0 ? LEAST_PATIENCE + PATIENCE_FACTOR * longest_good_run : FIRST_PATIENCE;
  os_outcome outcome;
  while ((outcome = os_poll_process(process)) == OS_RUNNING) {
    if (seconds_left() <= 0 || seconds_now() - started > patience) {
      os_kill_process(process);
      return false;
    }
    os_sleep(0.005);
  }
  return outcome == OS_SUCCEEDED;
}

/* The time in a report's last record, or 0 if it has none that was checked and right. */
static double reported_seconds(int index) {
  static const char marker[] = ",kiln,ok,";
  FILE *report = os_open_file(slot_at(index).report, OS_READ);
  char line[1024];
  double seconds = 0;
  while (report && fgets(line, sizeof line, report)) {
    const char *found = strstr(line, marker);
    seconds = found ? strtod(found + strlen(marker), NULL) : 0;
  }
  if (report)
    fclose(report);
  return seconds;
}

static double outcome_of(int index, os_process process, double started) {
  double seconds = await_bench(process, started) ? reported_seconds(index) : 0;
  if (seconds > 0 && index == 0 && seconds_now() - started > longest_good_run)
    longest_good_run = seconds_now() - started;
  return seconds;
}

void check_candidates(const tuning *candidates, int count, bool *passed) {
  os_process processes[MOST_AT_ONCE];
  double started = seconds_now();
  for (int i = 0; i < count; i++)
    processes[i] = start_bench(i, candidates[i].key, &candidates[i].values, candidates[i].key.family->check, 1e-4);
  for (int i = 0; i < count; i++)
    passed[i] = outcome_of(i, processes[i], started) > 0;
}

double time_candidate(tuning_key key, const parameter_values *values) {
  if (seconds_left() <= 0)
    return 0;
  double started = seconds_now(), seconds = tuned_device->is_cpu ? 0.2 : 0.02;
  return outcome_of(0, start_bench(0, key, values, key.family->classes[key.shape_class].trial, seconds), started);
}
