#include "search.h"
#include "os/integer.h"
#include "os/tools.h"
#include "progress.h"
#include "runtime/type.h"
#include "store.h"
#include "trial.h"
#include <string.h>

enum { MOST_TRIED = 512, CONFIRMATIONS = 2 };

/* A gain smaller than this is taken for noise, and one larger than that is taken up without looking further. */
static const double LEAST_GAIN = 1.02, CLEAR_GAIN = 1.1;

typedef struct {
  parameter_values values;
  bool is_built_in; /* no section at all, which for some families is more than any one set of values */
  double seconds;   /* 0 if it does not work */
} point;

typedef struct {
  const search_rules *rules;
  tuning_key key;
  double reserve;
  point best;
  bool changed;
  int tried_count, rejected_count;
  parameter_values tried[MOST_TRIED];
} climb;

static bool has_time(const climb *c) { return seconds_left() > c->reserve; }
static double time_point(const climb *c, const point *p) {
  return time_candidate(c->key, p->is_built_in ? NULL : &p->values);
}

static void print_key(tuning_key key) {
  printf("%-12s %-4s %-8s", key.family->name, type_name(key.type), key.family->classes[key.shape_class].name);
}

static void show_progress(const climb *c) {
  if (!os_is_terminal(stdout))
    return;
  print_key(c->key);
  printf(" %d tried, %.3g ms at best, %.0f s left\033[K\r", c->tried_count, c->best.seconds * 1e3, seconds_left());
  fflush(stdout);
}

/* Times the two again by turns. The challenger must be ahead by more than noise in every pair. */
static bool is_confirmed(climb *c, point *challenger) {
  for (int i = 0; i < CONFIRMATIONS && c->best.seconds > 0; i++) {
    double of_best = time_point(c, &c->best), of_challenger = time_point(c, challenger);
    if (of_best == 0 || of_challenger == 0 || of_challenger * LEAST_GAIN > of_best)
      return false;
    challenger->seconds = of_challenger;
    if (of_challenger * CLEAR_GAIN * CLEAR_GAIN < of_best)
      break;
  }
  return true;
}

/* Whether a point works and is faster than another by this factor. Any that works beats one that does not. */
static bool beats(const point *p, const point *other, double gain) {
  return p->seconds > 0 && (other->seconds == 0 || p->seconds * gain < other->seconds);
}

/* Once the time is up, a point without seconds may only have been cut short, so nothing replaces it. */
static bool challenge(climb *c, point challenger) {
  if (seconds_left() <= 0 || !beats(&challenger, &c->best, LEAST_GAIN) || !is_confirmed(c, &challenger))
    return false;
  c->best = challenger;
  c->changed = true;
  store_tuning(c->rules->folder, c->rules->device, c->key, challenger.is_built_in ? NULL : &challenger.values);
  return true;
}

/* ---- Neighbours ---- */

/* How far to look: how many parameters move at once, and by how many steps. */
typedef struct {
  int parameters, steps;
} reach;

/* Nearest first. The far ones cross plateaus, on which no single step gains more than noise. */
static const reach reaches[] = {{1, 1}, {2, 1}, {1, 3}, {2, 3}, {2, 5}};

/* A step doubles or halves a power of two, and changes other values by a half or a third. */
static int moved(const parameter *p, int value, bool up, int steps) {
  for (int i = 0; i < steps; i++) {
    int change = p->step ? (int)max64(value / p->step / (up ? 2 : 3), 1) * p->step : value / (up ? 1 : 2);
    value = (int)clamp64(up ? value + change : value - change, p->least, p->most);
  }
  return value;
}

static bool is_new(const climb *c, const tuning *list, int count, const tuning *t) {
  for (int i = 0; i < c->tried_count + count; i++)
    if (memcmp(i < count ? &list[i].values : &c->tried[i - count], &t->values, sizeof t->values) == 0)
      return false;
  return true;
}

/* The sound, untried values within reach of the best. A move is 2 * parameter + down. */
static int neighbours(const climb *c, reach far, tuning *list) {
  bool two_moves = far.parameters == 2;
  const parameter *parameters = c->key.family->parameters;
  int moves = 2 * parameter_count(c->key.family), count = 0;
  for (int first = 0; first < moves; first++)
    for (int second = first; second < (two_moves ? moves : first + 1); second++) {
      tuning t = {c->key, c->best.values};
      t.values.of[first / 2] = moved(&parameters[first / 2], t.values.of[first / 2], first % 2 == 0, far.steps);
      if (two_moves)
        t.values.of[second / 2] = moved(&parameters[second / 2], t.values.of[second / 2], second % 2 == 0, far.steps);
      if (c->tried_count + count < MOST_TRIED && tuning_is_sound(&t) && is_new(c, list, count, &t))
        list[count++] = t;
    }
  return count;
}

/* Checks some candidates together, then times those that pass one at a time. Returns the fastest. */
static point fastest_of(climb *c, const tuning *candidates, int count) {
  bool passed[MOST_AT_ONCE];
  point fastest = {0};
  check_candidates(candidates, count, passed);
  for (int i = 0; i < count && has_time(c); i++) {
    point p = {candidates[i].values, false, passed[i] ? time_candidate(c->key, &candidates[i].values) : 0};
    c->tried[c->tried_count++] = p.values;
    c->rejected_count += p.seconds == 0 && seconds_left() > 0;
    if (beats(&p, &fastest, 1))
      fastest = p;
    show_progress(c);
    if (beats(&p, &c->best, CLEAR_GAIN * CLEAR_GAIN))
      break;
  }
  return fastest;
}

static bool step_up(climb *c, reach far) {
  static tuning list[MOST_TRIED];
  int count = neighbours(c, far, list);
  point fastest = {0};
  for (int first = 0; first < count && has_time(c); first += checks_at_once()) {
    point p = fastest_of(c, list + first, (int)min64(count - first, checks_at_once()));
    if (beats(&p, &fastest, 1))
      fastest = p;
    if (beats(&fastest, &c->best, CLEAR_GAIN))
      break;
  }
  return challenge(c, fastest);
}

static void report(const climb *c, double built_in_seconds) {
  erase_bar();
  print_key(c->key);
  printf(" %3d tried, %d rejected: ", c->tried_count - 1, c->rejected_count);
  if (c->best.seconds == 0 || built_in_seconds == 0)
    printf("%s", seconds_left() > 0 ? "could not be timed" : "out of time");
  else if (c->best.is_built_in)
    printf("%.3g ms; the defaults stay", c->best.seconds * 1e3);
  else
    printf("%.3g ms, %.2fx the defaults' speed, with", c->best.seconds * 1e3, built_in_seconds / c->best.seconds);
  for (int i = 0; i < parameter_count(c->key.family) && !c->best.is_built_in && c->best.seconds > 0; i++)
    printf(" %s=%d", c->key.family->parameters[i].name, c->best.values.of[i]);
  putchar('\n');
  fflush(stdout);
}

bool search(const search_rules *rules, tuning_key key, double reserve) {
  static climb c;
  c = (climb){.rules = rules, .key = key, .reserve = reserve, .tried_count = 1};
  point built_in = {key.family->defaults(rules->device, key.type, key.shape_class), true, time_candidate(key, NULL)};
  const parameter_values *stored = find_tuning(&rules->device->profile, key);
  c.best = stored ? (point){*stored, false, time_candidate(key, stored)} : built_in;
  if (stored && !rules->keeps_to_profile)
    challenge(&c, built_in);
  c.tried[0] = c.best.values;
  for (size_t r = 0; r < COUNT_OF(reaches) && built_in.seconds > 0 && has_time(&c);)
    r = step_up(&c, reaches[r]) ? 0 : r + 1;
  report(&c, built_in.seconds);
  return c.changed;
}
