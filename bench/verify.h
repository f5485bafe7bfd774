/* --verify: checks every routine and GEMM engine on this device, and reports what went wrong. */
#pragma once
#include "plan.h"

/* Runs the checks in child processes, prints the report, and returns the program's exit status. */
int verify(const request *r, device_kind kind);

/* For such a child: sets the variables of its part, which must happen before Kiln's first call, and runs the part. */
void prepare_verify_part(const request *r);
int run_verify_part(const request *r, device_kind kind);
