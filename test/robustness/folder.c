#include "folder.h"
#include "support/fixture.h"
#include <stdlib.h>
#include <string.h>

static path temporary;

path path_in(const char *folder, const char *name) {
  path p;
  if (snprintf(p.text, sizeof p.text, "%s/%s", folder, name) >= (int)sizeof p.text)
    abort();
  return p;
}

static void remove_temporary_folder(void) { os_remove_tree(temporary.text); }

const char *make_temporary_folder(void) {
  if (os_make_temporary_folder("kiln-test-", temporary.text) != 0)
    abort();
  atexit(remove_temporary_folder);
  return temporary.text;
}

void use_disk_cache(const char *folder) {
  os_set_variable("KILN_TEST_USES_DISK", "1");
  os_set_variable("KILN_CACHE_DIR", folder);
  os_set_variable("KILN_DISABLE", NULL);
}

typedef struct {
  const char *folder, *ending;
  path *one;
  int count;
} search;

static int count_if_it_matches(const os_listed_file *file, void *data) {
  search *s = data;
  size_t length = strlen(file->name), tail = strlen(s->ending);
  if (length >= tail && strcmp(file->name + length - tail, s->ending) == 0 && s->count++ == 0 && s->one)
    *s->one = path_in(s->folder, file->name);
  return 0;
}

int find_files(const char *folder, const char *ending, path *one) {
  search s = {folder, ending, one, 0};
  os_list_own_files(folder, count_if_it_matches, &s);
  return s.count;
}

path only_entry(const char *folder) {
  path entry;
  assert_int_equal(find_files(folder, "", &entry), 1);
  return entry;
}

void write_file(const char *name, const void *data, size_t size) {
  os_remove_file(name);
  FILE *file = os_open_file(name, OS_CREATE_PRIVATE);
  assert_non_null(file);
  assert_int_equal(fwrite(data, 1, size, file), size);
  fclose(file);
}

size_t read_file(const char *name, void *data, size_t capacity) {
  FILE *file = os_open_file(name, OS_READ);
  assert_non_null(file);
  size_t size = fread(data, 1, capacity, file);
  fclose(file);
  return size;
}

const byte_span some_binary = {(const unsigned char *)"some binary", 11};

bool holds(const char *folder, const char *key) {
  byte_span binary;
  void *memory = disk_cache_load(folder, key, &binary);
  bool is_right = memory && binary.size == some_binary.size && memcmp(binary.data, some_binary.data, binary.size) == 0;
  assert_true(is_right || !memory);
  free(memory);
  return is_right;
}
