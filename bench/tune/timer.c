#include "timer.h"
#include "../quit.h"
#include "number.h"
#include "session.h"
#include "store.h"
#include <math.h>

/* A and B repeat a random pattern of a prime length, so that the host need not hold them. */
enum { PERIOD = 65521, LARGEST_ELEMENT = 16, MOST_KERNELS = 16 };

/* A timing repeats a short call until it has taken about this long. */
static const double DEVICE_BURST_NANOSECONDS = 1e5, HOST_BURST_NANOSECONDS = 6e5;

static cl_command_queue queue, profiled_queue;
static cl_mem buffers[3];
static int64_t buffer_bytes;
static kiln_type filled_type;
static value patterns[2][PERIOD];
static double idle_nanoseconds; /* what the device's clock shows for a kernel with next to nothing to do */

static void check_opencl(cl_int error, const char *action) {
  if (error != CL_SUCCESS)
    quit(EXIT_FAILURE, "%s gave OpenCL error %d", action, error);
}

static void check_kiln(kiln_status status) {
  if (status != KILN_SUCCESS)
    quit(EXIT_FAILURE, "%s", kiln_last_error());
}

/* ---- Operands ---- */

static void fill_operands(kiln_type type) {
  static _Alignas(LARGEST_ELEMENT) char elements[PERIOD * LARGEST_ELEMENT];
  for (int operand = 0; operand < 2; operand++) {
    for (int i = 0; i < PERIOD; i++) {
      encode(elements, type, i, random_uniform() + random_uniform() * I);
      patterns[operand][i] = decode(elements, type, i);
    }
    cl_mem b = buffers[operand];
    int64_t filled = min64((int64_t)PERIOD * type_size(type), buffer_bytes);
    check_opencl(clEnqueueWriteBuffer(queue, b, CL_TRUE, 0, (size_t)filled, elements, 0, NULL, NULL), "a write");
    for (; filled < buffer_bytes; filled *= 2) {
      size_t bytes = (size_t)min64(filled, buffer_bytes - filled);
      check_opencl(clEnqueueCopyBuffer(queue, b, b, 0, (size_t)filled, bytes, 0, NULL, NULL), "a copy");
    }
  }
  check_opencl(clFinish(queue), "filling the operands");
  filled_type = type;
}

/* ---- Checking ----
 * Some elements of the first row of the first product are checked, and of the last row of the last. Those rows hold NaN
 * before the call, or the last plan's right result would hide a plan that stores nothing. */

static int64_t last_row(const product_shape *s) { return s->members * s->rows - 1; }
static size_t row_bytes(const product_shape *s) { return (size_t)(s->columns * type_size(s->type)); }

static void spoil_row(const product_shape *s, int64_t row) {
  static const cl_uint all_ones = ~0U;
  check_opencl(clEnqueueFillBuffer(profiled_queue, buffers[2], &all_ones, sizeof all_ones, (size_t)row * row_bytes(s),
                                   row_bytes(s), 0, NULL, NULL),
               "a fill");
}

static bool element_is_right(const product_shape *s, int64_t row, int64_t column, value result) {
  int64_t a = s->is_misaligned + row * s->depth, b = s->is_misaligned + row / s->rows * s->depth * s->columns + column;
  value sum = 0;
  for (int64_t k = 0; k < s->depth; k++)
    sum += patterns[0][(a + k) % PERIOD] * patterns[1][(b + k * s->columns) % PERIOD];
  /* Rounding errors of random signs stay well within this, and one missing term is mostly beyond it. */
  double bound = 16 * (double)(s->depth + 4) * unit_roundoff(type_arithmetic(s->type));
  return magnitude(result - sum) <= bound + 2 * unit_roundoff(s->type) * magnitude(sum);
}

static bool row_is_right(const product_shape *s, int64_t row) {
  void *elements = resized(NULL, row_bytes(s), 1);
  check_opencl(clEnqueueReadBuffer(profiled_queue, buffers[2], CL_TRUE, (size_t)row * row_bytes(s), row_bytes(s),
                                   elements, 0, NULL, NULL),
               "reading a result");
  bool is_right = true;
  for (int64_t j = 0; j < s->columns; j++)
    is_right &= magnitude(decode(elements, s->type, j)) < INFINITY;
  const int64_t columns[] = {random_between(0, s->columns - 1), row ? s->columns - 1 : 0};
  for (size_t i = 0; i < COUNT_OF(columns); i++)
    is_right &= element_is_right(s, row, columns[i], decode(elements, s->type, columns[i]));
  free(elements);
  return is_right;
}

/* ---- Timing ---- */

static bool is_variant(const char *kernel, const char *variant) {
  const char *routines_end = strchr(kernel, '_');
  return routines_end && strcmp(routines_end + 1, variant) == 0;
}

/* Gives the sample its kernels' times, and returns the nanoseconds of a whole call, or 0 if the plan did not run. */
static double time_kernels(cost_sample *s, int calls) {
  uint64_t fallbacks = kiln_get_statistics().fallbacks;
  bool ran = true;
  kiln_start_timing();
  for (int i = 0; i < calls && ran; i++)
    ran = call_sample(s, buffers, profiled_queue) == KILN_SUCCESS && kiln_get_statistics().fallbacks == fallbacks;
  kiln_kernel_time kernels[MOST_KERNELS];
  size_t count;
  check_kiln(kiln_stop_timing(NULL, MOST_KERNELS, kernels, &count));
  double whole = 0;
  s->kernel = s->packing = s->packing_launches = 0;
  for (const kiln_kernel_time *k = kernels; k < kernels + count; k++) {
    double time = fmax(k->seconds * 1e9 - (double)k->launches * idle_nanoseconds, 0) / calls;
    whole += k->seconds * 1e9 / calls;
    if (is_variant(k->name, s->plan.engine->name)) {
      s->kernel += time;
    } else if (!is_variant(k->name, "reduce")) {
      s->packing += time;
      s->packing_launches += (int)k->launches / calls;
    }
  }
  return ran ? fmax(whole, 1) : 0;
}

/* The queue has no profiling, which would slow each launch. The least of two bursts leaves out the host's hiccups. */
static double time_bursts(kiln_status (*call)(const void *data), const void *data, int calls) {
  double least = INFINITY;
  for (int burst = 0; burst < 2; burst++) {
    double start = seconds_now();
    for (int i = 0; i < calls; i++)
      check_kiln(call(data));
    check_opencl(clFinish(queue), "waiting for the device");
    least = fmin(least, seconds_now() - start);
  }
  return least * 1e9 / calls;
}

static kiln_status call_product(const void *s) { return call_sample(s, buffers, queue); }

static int calls_for(double burst, double each, int most) { return (int)clamp64((int64_t)(burst / each), 1, most); }

void time_sample(cost_sample *s) {
  if (s->state != UNTIMED)
    return;
  if (filled_type != s->shape.type)
    fill_operands(s->shape.type);
  spoil_row(&s->shape, 0);
  spoil_row(&s->shape, last_row(&s->shape));
  double first = time_kernels(s, 1);
  if (first > 0 && !(row_is_right(&s->shape, 0) && row_is_right(&s->shape, last_row(&s->shape))))
    quit(EXIT_FAILURE, "%s gave a wrong %s product of %dx%dx%d; kiln-bench --verify writes a report to send in",
         label_text(label_of_sample(s)).text, type_name(s->shape.type), (int)s->shape.rows, (int)s->shape.columns,
         (int)s->shape.depth);
  double whole = first > 0 ? time_kernels(s, calls_for(DEVICE_BURST_NANOSECONDS, first, 4)) : 0;
  s->state = whole > 0 ? TIMED : UNUSABLE;
  if (s->state == TIMED && s->shape.is_held_out)
    s->call = time_bursts(call_product, s, calls_for(HOST_BURST_NANOSECONDS, whole, 40));
}

/* ---- The device's own costs ---- */

static kiln_status copy_on(cl_command_queue on, int64_t length) {
  return kiln_copy(kiln_contiguous(buffers[0], KILN_F32, length), kiln_contiguous(buffers[2], KILN_F32, length), on, 0,
                   NULL, NULL);
}

static kiln_status call_copy(const void *length) { return copy_on(queue, *(const int64_t *)length); }

static double least_copy_nanoseconds(int64_t length, int calls) {
  double least = INFINITY;
  for (int round = 0; round < 4; round++) {
    kiln_start_timing();
    for (int i = 0; i < calls; i++)
      check_kiln(copy_on(profiled_queue, length));
    kiln_kernel_time copy = {0};
    check_kiln(kiln_stop_timing(NULL, 1, &copy, NULL));
    least = fmin(least, copy.seconds * 1e9 / calls);
  }
  return least;
}

/* Between short kernels a launch costs the host's time to make it, and between long ones only the device's gap. The
 * model has one figure for both, which is their mean. */
static double measure_launch(double bytes_per_nanosecond) {
  enum { CALLS = 200, LONG_IN_LAUNCHES = 6 };
  double when_short = time_bursts(call_copy, &(int64_t){1}, CALLS);
  int64_t bytes = min64((int64_t)(LONG_IN_LAUNCHES * when_short * bytes_per_nanosecond / 2), buffer_bytes);
  int64_t length = bytes / type_size(KILN_F32);
  double work = least_copy_nanoseconds(length, 8) - idle_nanoseconds;
  return (when_short + fmax(time_bursts(call_copy, &length, CALLS) - work, 0)) / 2;
}

static int as_cost(double x) { return (int)fmin(fmax(round(x), 1), LARGEST_COST); }

device_cost open_timer(const device *d) {
  queue = open_queue(0);
  profiled_queue = open_queue(CL_QUEUE_PROFILING_ENABLE);
  cl_context context;
  check_opencl(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL), "a query");
  buffer_bytes = operand_bytes(d);
  for (size_t i = 0; i < COUNT_OF(buffers); i++) {
    cl_int error;
    buffers[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, (size_t)buffer_bytes, NULL, &error);
    check_opencl(error, "making the operands");
  }
  fill_operands(KILN_F32);
  double bytes_per_nanosecond =
      2 * (double)buffer_bytes / least_copy_nanoseconds(buffer_bytes / type_size(KILN_F32), 2);
  idle_nanoseconds = least_copy_nanoseconds(1, 16);
  return (device_cost){as_cost(measure_launch(bytes_per_nanosecond)), as_cost(bytes_per_nanosecond)};
}
