/* Whether the device can run a call just as the host would, and what happens when it fails to. */
#include "offload.h"
#include "arguments.h"
#include "helpers.h"
#include "lapack.h"
#include "layout.h"
#include "options.h"
#include "os/os.h"
#include "report.h"
#include "strided_copy.h"
#include "tiles.h"
#include <fenv.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A device rounds to nearest, and cannot raise a signal. */
static bool has_default_arithmetic(void) {
#ifdef __x86_64__
  enum { ROUNDING = 0x6000, TRAP_MASKS = 0x1f80 }; /* of SSE, which a program can set without fesetround() */
  return (__builtin_ia32_stmxcsr() & (ROUNDING | TRAP_MASKS)) == TRAP_MASKS;
#else
  return fegetround() == FE_TONEAREST && !fegetexcept();
#endif
}

/* BLAS libraries disagree on a zero increment, and on a negative one where there is only one vector. */
static bool has_unusual_increment(const blas_call *call, const blas_work *work) {
  for (int i = 0; i < work->view_count && level_of(call->routine) == 1; i++)
    if (work->sources[i]->stride == 0)
      return true;
  return call->x.stride < 0 && !call->y.base && level_of(call->routine) == 1;
}

/* Why the outcome of a valid call is the host's to decide, or null. */
static const char *reason_for_host(const blas_call *call, const blas_work *work) {
  if (has_nothing_to_do(call, work) || (is_lapack(call->routine) && call->b.base && call->k == 0))
    return "it computes nothing";
  if (!has_default_arithmetic())
    return "the rounding mode or the traps are not the default";
  if (has_unusual_increment(call, work))
    return "its increment has no standard meaning";
  /* Some hosts multiply a NaN by a zero alpha, and others skip it. */
  if (call->alpha == 0 && (call->routine == SCAL || call->routine == REAL_SCAL || !work_reads(work, 0)))
    return "alpha is zero";
  if (has_overlap(work))
    return "an output may overlap another operand";
  if (call->routine == GELS && call->m == call->n && call->transpose_a != NO_TRANSPOSE)
    return "the device would leave other factors in A";
  return NULL;
}

typedef struct {
  const decoded_call *decoded;
  const blas_work *work;
  bool has_host;
} device_job;

static bool run_job(host_device *d, void *argument) {
  const device_job *job = argument;
  if (is_lapack(job->work->routine))
    return run_lapack(d, job->decoded, job->work, job->has_host);
  return run_on_device(d, job->work);
}

/* BLAS has no way to return a failure, and a program must not go on without its result. */
static void report_failure(int symbol, device_need need) {
  static atomic_flag has_warned = ATOMIC_FLAG_INIT;
  symbol_name name = name_of(symbol);
  if (need == ONLY_WAY) {
    fprintf(stderr, "kiln: %s cannot run: there is no host BLAS, and %s\n", name.text, device_failure());
    abort();
  }
  if (is_due_to_data(device_failure())) {
    LOG(LOG_CALLS, "%s is left to the host BLAS: %s", name.text, device_failure());
    return;
  }
  if (need == PREFERRED && !atomic_flag_test_and_set(&has_warned))
    fprintf(stderr, "kiln: KILN_OFFLOAD is always, but %s runs on the host: %s\n", name.text, device_failure());
  LOG(LOG_CALLS, "%s runs on the host: %s", name.text, device_failure());
}

static bool try_device(int symbol, device_job job, device_need need, const call_cost *cost) {
  double started = seconds_now();
  uint64_t programs = programs_loaded();
  bool has_run = with_device(need, run_job, &job);
  double seconds = seconds_now() - started;
  if (need == IF_FREE && (has_run || strcmp(device_failure(), BUSY) != 0))
    note_device_time(cost, seconds, has_run, programs_loaded() != programs);
  if (has_run) {
    count_call(symbol, ON_DEVICE, seconds);
    LOG(LOG_CALLS, "%s ran on the device", name_of(symbol).text);
  } else {
    count_overhead(seconds);
    report_failure(symbol, need);
  }
  return has_run;
}

/* Does all that reference BLAS or LAPACK would. */
static void run_without_host(int symbol, const decoded_call *decoded, const blas_work *work, int bad_argument) {
  bool has_info = is_lapack(work->routine);
  if (bad_argument && has_info)
    store_info(decoded, -bad_argument);
  if (bad_argument)
    report_bad_argument(function_of(symbol), bad_argument);
  else if (!has_nothing_to_do(&decoded->call, work))
    try_device(symbol, (device_job){decoded, work, false}, ONLY_WAY, NULL);
  else if (has_info)
    finish_lapack(decoded, 0);
}

static offload_outcome run_beside_host(int symbol, const decoded_call *decoded, const blas_work *work,
                                       int bad_argument) {
  const char *reason = bad_argument ? "an argument is not standard" : reason_for_host(&decoded->call, work);
  if (reason) {
    LOG(LOG_CALLS, "%s is left to the host BLAS: %s", name_of(symbol).text, reason);
    return (offload_outcome){0};
  }
  device_job job = {decoded, work, true};
  if (current_options()->mode == OFFLOAD_ALWAYS)
    return (offload_outcome){.is_complete = try_device(symbol, job, PREFERRED, NULL)};
  call_cost cost = cost_of(&decoded->call, work);
  placement where = place_call(&cost);
  return (offload_outcome){where == TO_DEVICE && try_device(symbol, job, IF_FREE, &cost), where == TO_TIMED_HOST, cost};
}

static bool copy_on_host(int symbol, const blas_call *call) {
  double started = seconds_now();
  if (!run_strided_copy(call))
    return false;
  count_call(symbol, ON_HOST, seconds_now() - started);
  return true;
}

offload_outcome offload(int symbol, call_frame *frame, int integer_size, bool has_host) {
  const blas_function *function = function_of(symbol);
  decoded_call decoded;
  decode(function, frame, integer_size, &decoded);
  bool may_choose = has_host && current_options()->mode == OFFLOAD_AUTO;
  if (may_choose && function->routine == COPY)
    return (offload_outcome){.is_complete = copy_on_host(symbol, &decoded.call)};
  if (may_choose && !is_worth_timing(&decoded.call))
    return (offload_outcome){0};
  blas_work work;
  translate(&decoded.call, &work);
  if (function->routine == IAMAX)
    work.views[1].type = KILN_I64;
  int bad_argument = first_bad_argument(function, &decoded.call, &work);
  offload_outcome outcome = {.is_complete = true};
  if (has_host)
    outcome = run_beside_host(symbol, &decoded, &work, bad_argument);
  else
    run_without_host(symbol, &decoded, &work, bad_argument);
  if (outcome.is_complete)
    return_value(function, &decoded, frame);
  return outcome;
}
