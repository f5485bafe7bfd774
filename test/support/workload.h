/* Ready-made F32 calls that check themselves, for the tests of threads, events, faults and processes.
 *
 * Nothing here uses the fixture or cmocka, so any thread may run one on any queue. The inputs and the output start as
 * ones, and beta is 1, so an update that is lost or done twice shows. */
#pragma once
#include "kiln.h"
#include <stdbool.h>

typedef enum { AXPY, AXPY_BATCH, LONG_DOT, GEMV, GEMM, DEEP_GEMM, WORKLOADS } workload_kind;

typedef struct {
  workload_kind kind;
  int calls; /* that succeeded */
  cl_command_queue queue;
  cl_mem input, output;
} workload;

const char *workload_name(workload_kind kind);
workload make_workload(workload_kind kind, cl_command_queue queue);
kiln_status run_workload(workload *w, cl_uint wait_count, const cl_event *wait_list, cl_event *done);

/* Reads the output, after the event if there is one, and says whether it shows exactly the calls that succeeded. */
bool workload_is_right(const workload *w, cl_event after);

void free_workload(workload *w);

/* Makes a workload, runs it this many times in turn, checks it and frees it. */
bool workload_passes(workload_kind kind, cl_command_queue queue, int calls);

/* A queue in a context of its own. */
cl_command_queue make_lone_queue(cl_device_id id);
void release_lone_queue(cl_command_queue queue);
cl_context context_of(cl_command_queue queue);

/* A context with two devices of this one's platform. If there is only one, it says so and gives that twice. */
cl_context make_context_of_two(cl_device_id id, cl_device_id ids[2]);
