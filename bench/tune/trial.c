#include "trial.h"
#include "os/integer.h"
#include "os/os.h"
#include "runtime/settings.h"
#include "runtime/type.h"
#include "store.h"
#include <err.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process counts as hung after this many times the longest good one, but no sooner than the seconds here. */
enum { PATIENCE_FACTOR = 4, LEAST_PATIENCE = 8, FIRST_PATIENCE = 120, MOST_WORDS = 32 };

static const device *tuned_device;
static char bench[PATH_MAX + 16], workspace[PATH_MAX / 2];
static double deadline, longest_good_run;
static volatile sig_atomic_t interrupted;

double seconds_left(void) { return interrupted ? 0 : deadline - seconds_now(); }
int checks_at_once(void) { return (int)clamp64(sysconf(_SC_NPROCESSORS_ONLN), 1, MOST_AT_ONCE); }

static void note_interrupt(int signal_number) {
  (void)signal_number;
  interrupted = true;
}

/* Each of the processes that run together has a folder with its profile and its report. */
typedef struct {
  char folder[PATH_MAX / 2 + 16], profile[PATH_MAX], report[PATH_MAX];
} slot;

static slot slot_at(int index) {
  slot s;
  snprintf(s.folder, sizeof s.folder, "%s/%d", workspace, index);
  snprintf(s.report, sizeof s.report, "%s/report.csv", s.folder);
  profile_path(s.profile, s.folder, tuned_device);
  return s;
}

static void remove_workspace(void) {
  for (int i = 0; i < MOST_AT_ONCE; i++) {
    slot s = slot_at(i);
    unlink(s.profile);
    unlink(s.report);
    rmdir(s.folder);
  }
  rmdir(workspace);
}

void begin_trials(const device *d, double seconds) {
  tuned_device = d;
  deadline = seconds_now() + seconds;
  char own[PATH_MAX] = "";
  if (readlink("/proc/self/exe", own, sizeof own - 1) < 0)
    err(EXIT_FAILURE, "cannot find its own folder");
  snprintf(bench, sizeof bench, "%s/kiln-bench", dirname(own));
  if (access(bench, X_OK) != 0)
    err(EXIT_FAILURE, "cannot run %s", bench);
  const char *temporary = getenv("TMPDIR");
  snprintf(workspace, sizeof workspace, "%s/kiln-tune-XXXXXX", temporary && *temporary ? temporary : "/tmp");
  if (!mkdtemp(workspace))
    err(EXIT_FAILURE, "cannot make %s", workspace);
  atexit(remove_workspace);
  const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
  for (size_t i = 0; i < COUNT_OF(signals); i++)
    sigaction(signals[i], &(struct sigaction){.sa_handler = note_interrupt}, NULL);
}

/* The values go to every class, so that the small sizes of a check run them too. */
static void write_candidate(const slot *s, tuning_key key, const parameter_values *values) {
  mkdir(s->folder, S_IRWXU);
  FILE *file = fopen(s->profile, "w");
  if (!file)
    err(EXIT_FAILURE, "cannot write %s", s->profile);
  fputs(PROFILE_HEADING "\n", file);
  for (key.shape_class = 0; values && key.shape_class < class_count(key.family); key.shape_class++)
    print_section(file, &(tuning){key, *values});
  if (fclose(file) != 0)
    err(EXIT_FAILURE, "cannot write %s", s->profile);
}

/* Candidates stay out of the user's disk cache. Every path that the user has turned off stays off. */
static void set_environment(const slot *s, const tunable_family *family) {
  char disabled[256];
  int used = snprintf(disabled, sizeof disabled, "disk-cache,%s", family->disable ? family->disable : "");
  for (unsigned f = FEATURE_IMAGES; f <= FEATURE_MMA; f *= 2)
    if (current_settings()->disabled & f)
      used += snprintf(disabled + used, sizeof disabled - (size_t)used, ",%s", feature_name((feature)f));
  setenv("KILN_DISABLE", disabled, true);
  setenv("KILN_PROFILE_DIR", s->folder, true);
}

/* The process has its own group, so that Ctrl-C reaches only the tuner and a kill reaches the driver's helpers. */
static pid_t start_bench(int index, tuning_key key, const parameter_values *values, const char *options,
                         double seconds) {
  slot s = slot_at(index);
  write_candidate(&s, key, values);
  set_environment(&s, key.family);
  char line[256], *rest, *words[MOST_WORDS] = {bench};
  snprintf(line, sizeof line, "%s -t %c -p none --csv --time %g", options, type_letter(key.type), seconds);
  int count = 1;
  for (char *word = strtok_r(line, " ", &rest); word && count < MOST_WORDS - 1; word = strtok_r(NULL, " ", &rest))
    words[count++] = word;

  posix_spawn_file_actions_t files;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, s.report, O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t process;
  int error = posix_spawn(&process, bench, &files, &attributes, words, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error)
    errx(EXIT_FAILURE, "cannot run %s: %s", bench, strerror(error));
  return process;
}

/* Whether the process ended well. One that is stuck in the driver may outlive a kill, so it is not waited for. */
static bool await_bench(pid_t process, double started) {
  double patience = longest_good_run > 0 ? LEAST_PATIENCE + PATIENCE_FACTOR * longest_good_run : FIRST_PATIENCE;
  int status;
  while (waitpid(process, &status, WNOHANG) != process) {
    if (seconds_left() <= 0 || seconds_now() - started > patience) {
      kill(-process, SIGKILL);
      return false;
    }
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

/* The time in a report's last record, or 0 if it has none that was checked and right. */
static double reported_seconds(int index) {
  static const char marker[] = ",kiln,ok,";
  FILE *report = fopen(slot_at(index).report, "r");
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

static double outcome_of(int index, pid_t process, double started) {
  double seconds = await_bench(process, started) ? reported_seconds(index) : 0;
  if (seconds > 0 && index == 0 && seconds_now() - started > longest_good_run)
    longest_good_run = seconds_now() - started;
  return seconds;
}

void check_candidates(const tuning *candidates, int count, bool *passed) {
  pid_t processes[MOST_AT_ONCE];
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
