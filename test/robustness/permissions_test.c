/* The disk cache's guarantees that rest on POSIX's modes, links and limits. */
#include "folder.h"
#include "support/fixture.h"
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *root;

static struct stat facts_of(const char *name) {
  struct stat facts;
  assert_int_equal(stat(name, &facts), 0);
  return facts;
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
  assert_null(os_open_file(entry.text, OS_READ_PRIVATE));
  assert_int_equal(errno, EPERM);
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
  assert_int_equal(facts_of(entry.text).st_uid, geteuid() + 1);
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
  assert_int_equal(find_files(folder.text, "", NULL), 0);
}

int main(void) {
  root = make_temporary_folder();
  const struct CMUnitTest tests[] = {cmocka_unit_test(only_private_entries_are_trusted),
                                     cmocka_unit_test(a_full_disk_leaves_nothing_behind)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
