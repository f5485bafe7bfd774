/* kiln-tune: fits a GPU's cost model and searches the tunable families' parameters, or else fills the disk cache. */
#include "../quit.h"
#include "calibrate.h"
#include "compile.h"
#include "options.h"
#include "os/text.h"
#include "os/tools.h"
#include "runtime/settings.h"
#include "search.h"
#include "store.h"
#include "trial.h"
#include "warm.h"

enum { MOST_KEYS = 512 };

static const kiln_type types_by_value[] = {KILN_F32, KILN_F16, KILN_F64, KILN_C32, KILN_BF16, KILN_C64};

static bool is_chosen(const char *wanted, const char *name) { return !wanted || equals_any_case(wanted, name); }

/* Families, types and classes are each listed by value, so a search's worth falls with the sum of its three ranks. A
 * family is only the one that runs where it need disable no other, and comes late otherwise. */
static int list_searches(const request *r, const device *d, tuning_key keys[MOST_KEYS]) {
  enum { SHADOWED = 4, RANKS = 32 };
  int count = 0;
  for (int rank = 0; rank < RANKS; rank++)
    for (int t = 0; t < (int)COUNT_OF(types_by_value); t++) {
      kiln_type type = types_by_value[t];
      int family_rank = 0;
      for (const tunable_family *const *f = tunable_families; *f; f++) {
        if (!(*f)->applies(d, type) || !device_takes(d, type))
          continue;
        bool is_shadowed = (*f)->disable && family_rank > 0;
        int c = rank - t - family_rank - is_shadowed * SHADOWED;
        family_rank += !is_shadowed;
        if (c >= 0 && c < class_count(*f) && count < MOST_KEYS && is_chosen(r->family, (*f)->name) &&
            is_chosen(r->type, type_name(type)) && is_chosen(r->shape_class, (*f)->classes[c].name))
          keys[count++] = (tuning_key){*f, type, c};
      }
    }
  return count;
}

/* The type that the request names, or else those of a set. The device has them all, and at least one. */
static int list_types(const request *r, const device *d, type_choice usual, kiln_type *types) {
  int count = 0;
  for (const kiln_type *t = types_by_value; t < types_by_value + COUNT_OF(types_by_value); t++)
    if (device_takes(d, *t) && (r->type ? is_chosen(r->type, type_name(*t)) : type_fits(*t, usual)))
      types[count++] = *t;
  if (count == 0)
    quit(EXIT_BAD_USAGE, "%s has no type \"%s\"; --help lists the names", d->name, r->type);
  return count;
}

static int warm(const request *r, const device *d) {
  if (!(d->features & FEATURE_DISK_CACHE) || !*current_settings()->cache_folder)
    quit(EXIT_FAILURE,
         "there is no disk cache to fill: KILN_DISABLE turns it off, or there is no home folder and no KILN_CACHE_DIR");
  kiln_type types[COUNT_OF(types_by_value)];
  int count = list_types(r, d, TYPE_BIT(KILN_F32) | TYPE_BIT(KILN_F64) | (d->is_cpu ? 0 : TYPE_BIT(KILN_F16)), types);
  return warm_cache(types, count) ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Gives the device the new costs if they are kept, and returns whether they are. BF16 has the tables of F16. */
static bool fit(const request *r, device *d) {
  kiln_type types[COUNT_OF(types_by_value)];
  int count = list_types(r, d, (REAL_TYPES | COMPLEX_TYPES) & ~TYPE_BIT(KILN_BF16), types);
  static measured_costs costs;
  bool holds_up = calibrate(d, &(calibration){types, count, r->timings_path, r->table_path != NULL}, &costs);
  char path[OS_PATH_SIZE];
  profile_path(path, current_settings()->profile_folder, d);
  if (!holds_up) {
    puts("The new costs were not shown to choose as well, so the old ones stay.");
    return false;
  }
  if (r->table_path)
    write_cost_table(r->table_path, d, &costs);
  else
    store_costs(current_settings()->profile_folder, d, &costs);
  printf("The new costs are in %s\n", r->table_path ? r->table_path : path);
  d->profile.costs = costs;
  return true;
}

static void tune(const request *r, device *d) {
  const char *folder = current_settings()->profile_folder;
  static tuning_key keys[MOST_KEYS];
  int count = list_searches(r, d, keys), searched = 0, improved = 0;
  if (count == 0)
    quit(EXIT_BAD_USAGE, "%s has nothing of that family, type and class to tune; --help lists the names", d->name);
  begin_trials(d);
  printf("Tuning %s for at most %g minutes.\n", d->name, r->minutes);
  fflush(stdout);
  if (!d->is_cpu && !d->profile.costs.device.launch && !r->family && !r->shape_class)
    fit(r, d);

  /* A search may take a third of the time that is left, so that the first does not starve the rest. */
  search_rules rules = {d, folder, r->keeps_to_profile};
  for (; searched < count && seconds_left() > 0; searched++)
    improved += search(&rules, keys[searched], seconds_left() * (1 - 1.0 / (double)min64(count - searched, 3)));
  char path[OS_PATH_SIZE];
  profile_path(path, folder, d);
  printf("Made %d of %d searches. ", searched, count);
  if (improved)
    printf("%d gained, and are in %s\n", improved, path);
  else
    puts("None gained.");
}

int main(int argc, char **argv) {
  os_honour_nohup();
  request r = parse_arguments(argc, argv);
  const settings *s = current_settings();
  if (*s->complaint)
    quit(EXIT_FAILURE, "%s", s->complaint);
  static device d;
  cl_device_id id;
  if (kiln_default_device(&id) != KILN_SUCCESS)
    quit(EXIT_FAILURE, "%s", kiln_last_error());
  if (describe_device(id, &d) != CL_SUCCESS)
    quit(EXIT_FAILURE, "the device does not describe itself");
  prepare_workers(argc, argv, r.worker_folder);
  if (r.worker_folder)
    return r.task == WARM ? warm(&r, &d) : !fit(&r, &d);

  begin_session(r.minutes * 60);
  if (r.task == WARM)
    return warm(&r, &d);
  if (r.task == FIT && d.is_cpu)
    quit(EXIT_BAD_USAGE, "%s is a CPU, and only GPUs have costs to fit", d.name);
  /* A shipped table must not take in a profile's costs, and is judged against the one that it replaces. */
  if (r.table_path) {
    d.profile = (profile){0};
    return fit(&r, &d) ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  if (!*s->profile_folder)
    quit(EXIT_FAILURE, "there is no home folder; set KILN_PROFILE_DIR");
  open_store(s->profile_folder, &d);
  if (r.task == FIT)
    fit(&r, &d);
  else
    tune(&r, &d);
  return EXIT_SUCCESS;
}
