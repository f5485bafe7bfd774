/* The ELF objects of this process: the program and its shared libraries. */
#pragma once
#include <link.h>
#include <stdbool.h>

typedef struct {
  int index;        /* in the order of loading; 0 is the program, and -1 means that there is no such object */
  const char *file; /* "" for the program */
  uintptr_t start, end, base;
  const ElfW(Dyn) * dynamic;
} loaded_object;

static inline bool exists(loaded_object object) { return object.index >= 0; }

loaded_object object_at(const void *address);
loaded_object object_with_index(int index);

/* The first object after `index` that imports the name. */
loaded_object next_importer(const char *name, int index);

/* Whether the dynamic linker binds this name for the object, which may also define it. */
bool imports(loaded_object object, const char *name);

/* The object that was asked for when this one was loaded: itself, or one that needs it, directly or not. */
loaded_object root_of(loaded_object object);

/* The first definition of a name in a library and those that it needs, or null. */
void *find_in_library(loaded_object library, const char *name);

/* Keeps an object loaded for good. */
void pin(loaded_object object);
