/* KILN_OFFLOAD=auto: whether a call is likely to be quicker on the device, transfers included. */
#pragma once
#include "compat/call.h"

/* False for levels 1 and 2, which cannot win back their transfers, and for all once the device is ruled out. */
bool could_ever_gain(blas_routine routine);

/* False for a call that is too small to matter. Its arguments need not be valid. */
bool is_worth_timing(const blas_call *call);

typedef struct {
  blas_routine routine;
  kiln_type type;
  uint64_t class_key; /* calls of one routine and type whose sizes share their powers of two form a class */
  double flops, bytes, columns;
} call_cost;

call_cost cost_of(const blas_call *call, const blas_work *work);

typedef enum { TO_HOST, TO_TIMED_HOST, TO_DEVICE } placement;

/* It may open the device and measure it. The caller follows TO_TIMED_HOST with note_host_time(), and TO_DEVICE with
 * note_device_time(). */
placement place_call(const call_cost *cost);
void note_host_time(const call_cost *cost, double seconds);
void note_device_time(const call_cost *cost, double seconds, bool has_run, bool has_loaded_program);
