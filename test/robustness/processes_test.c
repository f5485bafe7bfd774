/* Whole processes: how they share the disk cache, how they end, and whether they grow. The scenes are in process.c. */
#include "folder.h"
#include "runtime/disk_cache.h"
#include "support/fixture.h"
#include "support/number.h"
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *root;
static path cache;

static pid_t start(const char *scene) {
  pid_t child;
  assert_int_equal(posix_spawn(&child, PROCESS, NULL, NULL, (char *[]){PROCESS, (char *)scene, NULL}, environ), 0);
  return child;
}

static void play(const char *scene) {
  int status;
  waitpid(start(scene), &status, 0);
  if (status != 0)
    fail_msg("%s ended with exit status %d or signal %d", scene, WEXITSTATUS(status), WTERMSIG(status));
}

/* The driver gets a cache of its own too, so that killed processes and emptied folders harm nobody else. */
static int start_afresh(void **state) {
  (void)state;
  use_disk_cache(cache.text);
  setenv("POCL_CACHE_DIR", path_in(root, "driver").text, 1);
  return disk_cache_shrink(cache.text, 0);
}

static void go_cold(const char *scene) {
  disk_cache_shrink(cache.text, 0);
  setenv("POCL_CACHE_DIR", path_in(root, scene).text, 1);
}

static void every_way_to_end_is_clean_from_cold(void **state) {
  (void)state;
  static const char *const scenes[] = {"leaves_work_in_flight", "exits_from_a_second_thread",
                                       "loads_the_library_on_a_worker", "ignores_children_after_its_calls",
                                       "exits_in_a_handler_during_a_build"};
  for (size_t i = 0; i < COUNT_OF(scenes); i++) {
    go_cold(scenes[i]);
    play(scenes[i]);
  }
}

static void a_call_does_without_scratch_that_cannot_be_had(void **state) {
  (void)state;
  play("multiplies_without_memory_for_scratch");
}

static void a_process_that_ends_at_once_leaves_its_programs_to_the_next(void **state) {
  (void)state;
  play("builds");
  play("loads");
  disk_cache_shrink(cache.text, 0);
  play("leaves_work_in_flight");
  play("loads");
  setenv("KILN_DISABLE", " Disk-Cache ", 1);
  play("builds");
}

static void exit_does_not_hang(void **state) {
  (void)state;
  play("leaves_work_held");
  play("forks_a_child_that_exits");
}

static void unloading_is_clean(void **state) {
  (void)state;
  play("unloads_the_library");
}

static void a_bad_setting_fails_each_call(void **state) {
  (void)state;
  setenv("KILN_DISABLE", "everything", 1);
  play("refuses");
}

static struct {
  entry_header header;
  unsigned char rest[1 << 22];
} entry;

/* Rewrites the entry as fast as it can, so that a kill is likely to land within a write. */
static pid_t start_writer(const char *key) {
  pid_t child = fork();
  assert_true(child >= 0);
  for (int i = 0; child == 0 && i < 1000; i++)
    disk_cache_store(cache.text, key, (byte_span){entry.rest + entry.header.key_size, entry.header.binary_size});
  if (child == 0)
    _exit(EXIT_SUCCESS);
  return child;
}

static void kill_writer(pid_t writer) {
  kill(writer, SIGKILL);
  waitpid(writer, NULL, 0);
}

static void processes_race_while_writers_are_killed(void **state) {
  (void)state;
  enum { CALLERS = 14, WRITERS = 2 };
  play("builds");
  path saved;
  assert_int_equal(find_files(cache.text, ".kiln", &saved), 1);
  FILE *file = fopen(saved.text, "rb");
  assert_true(fread(&entry, 1, sizeof entry, file) < sizeof entry);
  fclose(file);
  char *key = strndup((char *)entry.rest, entry.header.key_size);

  pid_t callers[CALLERS], writers[WRITERS];
  for (int i = 0; i < CALLERS; i++)
    callers[i] = start("races");
  int failures = 0;
  for (int ended = 0, status; ended < CALLERS;) {
    for (int i = 0; i < WRITERS; i++)
      writers[i] = start_writer(key);
    usleep((useconds_t)random_between(1000, 20000));
    for (int i = 0; i < WRITERS; i++)
      kill_writer(writers[i]);
    for (; ended < CALLERS && waitpid(callers[ended], &status, WNOHANG) > 0; ended++)
      failures += status != 0;
  }
  free(key);
  assert_int_equal(failures, 0);
}

static void memory_stays_flat_over_many_contexts(void **state) {
  (void)state;
  play("goes_through_contexts");
}

static void memory_stays_flat_over_a_million_calls(void **state) {
  (void)state;
  play("makes_a_million_calls");
}

int main(int argc, char **argv) {
  root = make_temporary_folder();
  cache = path_in(root, "cache");
  if (argc > 1)
    cmocka_set_test_filter(argv[1]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(every_way_to_end_is_clean_from_cold, start_afresh),
      cmocka_unit_test_setup(a_call_does_without_scratch_that_cannot_be_had, start_afresh),
      cmocka_unit_test_setup(a_process_that_ends_at_once_leaves_its_programs_to_the_next, start_afresh),
      cmocka_unit_test_setup(exit_does_not_hang, start_afresh),
      cmocka_unit_test_setup(unloading_is_clean, start_afresh),
      cmocka_unit_test_setup(a_bad_setting_fails_each_call, start_afresh),
      cmocka_unit_test_setup(processes_race_while_writers_are_killed, start_afresh),
      cmocka_unit_test_setup(memory_stays_flat_over_many_contexts, start_afresh),
      cmocka_unit_test_setup(memory_stays_flat_over_a_million_calls, start_afresh),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
