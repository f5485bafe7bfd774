/* No call is ever run twice to compare. The host's speed is learnt by timing the program's own calls. The device's is
 * first estimated from one small GEMM (sample.c), and then learnt from the calls that it runs.
 *
 * An estimate can be wrong, and a first call may compile. So the policy keeps a balance: a tenth of the time that the
 * program's calls would take on the host, plus what the device has saved, less what it has lost. While the balance is
 * negative, only routines that have won before go to the device. A class that has lost is tried again only when the
 * balance could bear that loss again. Opening the device is not charged. */
#include "policy.h"
#include "layout.h"
#include "options.h"
#include "os/integer.h"
#include "os/os.h"
#include "report.h"
#include "sample.h"
#include <math.h>
#include <string.h>

static const double LEAST_FLOPS = 0x1p24;
static const double LEAST_SECONDS = 300e-6;      /* on the host, for a call to be offloaded */
static const double SECONDS_BEFORE_DEVICE = 0.2; /* on the host, with the call at hand, before the device is opened */
static const double CORE_RATE = 100e9; /* F64 flop/s in GEMM on the fastest cores, for want of a measurement */
static const double TOLERATED_LOSS = 0.1;
static const double CLEAR_WIN = 1.3;

enum { TYPES = KILN_C64 + 1, TIMED_HOST_RUNS = 3, MOST_LOSSES = 3 };

typedef struct {
  uint64_t key; /* 0 for a free slot */
  int host_runs;
  int losses;       /* runs in a row on the device that failed, or were slower than the host */
  double last_loss; /* in seconds */
  bool is_compiled; /* its last run was slowed by loading a program, so it gets another whatever the balance */
  double flops, bytes, seconds; /* of its quickest run on the device, or 0 */
} size_class;

/* The lock is never waited for, since a fork may have left it held. */
static os_mutex lock = OS_MUTEX_INIT;
static size_class classes[1021];
static double host_rates[BLAS_ROUTINE_COUNT][TYPES]; /* the best seen, since a first call is often slow */
static bool has_won[BLAS_ROUTINE_COUNT][TYPES];
static device_speed device_speeds[TYPES];
static bool is_sampled[TYPES];
static double host_seconds, balance;

bool could_ever_gain(blas_routine routine) {
  return level_of(routine) >= 3 && routine != OMATCOPY && !is_device_ruled_out();
}

/* The flops of the real routine. A complex one does four times as many, on the host and on the device alike. */
static double flops_of(const blas_call *c) {
  double m = (double)c->m, n = (double)c->n, k = (double)c->k;
  double order = c->side == RIGHT ? n : m, small = fmin(m, n), large = fmax(m, n);
  switch (c->routine) {
  case GEMM: return 2 * m * n * k;
  case SYMM:
  case HEMM: return 2 * m * n * order;
  case TRMM:
  case TRSM: return m * n * order;
  case SYR2K:
  case HER2K:
  case GETRS:
  case POTRS: return 2 * n * n * k;
  case GETRF: return small * small * (large - small / 3);
  case GESV: return 2 * n * n * (n / 3 + k);
  case GETRI: return 4 * n * n * n / 3;
  case POTRF:
  case POSV: return n * n * (n / 3 + 2 * k);
  case GEQRF:
  case GELS: return 2 * small * small * (large - small / 3) + 4 * m * n * k;
  case ORMQR:
  case ORGQR: return 2 * m * n * k * (2 - k / fmax(order, 1));
  default: return n * n * k; /* one triangle of a product */
  }
}

bool is_worth_timing(const blas_call *call) { return flops_of(call) >= LEAST_FLOPS; }

call_cost cost_of(const blas_call *c, const blas_work *work) {
  const int64_t parts[] = {c->routine,       c->type,          c->side,         c->layout,
                           log2_floor(c->m), log2_floor(c->n), log2_floor(c->k)};
  uint64_t key = 0;
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    key = key << 8 | (uint8_t)parts[i];
  double columns = (double)min64(work->views[0].rows, work->views[0].columns);
  return (call_cost){c->routine, c->type, key, flops_of(c), (double)moved_size(work), columns};
}

/* Null if the table is full. */
static size_class *class_of(const call_cost *cost) {
  for (size_t i = 0; i < COUNT_OF(classes); i++) {
    size_class *slot = &classes[(cost->class_key + i) % COUNT_OF(classes)];
    if (slot->key == 0)
      slot->key = cost->class_key;
    if (slot->key == cost->class_key)
      return slot;
  }
  return NULL;
}

/* The host is taken to be as fast as it has ever been at the routine, or else at any in this type. */
static double seconds_on_host(const call_cost *cost) {
  double rate = host_rates[cost->routine][cost->type];
  for (int other = 0; other < BLAS_ROUTINE_COUNT && host_rates[cost->routine][cost->type] == 0; other++)
    rate = fmax(rate, host_rates[other][cost->type]);
  if (rate == 0)
    rate = CORE_RATE * os_core_count() * (double)sizeof(double) / (double)kiln_type_size(cost->type) /
           type_parts(cost->type) / (is_lapack(cost->routine) ? 2 : 1);
  return cost->flops / rate;
}

/* A solve or a factorisation is slower than a GEMM of as many flops, and spends some time on each column. */
static double seconds_on_device(const call_cost *cost, const size_class *known) {
  if (known->seconds > 0)
    return known->seconds * fmax(1, fmax(cost->flops / known->flops, cost->bytes / known->bytes));
  const device_speed *speed = &device_speeds[cost->type];
  double seconds = cost->flops / speed->flops_per_second;
  if (is_lapack(cost->routine) || cost->routine == TRSM)
    seconds = 3 * seconds + cost->columns * 2e-6;
  return seconds + cost->bytes / speed->bytes_per_second;
}

/* If the device cannot run this type, its speed stays 0. */
static void sample(kiln_type type) {
  bool was_open = is_device_open();
  double started = seconds_now();
  bool has_run = measure_device(type, &device_speeds[type]);
  double seconds = seconds_now() - started;
  count_overhead(seconds);
  balance -= was_open ? seconds : 0;
  is_sampled[type] = has_run || strcmp(device_failure(), BUSY) != 0;
  if (has_run)
    LOG(LOG_BUILDS, "the device does %.3g flop/s and moves %.3g bytes/s; measuring that took %.3g s",
        device_speeds[type].flops_per_second * type_parts(type) * type_parts(type),
        device_speeds[type].bytes_per_second, seconds);
  else
    LOG(LOG_BUILDS, "calls stay on the host: %s", device_failure());
}

static bool would_gain(const call_cost *cost, const size_class *known, double on_host) {
  bool is_unproven = !known->is_compiled && (known->losses > 0 || !has_won[cost->routine][cost->type]);
  if (on_host < LEAST_SECONDS || known->losses >= MOST_LOSSES || (is_unproven && balance < known->last_loss))
    return false;
  if (!is_sampled[cost->type] && host_seconds + on_host >= SECONDS_BEFORE_DEVICE)
    sample(cost->type);
  return device_speeds[cost->type].flops_per_second > 0 && CLEAR_WIN * seconds_on_device(cost, known) < on_host;
}

static void add_host_seconds(double seconds) {
  host_seconds += seconds;
  balance += TOLERATED_LOSS * seconds;
}

placement place_call(const call_cost *cost) {
  if (!os_try_lock(&lock))
    return TO_HOST;
  size_class *known = class_of(cost);
  double on_host = seconds_on_host(cost);
  placement where = TO_HOST;
  if (known && would_gain(cost, known, on_host))
    where = TO_DEVICE;
  else if (known && known->host_runs < TIMED_HOST_RUNS)
    where = TO_TIMED_HOST;
  else
    add_host_seconds(on_host);
  os_unlock(&lock);
  return where;
}

void note_host_time(const call_cost *cost, double seconds) {
  if (!os_try_lock(&lock))
    return;
  double *rate = &host_rates[cost->routine][cost->type];
  *rate = fmax(*rate, cost->flops / seconds);
  class_of(cost)->host_runs++;
  add_host_seconds(seconds);
  os_unlock(&lock);
}

void note_device_time(const call_cost *cost, double seconds, bool has_run, bool has_loaded_program) {
  if (!os_try_lock(&lock))
    return;
  size_class *known = class_of(cost);
  double on_host = has_run ? seconds_on_host(cost) : 0;
  add_host_seconds(on_host);
  balance += on_host - seconds;
  has_won[cost->routine][cost->type] |= seconds < on_host;
  if (has_run && has_loaded_program)
    known->is_compiled = true;
  else if (seconds > on_host)
    *known = (size_class){known->key, known->host_runs, .losses = known->losses + 1, .last_loss = seconds - on_host};
  else if (known->seconds == 0 || seconds < seconds_on_device(cost, known))
    *known = (size_class){known->key, known->host_runs, .flops = cost->flops, .bytes = cost->bytes, .seconds = seconds};
  os_unlock(&lock);
}
