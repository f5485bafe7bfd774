/* A first estimate of the device's speed, from one small GEMM. */
#pragma once
#include "device.h"

typedef struct {
  double flops_per_second; /* of the real routine, as the policy counts them */
  double bytes_per_second; /* to and from the host's ordinary memory */
} device_speed;

/* Opens the device if need be. */
bool measure_device(kiln_type type, device_speed *speed);
