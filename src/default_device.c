/* KILN_DEVICE: the device for programs that make their own context. */
#include "settings.h"
#include "status.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64, NAME_SIZE = 256 };

typedef struct {
  cl_device_id id;
  cl_device_type type;
  char name[NAME_SIZE];
} candidate;

/* A platform that fails to answer has no devices to offer. */
static int list_devices(candidate devices[MAX_DEVICES]) {
  cl_platform_id platforms[MAX_PLATFORMS] = {0};
  clGetPlatformIDs(MAX_PLATFORMS, platforms, NULL);
  int count = 0;
  for (int p = 0; p < MAX_PLATFORMS && platforms[p]; p++) {
    cl_device_id ids[MAX_DEVICES] = {0};
    clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, NULL);
    for (int i = 0; count < MAX_DEVICES && ids[i]; i++) {
      candidate *c = &devices[count++];
      *c = (candidate){.id = ids[i]};
      clGetDeviceInfo(c->id, CL_DEVICE_TYPE, sizeof c->type, &c->type, NULL);
      clGetDeviceInfo(c->id, CL_DEVICE_NAME, sizeof c->name, c->name, NULL);
    }
  }
  return count;
}

/* A small number is an index. A larger one can only be part of a name, as in 4090. */
static bool matches(const char *wanted, const candidate *c, int index) {
  if (strcasecmp(wanted, "gpu") == 0)
    return c->type & CL_DEVICE_TYPE_GPU;
  if (strcasecmp(wanted, "cpu") == 0)
    return c->type & CL_DEVICE_TYPE_CPU;
  char *end;
  long number = strtol(wanted, &end, 10);
  if (!*end && number < MAX_DEVICES)
    return number == index;
  return strcasestr(c->name, wanted) != NULL;
}

kiln_status kiln_default_device(cl_device_id *device) {
  if (!device)
    return fail("default_device", KILN_INVALID_VALUE, "device is null");
  candidate devices[MAX_DEVICES];
  int count = list_devices(devices);
  if (count == 0)
    return fail("default_device", KILN_NO_DEVICE, "there is no OpenCL device; install a driver such as PoCL");

  char wanted[NAME_SIZE];
  bool chosen = *trimmed_variable("KILN_DEVICE", wanted, sizeof wanted);
  for (int i = 0; i < count; i++)
    if (matches(chosen ? wanted : "gpu", &devices[i], i)) {
      *device = devices[i].id;
      return KILN_SUCCESS;
    }
  if (!chosen) {
    *device = devices[0].id;
    return KILN_SUCCESS;
  }

  char list[MAX_DEVICES * (NAME_SIZE + 16)];
  for (int i = 0, used = 0; i < count; i++)
    used += sprintf(list + used, "\n  %d: %s (%s)", i, devices[i].name,
                    devices[i].type & CL_DEVICE_TYPE_GPU ? "gpu" : "cpu");
  return fail("default_device", KILN_NO_DEVICE, "KILN_DEVICE is \"%s\", which matches none of:%s", wanted, list);
}
