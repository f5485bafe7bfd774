/* The queries that Kiln makes beyond OpenCL 1.2, whose names Apple's headers lack. A driver is only asked those that
 * its version or its vendor promises. */
#pragma once
#include "kiln.h"

#ifndef CL_VERSION_3_0
#define CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES 0x1063
#define CL_DEVICE_ATOMIC_FENCE_CAPABILITIES 0x1064
#define CL_DEVICE_ATOMIC_ORDER_ACQ_REL (1 << 1)
#define CL_DEVICE_ATOMIC_SCOPE_DEVICE (1 << 5)
#endif

#ifdef __APPLE__
#define CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV 0x4000
#define CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV 0x4001
#else
#include <CL/cl_ext.h>
#endif
