/* Spreads the MPI ranks of one machine over its devices. */
#include "device.h"
#include "options.h"
#include "os/integer.h"
#include "os/os.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 64, NAME_SIZE = 256 };

/* This process's number among the MPI ranks on its machine, or 0. */
static unsigned long local_rank(void) {
  static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
                                          "SLURM_LOCALID"};
  char rank[32];
  for (size_t i = 0; i < COUNT_OF(variables); i++)
    if (*trimmed_variable(variables[i], rank, sizeof rank))
      return strtoul(rank, NULL, 10);
  return 0;
}

/* A larger number is part of a name, as in 4090. */
static bool is_device_given_by_index(void) {
  char text[NAME_SIZE], *end;
  unsigned long number = strtoul(trimmed_variable("KILN_DEVICE", text, sizeof text), &end, 10);
  return *text && !*end && number < MOST_DEVICES;
}

cl_device_id device_for_rank(cl_device_id chosen) {
  cl_platform_id platform = NULL;
  cl_device_id all[MOST_DEVICES] = {0}, alike[MOST_DEVICES];
  char name[NAME_SIZE] = "", other[NAME_SIZE] = "";
  clGetDeviceInfo(chosen, CL_DEVICE_NAME, sizeof name, name, NULL);
  clGetDeviceInfo(chosen, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, all, NULL);
  unsigned long count = 0;
  for (int i = 0; i < MOST_DEVICES && all[i]; i++)
    if (!clGetDeviceInfo(all[i], CL_DEVICE_NAME, sizeof other, other, NULL) && !strcmp(name, other))
      alike[count++] = all[i];
  if (count == 0 || is_device_given_by_index()) {
    LOG(LOG_BUILDS, "the host BLAS uses %s", name);
    return chosen;
  }
  LOG(LOG_BUILDS, "the host BLAS uses %s, number %lu of %lu", name, local_rank() % count + 1, count);
  return alike[local_rank() % count];
}
