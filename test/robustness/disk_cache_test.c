/* The disk cache within one process: its files, and what the library does when they are not as it left them. */
#include "folder.h"
#include "runtime/disk_cache.h"
#include "support/sample.h"
#include "support/workload.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const char *root;
static path cache;
static const byte_span some_binary = {(const unsigned char *)"some binary", 11};

static bool holds(const char *folder, const char *key) {
  byte_span binary;
  void *memory = disk_cache_load(folder, key, &binary);
  bool is_right = memory && binary.size == some_binary.size && memcmp(binary.data, some_binary.data, binary.size) == 0;
  assert_true(is_right || !memory);
  free(memory);
  return is_right;
}

static void write_file(const char *name, const void *data, size_t size) {
  int file = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  assert_int_equal(write(file, data, size), size);
  close(file);
}

static size_t read_file(const char *name, void *data, size_t capacity) {
  int file = open(name, O_RDONLY);
  ssize_t size = read(file, data, capacity);
  close(file);
  assert_true(size > 0);
  return (size_t)size;
}

static path only_entry(const char *folder) {
  path entry;
  assert_int_equal(find_files(folder, "*", &entry), 1);
  return entry;
}

static struct stat facts_of(const char *name) {
  struct stat facts;
  assert_int_equal(stat(name, &facts), 0);
  return facts;
}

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

static void only_private_entries_are_trusted(void **state) {
  (void)state;
  path folder = path_in(root, "private/nested"), moved = path_in(root, "moved");
  mode_t mask = umask(0);
  assert_int_equal(disk_cache_store(folder.text, "key", some_binary), 0);
  umask(mask);
  path entry = only_entry(folder.text);
  assert_int_equal(facts_of(folder.text).st_mode & 0777, 0700);
  assert_int_equal(facts_of(entry.text).st_mode & 0777, 0600);
  for (mode_t mode = 0; mode < 2; mode++) {
    chmod(entry.text, mode ? 0620 : 0602);
    assert_false(holds(folder.text, "key"));
  }
  chmod(entry.text, 0600);
  rename(entry.text, moved.text);
  assert_int_equal(symlink(moved.text, entry.text), 0);
  assert_false(holds(folder.text, "key"));
  unlink(entry.text);
  assert_int_equal(mkfifo(entry.text, 0600), 0);
  assert_false(holds(folder.text, "key"));
  rename(moved.text, entry.text);
  assert_true(holds(folder.text, "key"));
  if (chown(entry.text, geteuid() + 1, (gid_t)-1) != 0) {
    print_message("Skipping another user's entry: only root can make one.\n");
    return;
  }
  assert_false(holds(folder.text, "key"));
  assert_int_equal(disk_cache_shrink(folder.text, 0), 0);
  only_entry(folder.text);
}

static void age_file(const char *folder, const char *name, time_t seconds) {
  struct timespec then = {.tv_sec = time(NULL) - seconds};
  assert_int_equal(utimensat(AT_FDCWD, path_in(folder, name).text, (struct timespec[]){then, then}, 0), 0);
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
    snprintf(name, sizeof name, "%016llx.kiln", (unsigned long long)hash_key(keys[i]));
    age_file(folder.text, name, 100 - i);
  }
  for (size_t i = 0; i < COUNT_OF(others); i++)
    write_file(path_in(folder.text, others[i]).text, "mine", 4);
  write_file(path_in(folder.text, abandoned).text, "", 0);
  age_file(folder.text, abandoned, 3600);

  assert_true(holds(folder.text, "a"));
  assert_int_equal(disk_cache_shrink(folder.text, 2 * facts_of(path_in(folder.text, name).text).st_size), 0);
  assert_true(holds(folder.text, "a") && !holds(folder.text, "b") && holds(folder.text, "c"));
  assert_int_equal(find_files(folder.text, abandoned, NULL), 0);
  assert_int_equal(disk_cache_shrink(folder.text, 0), 0);
  assert_int_equal(find_files(folder.text, "*", NULL), COUNT_OF(others));
}

static void a_full_disk_leaves_nothing_behind(void **state) {
  (void)state;
  path folder = path_in(root, "full");
  struct rlimit before;
  getrlimit(RLIMIT_FSIZE, &before);
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof(entry_header), before.rlim_max});
  int error = disk_cache_store(folder.text, "key", some_binary);
  setrlimit(RLIMIT_FSIZE, &before);
  assert_int_equal(error, EFBIG);
  assert_int_equal(find_files(folder.text, "*", NULL), 0);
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
  assert_int_equal(truncate(entry.text, facts_of(entry.text).st_size / 2), 0);
  assert_true(first_call_builds());
  assert_false(first_call_builds());

  /* A sound entry with a binary that the driver does not take. */
  static struct {
    entry_header header;
    char key[1 << 18];
  } start;
  read_file(entry.text, &start, sizeof start);
  start.key[start.header.key_size] = '\0';
  assert_int_equal(disk_cache_store(cache.text, start.key, some_binary), 0);
  assert_true(first_call_builds());
  assert_false(first_call_builds());

  assert_succeeds(kiln_clear_disk_cache());
  assert_int_equal(find_files(cache.text, "*", NULL), 0);
}

static void with_another_driver(device *d) { d->versions[0] = '?'; }

static void another_driver_has_entries_of_its_own(void **state) {
  (void)state;
  assert_succeeds(kiln_clear_disk_cache());
  assert_true(first_call_builds());
  use_fixture(with_another_driver);
  assert_true(first_call_builds());
  assert_int_equal(find_files(cache.text, "*", NULL), 2);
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
  assert_int_equal(find_files(cache.text, "*.kiln", NULL), 1);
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
  assert_true(find_files(cache.text, "*", &(path){0}) > 0);
  free_sample(&a);
  free_sample(&c);
}

static void an_unusable_folder_costs_only_time(void **state) {
  (void)state;
  assert_succeeds(kiln_clear_disk_cache());
  rmdir(cache.text);
  write_file(cache.text, "in the way", 10);
  assert_true(first_call_builds());
  assert_true(first_call_builds());
  assert_refused(kiln_clear_disk_cache(), KILN_ACCESS_DENIED, KILN_OPERAND_NONE,
                 "could not be emptied: Not a directory");
  unlink(cache.text);
}

int main(int argc, char **argv) {
  root = make_temporary_folder();
  cache = path_in(root, "a cache");
  use_disk_cache(cache.text);
  setenv("POCL_DEVICES", "pthread pthread", 0);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_damage_to_an_entry_is_seen),
      cmocka_unit_test(only_private_entries_are_trusted),
      cmocka_unit_test(shrinking_deletes_the_least_recently_used_and_nothing_foreign),
      cmocka_unit_test(a_full_disk_leaves_nothing_behind),
      cmocka_unit_test(bad_entries_are_rebuilt_and_replaced),
      cmocka_unit_test(another_driver_has_entries_of_its_own),
      cmocka_unit_test(each_device_of_a_context_saves_and_loads),
      cmocka_unit_test(a_program_is_saved_by_the_call_that_builds_it),
      cmocka_unit_test(a_program_is_saved_while_it_runs),
      cmocka_unit_test(an_unusable_folder_costs_only_time),
  };
  return RUN_TESTS(tests, argc, argv);
}
