#include "launches.h"
#include "fixture.h"
#include "os/os.h"
#include "runtime/statistics.h"
#include <string.h>

enum { MOST_KERNELS = 4096 };

static os_mutex lock = OS_MUTEX_INIT;
static struct {
  char name[64];
  int launches;
} kernels[MOST_KERNELS];
static int kernel_count;
static bool fallbacks_allowed;
static uint64_t fallbacks_before, fallbacks_checked;

static void note_launch(const char *name, const char *options) {
  (void)options;
  os_lock(&lock);
  int k = 0;
  while (k < kernel_count && strcmp(kernels[k].name, name) != 0)
    k++;
  if (k == kernel_count && k < MOST_KERNELS) {
    snprintf(kernels[k].name, sizeof kernels[k].name, "%s", name);
    kernels[kernel_count++].launches = 0;
  }
  if (k < MOST_KERNELS)
    kernels[k].launches++;
  os_unlock(&lock);
}

void allow_fallbacks(void) { fallbacks_allowed = true; }

void forget_launches(void) {
  kernel_count = 0;
  fallbacks_before = statistics.fallbacks;
}

int launches_of(const char *text) {
  int launches = 0;
  for (int k = 0; k < kernel_count; k++)
    launches += strstr(kernels[k].name, text) ? kernels[k].launches : 0;
  return launches;
}

int64_t fallbacks_met(void) { return (int64_t)(statistics.fallbacks - fallbacks_before); }

void assert_launched(const char *text) {
  if (launches_of(text) > 0)
    return;
  for (int k = 0; k < kernel_count; k++)
    print_error("%s ran %d times\n", kernels[k].name, kernels[k].launches);
  fail_msg("%s: no kernel with \"%s\" in its name ran", current_case(), text);
}

void watch_launches(void) {
  launch_observer = note_launch;
  fallbacks_allowed = false;
  fallbacks_checked = statistics.fallbacks;
  forget_launches();
}

void assert_no_unasked_fallback(void) {
  bool fell_back = statistics.fallbacks != fallbacks_checked;
  fallbacks_checked = statistics.fallbacks;
  if (fell_back && !fallbacks_allowed)
    fail_msg("%s: a call fell back to another path; KILN_LOG=builds says why", current_case());
}
