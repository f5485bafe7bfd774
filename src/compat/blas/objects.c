#include "objects.h"
#include <dlfcn.h>
#include <string.h>

typedef struct {
  bool (*matches)(loaded_object object, const void *wanted);
  const void *wanted;
  int after, count;
  loaded_object found;
} search;

static int visit(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  search *s = data;
  loaded_object object = {s->count++, info->dlpi_name, UINTPTR_MAX, 0, info->dlpi_addr, NULL};
  if (object.index <= s->after)
    return 0;
  for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++) {
    uintptr_t start = object.base + segment->p_vaddr;
    if (segment->p_type == PT_DYNAMIC)
      object.dynamic = (const void *)start; // NOLINT(performance-no-int-to-ptr): ELF gives addresses as integers
    if (segment->p_type == PT_LOAD) {       /* these are in ascending order */
      object.start = start < object.start ? start : object.start;
      object.end = start + segment->p_memsz;
    }
  }
  if (!object.dynamic || !s->matches(object, s->wanted))
    return 0;
  s->found = object;
  return 1;
}

static loaded_object first_match(bool (*matches)(loaded_object, const void *), const void *wanted, int after) {
  search s = {matches, wanted, after, .found.index = -1};
  dl_iterate_phdr(visit, &s);
  return s.found;
}

/* The value of an entry of the dynamic section, or 0. */
static uintptr_t dynamic_value(loaded_object object, int64_t tag) {
  const ElfW(Dyn) *entry = object.dynamic;
  while (entry->d_tag != DT_NULL && entry->d_tag != tag)
    entry++;
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* glibc relocates these addresses in place where it can, and musl never does. */
static const void *dynamic_table(loaded_object object, int64_t tag) {
  uintptr_t address = dynamic_value(object, tag);
  return (const void *)(address < object.base ? address + object.base : address); // NOLINT(performance-no-int-to-ptr)
}

static bool relocates(loaded_object object, int64_t table_tag, int64_t size_tag, const char *name) {
  const ElfW(Rela) *relocations = dynamic_table(object, table_tag);
  const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
  const char *strings = dynamic_table(object, DT_STRTAB);
  for (size_t i = dynamic_value(object, size_tag) / sizeof *relocations; i-- > 0;) {
    size_t symbol = ELF64_R_SYM(relocations[i].r_info);
    if (symbol && !strcmp(strings + symbols[symbol].st_name, name))
      return true;
  }
  return false;
}

bool imports(loaded_object object, const char *name) {
  return exists(object) &&
         (relocates(object, DT_JMPREL, DT_PLTRELSZ, name) || relocates(object, DT_RELA, DT_RELASZ, name));
}

static bool holds(loaded_object object, const void *address) {
  return (uintptr_t)address >= object.start && (uintptr_t)address < object.end;
}

static bool has_index(loaded_object object, const void *index) { return object.index == *(const int *)index; }
static bool is_importer(loaded_object object, const void *name) { return imports(object, name); }

loaded_object object_at(const void *address) { return first_match(holds, address, -1); }
loaded_object object_with_index(int index) { return first_match(has_index, &index, index - 1); }
loaded_object next_importer(const char *name, int index) { return first_match(is_importer, name, index); }

/* A library was loaded under the name by which it was needed, so that is its file's name. */
static bool needs(loaded_object object, const void *file) {
  const char *strings = dynamic_table(object, DT_STRTAB);
  for (const ElfW(Dyn) *entry = object.dynamic; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_NEEDED && !strcmp(basename(strings + entry->d_un.d_val), basename(file)))
      return true;
  return false;
}

loaded_object root_of(loaded_object object) {
  loaded_object loader = first_match(needs, object.file, -1);
  return exists(loader) && loader.index < object.index ? root_of(loader) : object;
}

static void *open_again(loaded_object object) {
  return object.index > 0 ? dlopen(object.file, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

void *find_in_library(loaded_object library, const char *name) {
  void *handle = open_again(library);
  if (!handle)
    return NULL;
  void *definition = dlsym(handle, name);
  dlclose(handle);
  return definition;
}

void pin(loaded_object object) { open_again(object); }
