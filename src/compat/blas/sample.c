#include "sample.h"
#include "layout.h"
#include "os/os.h"
#include "transfer.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Large enough to fill most GPUs, and still over in a tenth of a second on the slowest. */
enum { ORDER = 1024 };

typedef struct {
  kiln_type type;
  device_speed *speed;
} request;

/* Times the product again on the operands that run_staged() has left in the arena. */
static bool time_arithmetic(host_device *d, const blas_work *work, double *seconds) {
  layout l;
  lay_out(&l, work, 0, NULL, -1);
  for (int i = 0; i < work->view_count; i++)
    l.work.views[i].buffer = d->arena;
  double started = seconds_now();
  if (enqueue(&l.work, d->queue, NULL) != KILN_SUCCESS)
    return device_fails("%s", kiln_last_error());
  clFinish(d->queue);
  *seconds = seconds_now() - started;
  return true;
}

static bool time_product(host_device *d, const blas_work *work, device_speed *speed) {
  double arithmetic = 0;
  if (!run_staged(d, work)) /* this one compiles and allocates */
    return false;
  double started = seconds_now();
  if (!run_staged(d, work))
    return false;
  double whole = seconds_now() - started;
  if (!time_arithmetic(d, work, &arithmetic))
    return false;
  speed->flops_per_second = 2.0 * ORDER * ORDER * ORDER / arithmetic;
  speed->bytes_per_second = (double)moved_size(work) / fmax(whole - arithmetic, whole / 16);
  return true;
}

static bool measure(host_device *d, void *argument) {
  const request *r = argument;
  size_t size = (size_t)ORDER * ORDER * kiln_type_size(r->type);
  char *a = malloc(3 * size); /* then C, whose elements may be twice as wide */
  if (!a)
    return device_fails("the host has no room to measure the device");
  memset(a, 0x3f, size); /* an ordinary number in every type */
  blas_call call = {GEMM, r->type, .m = ORDER, .n = ORDER, .k = ORDER, .alpha = 1, .c = {a + size, 0, ORDER}};
  call.a = call.b = (blas_operand){a, 0, ORDER};
  blas_work work;
  translate(&call, &work);
  bool has_run = time_product(d, &work, r->speed);
  free(a);
  return has_run;
}

bool measure_device(kiln_type type, device_speed *speed) {
  return with_device(IF_FREE, measure, &(request){type, speed});
}
