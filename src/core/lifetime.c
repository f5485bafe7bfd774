/* The calls that manage what the library holds. */
#include "runtime/disk_cache.h"
#include "runtime/scratch.h"
#include "runtime/target.h"
#include "status.h"
#include <errno.h>
#include <string.h>

kiln_status kiln_set_folders(const char *cache_folder, const char *profile_folder) {
  int error = set_folders(cache_folder, profile_folder);
  if (error)
    return fail("set_folders", error == ENOMEM ? KILN_OUT_OF_MEMORY : KILN_INVALID_VALUE, "a folder cannot be used: %s",
                strerror(error));
  return KILN_SUCCESS;
}

void kiln_trim_scratch(void) { scratch_trim(); }

void kiln_release_context(cl_context context) {
  if (context)
    target_forget(context);
}

void kiln_release_all(void) { target_forget(NULL); }

/* Each program was saved by the call that built it. */
void kiln_flush_disk_cache(void) {}

kiln_status kiln_clear_disk_cache(void) {
  const settings *s = current_settings();
  if (*s->complaint)
    return fail("clear_disk_cache", KILN_INVALID_VALUE, "%s", s->complaint);
  int error = *s->cache_folder ? disk_cache_shrink(s->cache_folder, 0) : 0;
  if (error)
    return fail("clear_disk_cache", KILN_ACCESS_DENIED, "%s could not be emptied: %s", s->cache_folder,
                strerror(error));
  return KILN_SUCCESS;
}
