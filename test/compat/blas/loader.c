/* A program with no BLAS of its own, which loads plugin.c twice over: with a BLAS of 32-bit integers, and of 64. */
#include "scenes.h"
#include <dlfcn.h>

static int identity(void *plugin) { return ((int (*)(void))dlsym(plugin, "identity"))(); }
static bool holds(void *plugin, const char *claim) { return ((bool (*)(void))dlsym(plugin, claim))(); }

static bool two_hosts(void) {
  void *first = dlopen(PLUGIN_32, RTLD_NOW), *second = dlopen(PLUGIN_64, RTLD_LAZY);
  for (int repeat = 0; repeat < 2; repeat++) {
    CHECK(identity(second) == 64 && identity(first) == 32);
    CHECK(holds(first, "keeps_arguments") && holds(second, "keeps_arguments"));
    CHECK(holds(first, "keeps_hidden_result") && holds(second, "keeps_hidden_result"));
    CHECK(holds(first, "has_own_handler") && holds(second, "has_own_handler"));
    CHECK(holds(second, "has_long_integers"));
  }
  return true;
}

static bool bare_jump(void) {
  void *plugin = dlopen(PLUGIN_32, RTLD_NOW);
  CHECK(holds(plugin, "calls_directly"));
  return holds(plugin, "calls_directly");
}

static bool tail_call(void) {
  return ((double (*)(void))dlsym(dlopen(PLUGIN_64, RTLD_NOW), "identity_by_jump"))() == 64;
}

/* The second would be loaded where the first was. */
static bool one_after_another(void) {
  void *first = dlopen(PLUGIN_32, RTLD_NOW);
  CHECK(identity(first) == 32 && !dlclose(first));
  return identity(dlopen(PLUGIN_64, RTLD_NOW)) == 64;
}

static bool global_one_later(void) {
  void *first = dlopen(PLUGIN_32, RTLD_NOW), *second = dlopen(PLUGIN_64, RTLD_NOW | RTLD_GLOBAL);
  return identity(first) == 32 && identity(second) == 64;
}

static bool global_one_first(void) {
  CHECK(dlopen(PLUGIN_64, RTLD_NOW | RTLD_GLOBAL));
  return identity(dlopen(PLUGIN_32, RTLD_NOW)) == 64;
}

int main(int argc, char **argv) {
  static const scene scenes[] = {SCENE(two_hosts),
                                 SCENE(bare_jump),
                                 SCENE(tail_call),
                                 SCENE(one_after_another),
                                 SCENE(global_one_later),
                                 SCENE(global_one_first),
                                 {0}};
  return run_scenes(scenes, argc, argv);
}
