/* The policy of KILN_OFFLOAD=auto, with a host and a device that exist only as numbers. Nothing is timed. The policy
 * has no reset, so each scene needs a process of its own. */
#include "compat/blas/policy.h"
#include "compat/blas/layout.h"
#include "compat/blas/report.h"
#include "compat/blas/sample.h"
#include "scenes.h"

static const double HOST_RATE = 1e10;
static double sampled_rate, device_rate; /* what the sample finds, and what calls get; 0 makes them fail */
static double spent, spent_alone;
static int samples, device_calls;

const char BUSY[] = "busy";
const char *device_failure(void) { return ""; }
bool is_device_ruled_out(void) { return false; }
bool is_device_open(void) { return samples > 0; }
void count_overhead(double seconds) { (void)seconds; }
size_t kiln_type_size(kiln_type type) { return type == KILN_F64 ? 8 : 4; }
int64_t moved_size(const blas_work *work) { return 24 * work->views[0].rows * work->views[0].rows; }

bool measure_device(kiln_type type, device_speed *speed) {
  samples += type == KILN_F64;
  *speed = (device_speed){sampled_rate, 1e10};
  return true;
}

static void multiply(int64_t order, int times) {
  blas_call call = {GEMM, KILN_F64, .m = order, .n = order, .k = order};
  call_cost cost = cost_of(&call, &(blas_work){.views = {{.rows = order, .columns = order}}});
  double on_host = cost.flops / HOST_RATE, on_device = device_rate > 0 ? cost.flops / device_rate : on_host / 2;
  for (int i = 0; i < times; i++) {
    placement where = place_call(&cost);
    device_calls += where == TO_DEVICE;
    if (where == TO_DEVICE)
      note_device_time(&cost, on_device, device_rate > 0, false);
    if (where == TO_TIMED_HOST)
      note_host_time(&cost, on_host);
    spent += (where == TO_DEVICE ? on_device : 0) + (where != TO_DEVICE || device_rate == 0 ? on_host : 0);
    spent_alone += on_host;
  }
}

static bool quick_device(void) {
  sampled_rate = device_rate = 20 * HOST_RATE;
  multiply(500, 100); /* 25 ms each */
  multiply(2000, 1);
  return samples == 1 && device_calls >= 92 && spent < 0.15 * spent_alone;
}

static bool slow_device(void) {
  sampled_rate = device_rate = 1.2 * HOST_RATE;
  for (int64_t order = 300; order < 20000; order *= 2)
    multiply(order, 10);
  return samples == 1 && device_calls == 0;
}

/* At no time has more been lost than a tenth, and one call. */
static bool wrong_estimate(void) {
  sampled_rate = 20 * HOST_RATE;
  device_rate = HOST_RATE / 10;
  for (int i = 0; i < 3000; i++) {
    multiply(256 << i % 3, 1);
    CHECK(spent <= 1.1 * spent_alone + 2 * 0x1p30 / device_rate);
  }
  return device_calls > 0 && device_calls <= 9 && spent < 1.1 * spent_alone;
}

static bool device_turns_slow(void) {
  CHECK(quick_device());
  device_rate = HOST_RATE / 2;
  device_calls = 0;
  multiply(500, 100);
  return device_calls == 3;
}

/* A long compile puts the balance far below 0, and yet a routine that wins may try another size. */
static bool after_compiling(void) {
  CHECK(quick_device());
  call_cost other = {SYRK, KILN_F64, 1, 1e10, 1e6, 1};
  CHECK(place_call(&other) == TO_DEVICE);
  note_device_time(&other, 100, true, true);
  CHECK(place_call(&other) == TO_DEVICE);
  CHECK(place_call(&(call_cost){TRMM, KILN_F64, 2, 1e10, 1e6, 1}) == TO_TIMED_HOST);
  device_calls = 0;
  multiply(1100, 1);
  return device_calls == 1;
}

static bool short_program(void) {
  sampled_rate = device_rate = 20 * HOST_RATE;
  multiply(500, 7);
  return samples == 0 && device_calls == 0;
}

/* It need not run on the host first. */
static bool huge_call(void) {
  sampled_rate = device_rate = 1e15;
  multiply(200000, 1);
  return device_calls == 1;
}

static bool failing_device(void) {
  sampled_rate = 20 * HOST_RATE;
  multiply(500, 1000);
  return device_calls == 3;
}

int main(int argc, char **argv) {
  static const scene scenes[] = {SCENE(quick_device),      SCENE(slow_device),     SCENE(wrong_estimate),
                                 SCENE(device_turns_slow), SCENE(after_compiling), SCENE(short_program),
                                 SCENE(huge_call),         SCENE(failing_device),  {0}};
  return run_scenes(scenes, argc, argv);
}
