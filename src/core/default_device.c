/* KILN_DEVICE: the device for programs that make their own context. */
#include "os/text.h"
#include "runtime/settings.h"
#include "status.h"
#include <stdio.h>
#include <string.h>

enum { MAX_PLATFORMS = 16 };

typedef struct {
  cl_device_id id;
  cl_device_type type;
  char name[DEVICE_NAME_SIZE];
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

static bool matches(const device_setting *wanted, const candidate *c, int index) {
  if (wanted->index >= 0)
    return wanted->index == index;
  if (!*wanted->text || equals_any_case(wanted->text, "gpu"))
    return c->type & CL_DEVICE_TYPE_GPU;
  if (equals_any_case(wanted->text, "cpu"))
    return c->type & CL_DEVICE_TYPE_CPU;
  return contains_any_case(c->name, wanted->text);
}

kiln_status kiln_default_device(cl_device_id *device) {
  if (!device)
    return fail("default_device", KILN_INVALID_VALUE, "device is null");
  candidate devices[MAX_DEVICES];
  int count = list_devices(devices);
  if (count == 0)
    return fail("default_device", KILN_NO_DEVICE, "there is no OpenCL device; install a driver such as PoCL");

  device_setting wanted = read_device_setting();
  for (int i = 0; i < count; i++)
    if (matches(&wanted, &devices[i], i)) {
      *device = devices[i].id;
      return KILN_SUCCESS;
    }
  if (!*wanted.text) {
    *device = devices[0].id;
    return KILN_SUCCESS;
  }

  char list[MAX_DEVICES * (DEVICE_NAME_SIZE + 16)];
  for (int i = 0, used = 0; i < count; i++)
    used += sprintf(list + used, "\n  %d: %s (%s)", i, devices[i].name,
                    devices[i].type & CL_DEVICE_TYPE_GPU ? "gpu" : "cpu");
  return fail("default_device", KILN_NO_DEVICE, "KILN_DEVICE is \"%s\", which matches none of:%s", wanted.text, list);
}
