/* KILN_OFFLOAD: which calls go to the device.
 *
 * With auto, only level 3 can win back its transfers, and whether it does is measured. Calls of one routine and type
 * whose sizes share their powers of two form a class. A class starts on the host, where its calls are timed. Once, a
 * call is also rehearsed on the device, and from then on the class goes to the device if that was clearly faster. */
#include "face.h"
#include "os/clock.h"
#include "os/integer.h"
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const double LEAST_FLOPS = 0x1p24;        /* smaller calls are not even timed */
static const double LEAST_SECONDS = 300e-6;      /* on the host, for a class to be rehearsed */
static const double SECONDS_BEFORE_DEVICE = 0.2; /* on the host, before a program pays for opening the device */
static const double LONG_REHEARSAL = 10;         /* in seconds */
static const double CLEAR_WIN = 1.3;

typedef struct {
  uint64_t key;                 /* 0 for a free slot */
  double flops, bytes, seconds; /* of the rehearsal; infinite seconds if it failed */
} size_class;

int lowest_offloaded_level = 3;
static bool is_always;

static pthread_mutex_t history_lock = PTHREAD_MUTEX_INITIALIZER;
static size_class classes[1021];
static double host_seconds;
static double host_rates[BLAS_ROUTINE_COUNT][KILN_C64 + 1]; /* the best seen, since a first call is often slow */

/* Reference CBLAS calls the Fortran routines, and so comes back here. That inner call must stay on the host, or the
 * device's time would pass for the host's. */
static _Thread_local bool is_timing_host;

__attribute__((constructor)) static void read_mode(void) {
  char mode[64];
  trimmed_variable("KILN_OFFLOAD", mode, sizeof mode);
  is_always = !strcasecmp(mode, "always");
  if (is_always || !strcasecmp(mode, "never"))
    lowest_offloaded_level = is_always ? 1 : 4;
  else if (*mode && strcasecmp(mode, "auto") != 0)
    fprintf(stderr, "kiln: KILN_OFFLOAD is \"%s\", not auto, always or never; using auto\n", mode);
}

/* A routine of level 3 lacks either m or k, or neither. */
static int64_t size_m(const blas_call *c) { return is_rank_k(c->routine) ? c->n : c->m; }

static int64_t size_k(const blas_call *c) {
  if (!c->side)
    return c->k;
  return c->side == RIGHT ? c->n : c->m;
}

/* Those of a real GEMM of the same sizes, since they are only compared within a routine and type. */
static double flops_of(const blas_call *c) { return 2 * (double)size_m(c) * (double)c->n * (double)size_k(c); }

/* The call's class, or the free slot for it, or null if the table is full. */
static size_class *find_class(const blas_call *c, uint64_t *key) {
  const int64_t parts[] = {
      c->routine, c->type, c->side, c->layout, ilogb((double)size_m(c)), ilogb((double)c->n), ilogb((double)size_k(c))};
  *key = 0;
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    *key = *key << 8 | (uint8_t)parts[i];
  for (size_t i = 0; i < COUNT_OF(classes); i++) {
    size_class *slot = &classes[(*key + i) % COUNT_OF(classes)];
    if (slot->key == *key || slot->key == 0)
      return slot;
  }
  return NULL;
}

/* The device is taken to be no faster than in the rehearsal, and the host as fast as it has ever been. */
static bool device_would_win(const blas_call *call, const blas_work *work) {
  if (pthread_mutex_trylock(&history_lock))
    return false;
  uint64_t key;
  const size_class *known = find_class(call, &key);
  bool wins = false;
  if (known && known->key) {
    double growth = fmax(1, fmax(flops_of(call) / known->flops, (double)staged_size(work) / known->bytes));
    wins = CLEAR_WIN * growth * known->seconds < flops_of(call) / host_rates[call->routine][call->type];
  }
  pthread_mutex_unlock(&history_lock);
  return wins;
}

static double seconds_to_run(host_device *d, const blas_work *work) {
  double started = seconds_now();
  return run_on_device(d, work) ? seconds_now() - started : INFINITY;
}

/* The first run may compile and allocate, so a short one is repeated. Saving its programs can compile once more. */
static double rehearse(const blas_work *work) {
  host_device *d = lock_device(true);
  if (!d)
    return INFINITY;
  d->is_rehearsing = true;
  double seconds = seconds_to_run(d, work);
  kiln_flush_disk_cache();
  if (seconds < LONG_REHEARSAL)
    seconds = seconds_to_run(d, work);
  d->is_rehearsing = false;
  unlock_device();
  return seconds;
}

/* The lock is never waited for: it may be held through a rehearsal, or by a thread that a fork left behind. */
void host_has_run(const entry_point *entry, const blas_call *call, double started) {
  double seconds = seconds_now() - started, *rate = &host_rates[call->routine][call->type];
  is_timing_host = false;
  if (pthread_mutex_trylock(&history_lock))
    return;
  *rate = fmax(*rate, flops_of(call) / seconds);
  host_seconds += seconds;
  uint64_t key;
  size_class *slot = find_class(call, &key);
  if (slot && !slot->key && flops_of(call) / *rate >= LEAST_SECONDS && host_seconds >= SECONDS_BEFORE_DEVICE) {
    blas_work work;
    translate(call, &work);
    *slot = (size_class){key, flops_of(call), (double)staged_size(&work), rehearse(&work)};
    LOG(LOG_BUILDS, "%s: %.3g s on the host, %.3g s on the device", entry->name, seconds, slot->seconds);
  }
  pthread_mutex_unlock(&history_lock);
}

/* BLAS has no way to return a failure, and a program must not go on without its result. */
static bool fall_back(const entry_point *entry, bool has_host) {
  static atomic_flag has_warned = ATOMIC_FLAG_INIT;
  if (!has_host) {
    fprintf(stderr, "kiln: %s cannot run: there is no host BLAS, and %s\n", entry->name, device_failure());
    abort();
  }
  if (is_always && !atomic_flag_test_and_set(&has_warned))
    fprintf(stderr, "kiln: KILN_OFFLOAD is always, but %s runs on the host: %s\n", entry->name, device_failure());
  LOG(LOG_CALLS, "%s runs on the host: %s", entry->name, device_failure());
  return false;
}

bool offload(const entry_point *entry, const blas_call *call, bool has_host, double *started) {
  bool may_choose = has_host && !is_always;
  if (may_choose && (flops_of(call) < LEAST_FLOPS || is_timing_host))
    return false;
  blas_work work;
  translate(call, &work);
  if (!check_arguments(entry, call, &work) || has_nothing_to_do(call, &work))
    return true;
  if (may_choose && call->alpha == 0) /* far quicker than its sizes say */
    return false;
  if (may_choose && !device_would_win(call, &work)) {
    is_timing_host = true;
    *started = seconds_now();
    return false;
  }
  host_device *d = lock_device(!may_choose);
  if (!d)
    return fall_back(entry, has_host);
  bool has_run = run_on_device(d, &work);
  unlock_device();
  if (!has_run)
    return fall_back(entry, has_host);
  LOG(LOG_CALLS, "%s ran on the device", entry->name);
  return true;
}
