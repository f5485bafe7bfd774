/* kiln-tune: searches the tunable families' parameters, most valuable first, and writes the device's profile. */
#include "../quit.h"
#include "os/text.h"
#include "os/tools.h"
#include "runtime/settings.h"
#include "runtime/type.h"
#include "search.h"
#include "store.h"
#include "trial.h"
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_MINUTES = 10000, MOST_KEYS = 512 };

static const kiln_type types_by_value[] = {KILN_F32, KILN_F16, KILN_F64, KILN_C32, KILN_BF16, KILN_C64};

typedef struct {
  double minutes;
  const char *family, *type, *shape_class; /* null for all */
  bool keeps_to_profile;
} request;

static void print_help(void) {
  puts("usage: kiln-tune [options]\n"
       "Tunes Kiln for the device that KILN_DEVICE names, and writes its profile to KILN_PROFILE_DIR.\n"
       "Ctrl-C keeps what has been found.\n\n"
       "  -m, --minutes N     the time to take (5)\n"
       "  -f, --family NAME   only this family of kernels\n"
       "  -t, --type NAME     only f16, bf16, f32, f64, c32 or c64\n"
       "  -c, --class NAME    only this class of shapes\n"
       "      --from-profile  search from the profile's values even where the defaults are faster\n"
       "  -h, --help\n\n"
       "Families, and their classes:");
  for (const tunable_family *const *family = tunable_families; *family; family++) {
    printf("  %-18s", (*family)->name);
    for (int c = 0; c < class_count(*family); c++)
      printf(" %s", (*family)->classes[c].name);
    putchar('\n');
  }
}

static double parse_minutes(const char *text) {
  char *end;
  double minutes = strtod(text, &end);
  if (end[strspn(end, " ")] || !(minutes > 0 && minutes <= MOST_MINUTES))
    quit(EXIT_BAD_USAGE, "--minutes has \"%s\"; it takes a number above 0 and up to %d", text, MOST_MINUTES);
  return minutes;
}

static request parse_arguments(int argc, char **argv) {
  static const struct option options[] = {{"minutes", required_argument, NULL, 'm'},
                                          {"family", required_argument, NULL, 'f'},
                                          {"type", required_argument, NULL, 't'},
                                          {"class", required_argument, NULL, 'c'},
                                          {"from-profile", no_argument, NULL, 'p'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
  request r = {.minutes = 5};
  for (int option; (option = getopt_long(argc, argv, "m:f:t:c:h", options, NULL)) != -1;)
    switch (option) {
    case 'm': r.minutes = parse_minutes(optarg); break;
    case 'f': r.family = optarg; break;
    case 't': r.type = optarg; break;
    case 'c': r.shape_class = optarg; break;
    case 'p': r.keeps_to_profile = true; break;
    case 'h': print_help(); exit(EXIT_SUCCESS);
    default: quit(EXIT_BAD_USAGE, "--help lists the options");
    }
  if (optind < argc)
    quit(EXIT_BAD_USAGE, "\"%s\" is not an option; --help lists them", argv[optind]);
  return r;
}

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

int main(int argc, char **argv) {
  os_honour_nohup();
  request r = parse_arguments(argc, argv);
  const settings *s = current_settings();
  if (*s->complaint || !*s->profile_folder)
    quit(EXIT_FAILURE, "%s", *s->complaint ? s->complaint : "there is no home folder; set KILN_PROFILE_DIR");
  static device d;
  cl_device_id id;
  if (kiln_default_device(&id) != KILN_SUCCESS)
    quit(EXIT_FAILURE, "%s", kiln_last_error());
  if (describe_device(id, &d) != CL_SUCCESS)
    quit(EXIT_FAILURE, "the device does not describe itself");
  static tuning_key keys[MOST_KEYS];
  int count = list_searches(&r, &d, keys), searched = 0, improved = 0;
  if (count == 0)
    quit(EXIT_BAD_USAGE, "%s has nothing of that family, type and class to tune; --help lists the names", d.name);
  open_store(s->profile_folder, &d);
  begin_trials(&d, r.minutes * 60);

  printf("Tuning %s for at most %g minutes.\n", d.name, r.minutes);
  fflush(stdout);
  /* A search may take a third of the time that is left, so that the first does not starve the rest. */
  search_rules rules = {&d, s->profile_folder, r.keeps_to_profile};
  for (; searched < count && seconds_left() > 0; searched++)
    improved += search(&rules, keys[searched], seconds_left() * (1 - 1.0 / (double)min64(count - searched, 3)));
  char path[OS_PATH_SIZE];
  profile_path(path, s->profile_folder, &d);
  printf("Made %d of %d searches. ", searched, count);
  if (improved)
    printf("%d gained, and are in %s\n", improved, path);
  else
    puts("None gained, so the profile is unchanged.");
  return EXIT_SUCCESS;
}
