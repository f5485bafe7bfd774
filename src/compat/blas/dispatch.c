/* The path of a call that entry.S does not send straight to the host.
 *
 * route.c finds the caller's host, and arguments.c decodes the call. offload.c says whether the device can run it just
 * as the host would, and policy.c whether that is worth while. On the device (device.c), tiles.c cuts the work to fit,
 * and transfer.c moves its operands. Every other call goes to the host untouched. */
#include "arguments.h"
#include "device.h"
#include "host.h"
#include "offload.h"
#include "options.h"
#include "os/os.h"
#include "policy.h"
#include "report.h"
#include "route.h"
#include <errno.h>

/* Runs a call on the host, and returns the seconds that it took. Calls that the host makes for it are not counted. */
static double time_on_host(route *r, call_frame *frame) {
  double started = seconds_now();
  run_on_host(r, frame);
  double seconds = seconds_now() - started;
  if (!is_inside_host(frame))
    count_call(r->symbol, ON_HOST, seconds);
  return seconds;
}

static void *forward(route *r, call_frame *frame) {
  if (!r->may_lead_back && (!current_options()->reports || is_inside_host(frame)))
    return r->host;
  time_on_host(r, frame);
  return NULL;
}

/* The width of the caller's integers in bytes, or 0 if the call cannot be read or answered safely. */
static int integer_size(route *r) {
  if (!r->conventions)
    r->conventions = find_conventions(r->symbol, r->host);
  unsigned conventions = r->conventions;
  const blas_function *function = function_of(r->symbol);
  bool returns_number = function->interface == FORTRAN && is_reduction(function->routine);
  if (!conventions || (returns_number && !(conventions & USUAL_RESULTS)))
    return 0;
  if (conventions & INTEGERS_64)
    return 8;
  /* Level 3 only reads sizes of matrices, and the low half of those is right in either width. */
  return conventions & INTEGERS_32 || level_of(function->routine) == 3 ? 4 : 0;
}

/* Strided copies matter only beside factorisations on the device, so they are not looked at until that is open. */
static atomic_bool watches_copies;

static bool stays_on_host(const blas_function *function) {
  offload_mode mode = current_options()->mode;
  if (mode != OFFLOAD_AUTO)
    return mode == OFFLOAD_NEVER;
  return function->routine == COPY ? !watches_copies : !could_ever_gain(function->routine);
}

__attribute__((noinline)) static void *dispatch_in_full(int symbol, call_frame *frame) {
  /* Reference CBLAS calls the Fortran routines, and LAPACK calls BLAS. While the policy times the host, those calls
   * must stay there too, or the device's time would pass for the host's. */
  static _Thread_local bool is_timing_host;

  route *r = route_of(symbol, frame);
  const blas_function *function = function_of(symbol);
  if (r->host && (function->helper || stays_on_host(function))) {
    open_route(r, ALL_CALLS);
    return function->helper ? r->host : forward(r, frame);
  }
  bool may_choose = r->host && current_options()->mode == OFFLOAD_AUTO;
  if (may_choose && !r->is_open_to_small_calls)
    open_route(r, SMALL_CALLS);
  if (may_choose && (is_small_call(r->sizes, frame) || (is_timing_host && is_inside_host(frame))))
    return forward(r, frame);

  int error = errno, size = integer_size(r);
  offload_outcome outcome = {0};
  if (size)
    outcome = offload(symbol, frame, size, r->host);
  errno = error;
  if (!watches_copies && is_device_open()) {
    watches_copies = true;
    close_routes(COPY);
  }
  if (outcome.is_complete)
    return NULL;
  if (!outcome.wants_host_time)
    return forward(r, frame);
  is_timing_host = true;
  note_host_time(&outcome.cost, time_on_host(r, frame));
  is_timing_host = false;
  return NULL;
}

void *dispatch(int symbol, call_frame *frame) {
  const route *r = known_route(symbol, frame->caller);
  return r && r->is_open_to_small_calls && is_small_call(r->sizes, frame) ? r->host : dispatch_in_full(symbol, frame);
}
