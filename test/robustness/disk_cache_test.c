/* The disk cache on any system: its files, and what the library does when they are not as it left them. */
#include "folder.h"
#include "runtime/disk_cache.h"
#include "support/sample.h"
#include "support/workload.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <utime.h>

static const char *root;
static path cache;

static void any_damage_to_an_entry_is_seen(void **state) {
  (void)state;
  path folder = path_in(root, "damage");
  assert_int_equal(disk_cache_store(folder.text, "key", some_binary), 0);
  path entry = only_entry(folder.text);
  unsigned char whole[256] = {0};
  size_t size = read_file(entry.text, whole, sizeof whole);
  for (size_t i = 0; i < size; i++) {
    write_file(entry.text, whole, i);
    assert_false(holds(folder.text, "key"));
    whole[i] ^= 1;
    write_file(entry.text, whole, size);
    assert_false(holds(folder.text, "key"));
    whole[i] ^= 1;
  }
  write_file(entry.text, whole, size + 1);
  assert_false(holds(folder.text, "key"));
  write_file(entry.text, whole, size);
  assert_true(holds(folder.text, "key"));
  assert_false(parse_entry((byte_span){whole, size}, "kez", &(byte_span){0}));
}

static void age_file(const char *folder, const char *name, time_t seconds) {
  time_t then = time(NULL) - seconds;
  assert_int_equal(utime(path_in(folder, name).text, &(struct utimbuf){then, then}), 0);
}

static void shrinking_deletes_the_least_recently_used_and_nothing_foreign(void **state) {
  (void)state;
  static const char *const keys[] = {"a", "b", "c"};
  static const char *const others[] = {"notes.txt", "my.kiln", "0123456789abcdef.kiln.bak", "0123456789abcdef"};
  static const char abandoned[] = "0123456789abcdef.kiln-draft-a1B2c3";
  path folder = path_in(root, "shrink");
  char name[64];
  for (int i = 0; i < 3; i++) {
    assert_int_equal(disk_cache_store(folder.text, keys[i], some_binary), 0);
    snprintf(name, sizeof name, "%016" PRIx64 ".kiln", hash_key(keys[i]));
    age_file(folder.text, name, 100 - i);
  }
  for (size_t i = 0; i < COUNT_OF(others); i++)
    write_file(path_in(folder.text, others[i]).text, "mine", 4);
  write_file(path_in(folder.text, abandoned).text, "", 0);
  age_file(folder.text, abandoned, 3600);

  assert_true(holds(folder.text, "a"));
  assert_int_equal(disk_cache_shrink(folder.text, 2 * (int64_t)(sizeof(entry_header) + 1 + some_binary.size)), 0);
  assert_true(holds(folder.text, "a") && !holds(folder.text, "b") && holds(folder.text, "c"));
  assert_int_equal(find_files(folder.text, abandoned, NULL), 0);
  assert_int_equal(disk_cache_shrink(folder.text, 0), 0);
  assert_int_equal(find_files(folder.text, "", NULL), COUNT_OF(others));
}

/* Makes a first call as a new process would, and says whether it had to compile. */
static bool first_call_builds(void) {
  kiln_statistics before = kiln_get_statistics();
  assert_true(workload_passes(AXPY, here.queue, 1));
  kiln_release_all();
  kiln_statistics after = kiln_get_statistics();
  assert_int_equal(after.builds - before.builds + after.disk_hits - before.disk_hits, 1);
  return after.builds > before.builds;
}

static void bad_entries_are_rebuilt_and_replaced(void **state) {
  (void)state;
  assert_true(first_call_builds());
  assert_false(first_call_builds());

  path entry = only_entry(cache.text);
  static struct {
    entry_header header;
    char key[1 << 18];
  } start;
  write_file(entry.text, &start, read_file(entry.text, &start, sizeof start) / 2);
  assert_true(first_call_builds());
  assert_false(first_call_builds());

  /* A sound entry with a binary that the driver does not take. */
  read_file(entry.text, &start, sizeof start);
  start.key[start.header.key_size] = '\0';
  assert_int_equal(disk_cache_store(cache.text, start.key, some_binary), 0);
  assert_true(first_call_builds());
  assert_false(first_call_builds());

  assert_succeeds(kiln_clear_disk_cache());
  assert_int_equal(find_files(cache.text, "", NULL), 0);
}

static void with_another_driver(device *d) { d->versions[0] = '?'; }

static void another_driver_has_entries_of_its_own(void **state) {
  (void)state;
  assert_succeeds(kiln_clear_disk_cache());
  assert_true(first_call_builds());
  use_fixture(with_another_driver);
  assert_true(first_call_builds());
  assert_int_equal(find_files(cache.text, "", NULL), 2);
}

static void each_device_of_a_context_saves_and_loads(void **state) {
  (void)state;
  cl_device_id ids[2];
  here.context = make_context_of_two(here.id, ids);
  for (int i = 0; i < 2; i++) {
    assert_succeeds(kiln_clear_disk_cache());
    here.queue = clCreateCommandQueue(here.context, ids[i], 0, NULL);
    assert_true(first_call_builds());
    assert_false(first_call_builds());
    clReleaseCommandQueue(here.queue);
  }
  clReleaseContext(here.context);
}

static void a_program_is_saved_by_the_call_that_builds_it(void **state) {
  (void)state;
  assert_succeeds(kiln_clear_disk_cache());
  workload w = make_workload(AXPY, here.queue);
  cl_event gate = clCreateUserEvent(here.context, NULL);
  assert_succeeds(run_workload(&w, 1, &gate, NULL));
  assert_int_equal(find_files(cache.text, ".kiln", NULL), 1);
  clSetUserEventStatus(gate, CL_COMPLETE);
  assert_true(workload_is_right(&w, NULL));
  clReleaseEvent(gate);
  free_workload(&w);
  kiln_release_all();
}

/* PoCL 3.1 aborts here if the kernel has a required group size. */
static void a_program_is_saved_while_it_runs(void **state) {
  (void)state;
  enum { ORDER = 512, CALLS = 40 };
  assert_succeeds(kiln_clear_disk_cache());
  sample a = make_matrix(INPUT, KILN_F32, ORDER, ORDER, (placement){0}, SMALL_INTEGERS);
  sample c = make_matrix(OUTPUT, KILN_F32, ORDER, ORDER, (placement){0}, ALL_NAN);
  for (int call = 0; call < CALLS; call++) {
    assert_succeeds(kiln_syrk(kiln_real(1), a.view, kiln_real(0), kiln_lower(c.view), ON_QUEUE));
    if (call == 0)
      download_sample(&c);
  }
  clFlush(here.queue);
  assert_succeeds(kiln_clear_disk_cache());
  kiln_release_all();
  kiln_matrix ahead = kiln_col_major(kiln_placeholder(), KILN_F32, ORDER, ORDER, ORDER);
  assert_succeeds(kiln_syrk(kiln_real(1), a.view, kiln_real(0), kiln_lower(ahead), ON_QUEUE));
  assert_sample(&c);
  assert_true(find_files(cache.text, "", &(path){0}) > 0);
  free_sample(&a);
  free_sample(&c);
}

static void an_unusable_folder_costs_only_time(void **state) {
  (void)state;
  assert_succeeds(kiln_clear_disk_cache());
  os_remove_tree(cache.text);
  write_file(cache.text, "in the way", 10);
  assert_true(first_call_builds());
  assert_true(first_call_builds());
  assert_refused(kiln_clear_disk_cache(), KILN_ACCESS_DENIED, KILN_OPERAND_NONE,
                 "could not be emptied: Not a directory");
  os_remove_file(cache.text);
}

/* What each process of the race does. */
static bool uses_and_clears_the_cache(void) {
  cl_device_id id;
  bool passes = kiln_default_device(&id) == KILN_SUCCESS;
  cl_command_queue queue = passes ? make_lone_queue(id) : NULL;
  for (int round = 0; round < 4 && passes; round++) {
    passes = workload_passes(AXPY, queue, 2) && (round != 1 || kiln_clear_disk_cache() == KILN_SUCCESS);
    kiln_release_all();
  }
  return passes;
}

static void racing_processes_leave_one_whole_entry(void **state) {
  (void)state;
  enum { RACERS = 4 };
  path self, output = path_in(root, "output");
  os_process racers[RACERS];
  assert_succeeds(kiln_clear_disk_cache());
  assert_int_equal(os_own_program(self.text), 0);
  for (int i = 0; i < RACERS; i++)
    assert_int_equal(os_start_process((const char *[]){self.text, "--race", NULL}, output.text, &racers[i]), 0);
  for (int i = 0; i < RACERS; i++) {
    os_outcome outcome;
    while ((outcome = os_poll_process(racers[i])) == OS_RUNNING)
      os_sleep(0.01);
    assert_int_equal(outcome, OS_SUCCEEDED);
  }
  only_entry(cache.text);
  kiln_release_all();
  assert_false(first_call_builds());
}

int main(int argc, char **argv) {
  if (argc > 1 && strcmp(argv[1], "--race") == 0)
    return uses_and_clears_the_cache() ? EXIT_SUCCESS : EXIT_FAILURE;
  root = make_temporary_folder();
  cache = path_in(root, "a caché 文");
  use_disk_cache(cache.text);
  os_set_variable("POCL_DEVICES", "pthread pthread");
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_damage_to_an_entry_is_seen),
      cmocka_unit_test(shrinking_deletes_the_least_recently_used_and_nothing_foreign),
      cmocka_unit_test(bad_entries_are_rebuilt_and_replaced),
      cmocka_unit_test(another_driver_has_entries_of_its_own),
      cmocka_unit_test(each_device_of_a_context_saves_and_loads),
      cmocka_unit_test(a_program_is_saved_by_the_call_that_builds_it),
      cmocka_unit_test(a_program_is_saved_while_it_runs),
      cmocka_unit_test(racing_processes_leave_one_whole_entry),
      cmocka_unit_test(an_unusable_folder_costs_only_time),
  };
  return RUN_TESTS(tests, argc, argv);
}
